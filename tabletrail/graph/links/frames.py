"""The frames of a page, and the pieces that it fetches as soon as it is shown."""

import re

from tabletrail.extract.html.document import Document
from tabletrail.extract.urls import without_fragment
from tabletrail.graph.links.acting import surely_acts

_PIECES = "frame[src], iframe, include-fragment[src], turbo-frame[src], [hx-get][hx-trigger~=load]"
_UNSEEN = re.compile(r"display: *none|visibility: *hidden|(?<!-)(?:width|height): *[01](?:px)?(?![\d.])")
_MOST_FRAMES = 12


def frame_links(document: Document) -> list[str]:
    if not document.mentions(b"frame", b"fragment", b"hx-"):
        return []
    urls = []
    for node in document.tree.css(_PIECES):
        attributes = node.attributes
        is_tiny = "0" in (attributes.get("width"), attributes.get("height"))
        if is_tiny or "hidden" in attributes or _UNSEEN.search(attributes.get("style") or ""):
            continue
        href = attributes.get("hx-get") or attributes.get("data-src") or attributes.get("src")
        if href and (url := document.link(href)) and not surely_acts(url):
            urls.append(without_fragment(url))
    # More than a few are one for each record, such as a map or a player.
    return urls if len(urls) <= _MOST_FRAMES else []
