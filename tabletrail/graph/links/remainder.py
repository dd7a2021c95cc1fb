"""Where the rest of a page's list is: on later pages, behind a form, in frames, or out of reach."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from tabletrail.config.settings import Settings
from tabletrail.extract.reader import PageContent
from tabletrail.extract.urls import absolute
from tabletrail.graph.forms import selection
from tabletrail.graph.forms.controls import PageControls
from tabletrail.graph.forms.fields import shown_text
from tabletrail.graph.forms.offers import FormOffers, add_columns, main_lists
from tabletrail.graph.links.frames import frame_links
from tabletrail.graph.links.scripted import NEEDS_SCRIPTS, needs_scripts
from tabletrail.graph.pagers.totals import stated_total
from tabletrail.graph.requests import is_form_key, key_of, selection_of

MAY_BE_CUT = (
    "the JSON is as long as a page often is, and says nothing of more; if it has pages, add ?page=1 or the like"
)


@dataclass
class Remainder:
    forms: FormOffers | None = None
    """An HTML page's, to be asked for its next pages once the plain links are known."""
    parts: list[str] = field(default_factory=list)
    next_pages: list[str] = field(default_factory=list)
    """That of a feed or an API, and then other guesses at it."""
    total: int = 0
    missing: list[str] = field(default_factory=list)
    notices: list[str] = field(default_factory=list)


class RemainderFinder:
    def __init__(self, settings: Settings) -> None:
        self._form, self._is_rendered = settings.form, settings.render
        urls = (absolute("", url) for url in settings.start)
        self._start = {_loosely(key_of(url, routes=settings.render)) for url in urls if url}

    def find(
        self, content: PageContent, controls: PageControls | None, headers: Mapping[str, str], *, search: bool
    ) -> Remainder:
        """Also adds to the page's records what its controls stand for: links to rows' pages, and chosen options."""
        page, key = content.page, content.page.url
        if not selection.is_opened_row(key):
            add_columns(page, selection.choices(selection_of(key)))
        if controls:
            return self._in_html(content, controls, search=search)
        remainder = Remainder(next_pages=[content.next_page] if content.next_page else [])
        is_start = _loosely(key) in self._start
        if content.data is not None and (lists := main_lists(page)):
            from tabletrail.graph.pagers.api import api_page

            rows, last = lists[0].rows, dict(zip(lists[0].headers, lists[0].rows[-1], strict=True))
            paged = api_page(content.data, len(rows), last.get("id"), headers.get("Content-Location", key), headers)
            remainder.next_pages, remainder.total = paged.next_urls, paged.total
            remainder.notices += [MAY_BE_CUT] if is_start and paged.may_be_cut else []
        return remainder

    def _in_html(self, content: PageContent, controls: PageControls, *, search: bool) -> Remainder:
        page, key, document = content.page, content.page.url, controls.document
        forms, is_start = FormOffers(controls, key), _loosely(key) in self._start
        is_result = is_form_key(key) and not selection.is_opened_row(key)
        if self._form.values or self._form.button:
            if search and not is_form_key(key) and forms.fill_in(self._form, is_start=is_start):
                page.tables = []  # What the page shows unasked is not what the user asked for.
        elif search or is_result:
            forms.explore(page, is_start=is_start)
        else:
            forms.add_shown_choices(page)
        remainder = Remainder(forms, [*forms.parts, *frame_links(document)])
        if (search or is_result) and (lists := main_lists(page)) and selection.position(key)[1] == 1:
            remainder.total = stated_total(shown_text(document), max(len(each.rows) for each in lists))
        if not (self._is_rendered or remainder.parts) and needs_scripts(document, page, is_start=is_start):
            remainder.missing.append(NEEDS_SCRIPTS)
        return remainder


def _loosely(key: str) -> str:
    """Without what a start URL often gains in a redirect."""
    return key.partition("://")[2].removeprefix("www.").rstrip("/")
