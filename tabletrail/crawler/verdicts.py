"""What an answer means for a page that may have been read before. In doubt, its last good reading stays."""

import msgspec
from msgspec.structs import replace

from tabletrail.crawler.download.messages import Answer
from tabletrail.crawler.links.scope import is_file
from tabletrail.schema.source import Outline
from tabletrail.store.frontier import Known
from tabletrail.store.records import PageRecord, Summary

LOST_TABLES = "its tables are gone, as on a login or maintenance page"
REDIRECTS_AWAY = "now redirects to a page without its tables, such as a login page"
LOOP = "redirects in a loop"

_GONE = (404, 410)
_TELLING_WIDTH = 3
_decode_headers = msgspec.json.Decoder(list[list[str]]).decode


def had_tables(known: Known) -> bool:
    return known.summary is not None and known.summary.headers != b"[]"


def lost_tables(known: Known, now: Summary | None) -> bool:
    """Whether a page that had tables has none of them now, not even emptied."""
    if not (known.summary and had_tables(known)):
        return False
    if now is None:
        return True
    if now.headers == known.summary.headers:
        return False
    present = _decode_headers(now.headers) + msgspec.json.decode(now.outline, type=Outline).page.empty_tables
    return not any(_alike(old, new) for old in _decode_headers(known.summary.headers) for new in present)


def _alike(old: list[str], new: list[str]) -> bool:
    """Sites rename, add and drop columns. A login form or a status box is narrow and shares no header."""
    if {header.casefold() for header in old if header} & {header.casefold() for header in new}:
        return True
    return len(old) == len(new) and (len(old) >= _TELLING_WIDTH or not any(old + new))


def failed(known: Known, reason: str) -> PageRecord:
    return replace(known.page, state="failed", reason=reason)


def on_trouble(known: Known, answer: Answer, *, accept_removals: bool) -> PageRecord:
    if answer.status in _GONE:
        return PageRecord(answer.url, state="gone", reason=answer.reason)
    if answer.trouble == "excluded":
        return replace(known.page, state="skipped", reason=answer.reason)
    if answer.trouble == "skipped" and (accept_removals or not had_tables(known)):
        return PageRecord(answer.url, state="skipped", reason=answer.reason)
    return failed(known, answer.reason)


def on_leaving(known: Known, target: str, *, accept_removals: bool) -> PageRecord:
    """For a redirect that the crawl does not follow."""
    if had_tables(known) and not accept_removals:
        return failed(known, REDIRECTS_AWAY)
    reason = "redirects to a file" if is_file(target) else "redirects off the site"
    return PageRecord(known.page.url, state="skipped", reason=reason)


def on_move(known: Known, target: str, end: PageRecord, summary: Summary | None) -> PageRecord:
    """For a page that had tables and now redirects to `target`, which leads to `end`."""
    if end.state == "gone" or not (end.unread or lost_tables(known, summary)):
        return PageRecord(known.page.url, state="redirect", redirect=target)
    return failed(known, f"now redirects to a page that was not read: {end.reason}" if end.reason else REDIRECTS_AWAY)
