"""What an answer means for a page that may have been read before. In doubt, its last good reading stays."""

import msgspec
from msgspec.structs import replace

from tabletrail.crawler.download.messages import Reply
from tabletrail.extract.media import format_by_name, is_unreadable_file
from tabletrail.store.pages.records import Known, PageRecord, Summary, decode_outline

LOST_DATA = "the data is gone, as on a login or maintenance page"
REDIRECTS_AWAY = "now redirects to a page without its data, such as a login page"
UNCONFIRMED = ", though it had data"
"""Ends the reason of a page that seems to have gone. It has if the next run gives the same reason."""

_NO_TABLES = b"[]"
_GONE = (404, 410)
_TELLING_WIDTH = 3
_decode_headers = msgspec.json.Decoder(list[list[str]]).decode


def had_tables(known: Known) -> bool:
    """Whether the URL last led to tables, itself or through redirects."""
    return _old_headers(known) != _NO_TABLES


def had_data(known: Known) -> bool:
    return had_tables(known) or bool(_old_fields(known))


def lost_data(known: Known, now: Summary | None) -> bool:
    """Whether a URL has none of its tables now, not even emptied, or, if it had none, none of its facts and tags."""
    if now is None:
        return had_data(known)
    before = _old_headers(known)
    if before == _NO_TABLES:
        fields = _old_fields(known)
        return bool(fields) and now.headers == _NO_TABLES and fields.isdisjoint(_fields(now))
    if now.headers == before:
        return False
    present = _decode_headers(now.headers) + decode_outline(now.outline).page.empty_tables
    return not any(_alike(old, new) for old in _decode_headers(before) for new in present)


def _old_fields(known: Known) -> set[str]:
    """A page that was only searched for tables describes no row."""
    summary = known.summary or known.behind
    return _fields(summary) if summary and not known.page.searched else set()


def _fields(summary: Summary) -> set[str]:
    page = decode_outline(summary.outline).page
    return {*page.facts, *(name for tags in page.tags.values() for name, values in tags.items() if values)}


def _old_headers(known: Known) -> bytes:
    summary = known.summary or known.behind
    return summary.headers if summary else _NO_TABLES


def _alike(old: list[str], new: list[str]) -> bool:
    """Sites rename, add and drop columns. A login form or a status box is narrow and shares no header."""
    if {header.casefold() for header in old if header} & {header.casefold() for header in new}:
        return True
    return len(old) == len(new) and (len(old) >= _TELLING_WIDTH or not any(old + new))


def failed(known: Known, reason: str) -> PageRecord:
    return replace(known.page, state="failed", reason=reason)


def _if_confirmed(known: Known, page: PageRecord, reason: str) -> PageRecord:
    """`page` if the last run found the same, and otherwise a failure, so that the last good reading stays."""
    return page if known.page.reason == reason + UNCONFIRMED else failed(known, reason + UNCONFIRMED)


def on_unreadable(known: Known, reason: str) -> PageRecord:
    """For a body that could not be read. A linked archive that never held data is just another file."""
    if format_by_name(known.page.url) in ("zip", "gzip") and not had_data(known):
        return PageRecord(known.page.url, state="skipped", reason=reason)
    return failed(known, reason)


def on_trouble(known: Known, answer: Reply, *, accept_removals: bool) -> PageRecord:
    if answer.status in _GONE:
        gone = PageRecord(answer.url, state="gone", reason=answer.reason)
        # Any page that a link led to may have given its row a title or fields.
        described = had_data(known) or (known.summary is not None and not known.page.searched)
        return _if_confirmed(known, gone, answer.reason) if described and not accept_removals else gone
    if answer.trouble == "excluded":
        return replace(known.page, state="skipped", reason=answer.reason)
    if answer.trouble == "skipped" and (accept_removals or not had_data(known)):
        return PageRecord(answer.url, state="skipped", reason=answer.reason)
    return on_unreadable(known, answer.reason) if answer.status == 200 else failed(known, answer.reason)


def on_leaving(known: Known, target: str, *, accept_removals: bool) -> PageRecord:
    """For a redirect that the crawl does not follow."""
    if had_data(known) and not accept_removals:
        return failed(known, REDIRECTS_AWAY)
    reason = "redirects to a file" if is_unreadable_file(target) else "redirects off the site"
    return PageRecord(known.page.url, state="skipped", reason=reason)


def on_move(known: Known, target: str, end: PageRecord, summary: Summary | None) -> PageRecord:
    """For a page that had data and now redirects to `target`, which leads to `end`."""
    moved = PageRecord(known.page.url, state="redirect", redirect=target)
    if end.state == "gone":
        return _if_confirmed(known, moved, "now redirects to a dead link")
    if not (end.unread or lost_data(known, summary)):
        return moved
    return failed(known, f"now redirects to a page that was not read: {end.reason}" if end.reason else REDIRECTS_AWAY)
