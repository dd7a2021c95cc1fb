"""What to tell people who have the web page before them, and no terminal."""

import re

_SENTENCE = re.compile(r".+?(?:\. |$\n?)", re.MULTILINE)
_COMMAND = re.compile(r"(?<!\S)--[a-z]|(?:: |`)tabletrail [a-z]|the same command")
_CLAUSE = re.compile(r"; |, or ")
_ENDING = re.compile(r"(?: \(.*\))?\.?\s*$")
_REMEDIES = {
    r"private address": "This service reaches only public addresses, unless whoever runs it allows others.",
    r"forbidden by robots\.txt": "The site asks crawlers to stay away from this page.",
    r"HTTP 40[13]": "The site turns crawlers away, or wants a login. See whether it opens in a private browser window.",
    r"HTTP (?:404|410)": "The site has no such page. Copy its address from your browser again.",
    r"HTTP (?:429|50\d)": "The site is busy or out of order. Wait a few minutes before you try again.",
    r"certificate": "The site's certificate cannot be trusted. Its owner must mend that.",
    r"TLS handshake": "The site may not offer https. Change the address to begin with http:// and try again.",
    r"Found no data": "If you see rows there, try in a browser, or point at them. If not, paste the list's own page.",
    r"^site file": "A correction does not fit the site. It is kept in the settings, where you can change it.",
    r"cannot connect|timed out|host.* (?:found|known)": "Nothing answers there. Check the address and its port.",
}


def without_commands(message: str) -> str:
    """Leaves out the advice that is for a terminal, since the pages have buttons for the same.

    The library's messages give such advice in a sentence of its own, or in a last clause after "; " or ", or".
    """
    return _SENTENCE.sub(lambda sentence: _without_command(sentence[0]), message).strip()


def _without_command(sentence: str) -> str:
    if not (command := _COMMAND.search(sentence)):
        return sentence
    clauses, ending = list(_CLAUSE.finditer(sentence, 0, command.start())), _ENDING.search(sentence, command.end())
    return sentence[: clauses[-1].start()] + ending[0] if clauses and ending else ""


def remedy(error: str) -> str:
    """What most likely helps with a job's error."""
    reason = re.sub(r"https?://\S+", "", error)
    return next((advice for pattern, advice in _REMEDIES.items() if re.search(pattern, reason)), "")
