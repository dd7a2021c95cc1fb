"""Tries a few links of a class, so that no requests go to one that gives nothing new."""

from collections.abc import Collection
from hashlib import blake2b

from tabletrail.extract.media import format_by_name
from tabletrail.graph.link_classes import LinkClass, LinkEdge
from tabletrail.graph.source import PageOutline, Visit
from tabletrail.graph.url_patterns import path_of

TRIAL_PAGES = 20
_LEAST_LABELLED = 3
_TRIAL_ARCHIVES = 5  # They are large, and more often hold software than data.


def spread_sample(links: LinkClass, size: int) -> list[LinkEdge]:
    """Links from all over the class. Each is picked by its own URL, so a changed list gives nearly the same sample."""
    edges = links.targets()
    return [edges[url] for url in sorted(edges, key=_shuffle_key)[:size]]


def trial_size(links: LinkClass) -> int:
    """How many links to try first. It is 0 if the class is followed whatever it gives."""
    urls = {edge.link.url for edge in links.edges}
    size = _TRIAL_ARCHIVES if all(format_by_name(url) in ("zip", "gzip") for url in urls) else TRIAL_PAGES
    return 0 if links.is_certain or (links.kind != "content" and len(urls) <= size) else size


def gives_nothing_new(links: LinkClass, sample: list[Visit], seen: Collection[str]) -> bool:
    """Whether the sample is all files, empty pages, or copies of one page, such as a login form.

    Links outside the records must lead to labelled values, or to records whose digests have not been `seen`, which a
    print view does not. A dead link or a failure shows nothing either way, and leaves the class followed.
    """
    telling = [visit for visit in sample if visit.outline or visit.skipped]
    if len(telling) * 2 <= len(sample):
        return False
    outlines = [visit.outline for visit in telling if visit.outline and has_content(visit.outline)]
    if any(outline.missing or _has_parts(outline) for outline in outlines):
        return False
    if links.kind == "content" and links.depth == 1:
        # The start page has its own list. Only a table, or a longer list, adds to it.
        own = links.edges[0].referrer.outline.records
        outlines = [outline for outline in outlines if outline.is_tabular or outline.records > own]
    if links.kind == "content":
        outlines = [
            outline
            for outline in outlines
            if (outline.digest not in seen if outline.digest else outline.labelled >= _LEAST_LABELLED)
        ]
    contents = {(outline.digest, outline.text_digest, outline.page.heading) for outline in outlines}
    return not outlines or (len(outlines) == len(telling) > 2 and len(contents) == 1)


def has_content(outline: PageOutline) -> bool:
    has_own = bool(outline.digest or outline.text_digest or outline.page.empty_tables or outline.missing)
    return has_own or _has_parts(outline)


def _has_parts(outline: PageOutline) -> bool:
    return any(link.kind in ("part", "listed") for link in outline.follow)


def _shuffle_key(url: str) -> bytes:
    return blake2b(path_of(url).encode(), digest_size=8).digest()
