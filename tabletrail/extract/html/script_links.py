"""Links that are written as a one-line script: clickable rows and pop-up windows. No script is run."""

import re

from tabletrail.extract.html.style import Attributes

_LITERAL = r"""(?P<quote>['"])(?P<url>[^'"\\\s]+)(?P=quote)"""
_LOCATION = r"(?:(?:window|document|self|top|parent)\.)*location"
# A site's own function is trusted by its name, and only with what looks like a URL.
_OPENER = r"(?i:(?:open|show|view|display|goto)\w*|(?:new)?_?(?:pop_?up|pop|win|window|details?|page|url|link))"
_LOOKS_LIKE_URL = r"""(?=['"][^'"]*(?:[/?]|\.\w{2,5}['"]))"""
_CALL = rf"{_LOCATION}\.(?:assign|replace)\( ?|window\.open\( ?|{_OPENER}\( ?{_LOOKS_LIKE_URL}"
_STATEMENTS = (
    rf"{_LOCATION}(?:\.href)? ?= ?{_LITERAL}",
    rf"(?:{_CALL}){_LITERAL} ?(?:,[^()]*)?\)",
)
# The statement must be the whole script: one that asks first, or computes its URL, may do anything.
_SCRIPTS = [
    re.compile(rf"(?:javascript: ?)?(?:return |void[ (])?{statement}\)?[ ;]*(?:return false|void ?\(0\))?[ ;]*")
    for statement in _STATEMENTS
]


def link_target(href: str, attributes: Attributes) -> str:
    """Where an <a> leads: its `href`, unless that only stands in for a script that opens a URL."""
    if href == "#" or (href[0] in "jJ" and href[:11].lower() == "javascript:"):
        return _opened(href) or _opened(attributes.get("onclick") or "") or href
    return href


def row_target(attributes: Attributes) -> str:
    """Where a click on a <tr> leads, if anywhere."""
    return attributes.get("data-href") or _opened(attributes.get("onclick") or "")


def _opened(script: str) -> str:
    if not script:
        return ""
    script = " ".join(script.split())
    return next((found["url"] for pattern in _SCRIPTS if (found := pattern.fullmatch(script))), "")
