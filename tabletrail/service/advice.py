"""What to tell people who have the web page before them, and no terminal."""

import re

_COMMAND = re.compile(r"(?:^|(?<=[.\n]) ?)[^.:\n]*: tabletrail [a-z][^\n]*")
_IN_WORDS = {
    "again with --retry-failed": "again for the failed pages",
    "again with --accept-removals": "again and accept the removals",
    "with --accept-removals": "with the removals accepted",
    "raise --max-pages": "raise the most pages in Settings",
    "Run the same command": "Crawl again",
    "or to extract with --host": "in Settings",
    "--render runs them": "loading pages in a browser runs them",
    "--render": "loading pages in a browser",
    "add --merge": "choose to merge",
    "add --overwrite": "remove that one first",
    "--as-of": "the date",
    "--base-url": "The base address",
}
_FLAG = re.compile(r"(?<![\w/-])--(name|contact|titles|locale|depth|again)\b")
_REMEDIES = {
    r"private address": "This service reaches only public addresses, unless whoever runs it allows others.",
    r"forbidden by robots\.txt": "The site asks crawlers to stay away from this page.",
    r"HTTP 40[13]": "The site turns crawlers away, or wants a login. See whether it opens in a private browser window.",
    r"HTTP (?:404|410)": "The site has no such page. Copy its address from your browser again.",
    r"HTTP (?:429|50\d)": "The site is busy or out of order. Wait a few minutes before you try again.",
    r"certificate": "The site's certificate cannot be trusted. Its owner must mend that.",
    r"Found no data": "If your browser shows rows there, a script may draw them. If not, paste the list's own page.",
    r"^site file": "A correction does not fit the site. Undo it in the settings.",
    r"cannot connect|timed out|host.* (?:found|known)": "Nothing answers there. Check the address and its port.",
}


def without_commands(message: str) -> str:
    """The library's messages name commands and their flags. This says the same by the page's controls."""
    message = _COMMAND.sub("", message).strip()
    for flag, words in _IN_WORDS.items():
        message = message.replace(flag, words)
    return _FLAG.sub(r"\1", message)


def remedy(error: str) -> str:
    """What most likely helps with a job's error."""
    reason = re.sub(r"https?://\S+", "", error)
    return next((advice for pattern, advice in _REMEDIES.items() if re.search(pattern, reason)), "")
