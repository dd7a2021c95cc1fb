"""What a page that is being read offers through its forms and scripts, as keys for the walk to ask for."""

from itertools import islice, product

from tabletrail.config.settings import FormChoice
from tabletrail.errors import PageError
from tabletrail.extract.model import Page, RecordSet
from tabletrail.graph.forms import dividing, paging, rendered, searching, selection, steps
from tabletrail.graph.forms.controls import PageControls
from tabletrail.graph.forms.dividing import DropDown
from tabletrail.graph.forms.onward import Onward
from tabletrail.graph.links.address import address
from tabletrail.graph.requests import is_form_key, selection_of

UNFOLLOWED_PAGER = "a list goes on through a script or a form that cannot be followed; most need --render"
UNPRESSED_PAGER = "a list goes on past the rows that pressing and scrolling brought"
UNSENT_PAGER = "a list goes on through a form that has {}, and such a form is never sent"
UNKNOWN_BUTTON = "a button under a list was not pressed, as nothing shows that it only brings more rows"
SCRIPTED_CHOICE = "a drop-down list of periods works only by script, so only one period was read; try --render"
EMPTY_SEARCH = "a blank search shows no rows; give the form's values under [form] in a site file"
UNSENT_FORM = "a form was not sent, as nothing shows that it only searches; describe it under [form] in a site file"
TOO_MANY_CHOICES = "a form's drop-down lists have too many combinations; give some values under [form] in a site file"

_MOST_COMBINATIONS = 5_000
_FEWEST_ROWS = 4
"""A shorter list beside a search form is more likely its instructions than its results."""


class FormOffers:
    def __init__(self, controls: PageControls, key: str) -> None:
        self._controls, self._key = controls, key
        self.parts: list[str] = []
        """The keys of a search's results, and of the rest of a divided list."""
        self.fetched: set[str | None] = set()
        """The addresses that the next pages come from. A frame that loads one is no part of this page."""
        self.notices: list[str] = []
        self.missing: list[str] = []
        self._is_explored = False

    def next_pages(self, page: Page, linked: list[str]) -> list[str]:
        """The keys that continue the page's lists, given those that plain links lead to."""
        controls, rest = self._controls, rendered.rest_of_list(self._controls.document)
        if rest.startswith("/"):
            return [rendered.next_batch(self._key, rest)]
        # After a form, even a plain link may depend on the session, and so must be taken in order.
        is_in_session = is_form_key(self._key) and not selection.needs_browser(self._key)
        if linked and not is_in_session:
            return linked
        # The browser has pressed a rendered page's scripted controls.
        if found := (self._find_next_pages(links=is_in_session) if linked or not rest else []) or linked:
            return found
        if rest != rendered.ENDED:
            self._report_rest(Onward(controls, main_lists(page), self._key, is_explored=self._is_explored), rest)
        return []

    def _report_rest(self, onward: Onward, rest: str) -> None:
        if rest == rendered.UNREACHED or (not rest and onward.has_control()) or onward.is_stated():
            forms = self._controls.forms
            content = forms[0].personal_content if len(forms) == 1 and forms[0].is_posted else ""
            self.missing.append(
                UNSENT_PAGER.format(content) if content else UNPRESSED_PAGER if rest else UNFOLLOWED_PAGER
            )
        elif onward.has_unknown_button():
            self.notices.append(UNKNOWN_BUTTON)

    def fill_in(self, given: FormChoice, *, is_start: bool) -> bool:
        """Offers the site file's form with each combination of its values. Returns whether the page has that form."""
        names = [(selection.BY if len(values) > 1 else selection.WITH) + name for name, values in given.values.items()]
        selections = [dict(zip(names, values, strict=True)) for values in product(*given.values.values())]
        try:
            for each in selections:
                steps.as_given(self._controls, given, each)
        except PageError as error:
            if is_start:
                self.missing.append(f"[form] was not sent: {error}")
            return False
        self.parts += [selection.extended(self._key, each or {selection.SEARCH: "1"}) for each in selections]
        return True

    def add_shown_choices(self, page: Page) -> None:
        """For a later page of a divided list. With no option marked, a drop-down list may be a mere menu."""
        found = self._dividing(page) if main_lists(page) else []
        is_paged = found and address(self._key).named("position")
        add_columns(page, {each.title: each.chosen for each in found if is_paged or each.node.css_first("[selected]")})

    def explore(self, page: Page, *, is_start: bool) -> None:
        """Offers a blank search, or the other options of drop-down lists, and adds those shown as columns."""
        lists, wanted, self._is_explored = main_lists(page), selection_of(self._key), True
        is_first_page = selection.position(self._key)[1] == 1
        if is_first_page and selection.LETTER not in wanted:
            letters = paging.letters(self._controls)
            self.parts += [selection.extended(self._key, {selection.LETTER: each}) for each in letters]
        if any(wanted or len(each.rows) >= _FEWEST_ROWS or each.finder != "list" for each in lists):
            found = self._dividing(page)
            add_columns(page, {each.title: each.chosen for each in found})
            if is_start and not found and not rendered.rest_of_list(self._controls.document):
                periods = filter(dividing.is_of_periods, dividing.scripted_drop_downs(self._controls).values())
                self.missing += [SCRIPTED_CHOICE for each in periods if self._chose_the_rows(each, page)][:1]
            if is_first_page:
                self._offer_other_options([each for each in found if not dividing.is_set_by_url(each, self._key)])
        elif is_first_page and selection.LETTER not in wanted and selection.BROWSER not in wanted:
            self._offer_search(self._unsettled(), is_start=is_start)

    def _unsettled(self) -> list[DropDown]:
        settled = selection.choices(selection_of(self._key))
        return [each for each in dividing.drop_downs(self._controls) if each.title not in settled]

    def _dividing(self, page: Page) -> list[DropDown]:
        return [each for each in self._unsettled() if self._chose_the_rows(each, page)]

    def _chose_the_rows(self, drop_down: DropDown, page: Page) -> bool:
        """It did not if a column holds several of its options."""
        if not (drop_down.chosen and dividing.filters_the_page(self._controls, drop_down)):
            return False
        columns = (set(column) for each in main_lists(page) for column in zip(*each.rows, strict=True))
        return all(len(column.intersection(drop_down.options)) < 2 for column in columns)

    def _offer_other_options(self, found: list[DropDown]) -> None:
        """Each combination is reached one way only: lists are changed in order, and those before stay as shown."""
        for at, each in enumerate(found):
            shown = {selection.BY + before.title: before.chosen for before in found[:at]}
            if any(rendered.DIVIDES in one.node.attrs for one in found[: at + 1]):
                shown = rendered.in_browser(self._key) | shown
            others = (label for label in each.options if label != each.chosen)
            self.parts += [
                selection.extended(self._key, shown | {selection.BY + each.title: label}) for label in others
            ]

    def _offer_search(self, drop_downs: list[DropDown], *, is_start: bool) -> None:
        """For a page without rows: a form not yet sent, or a result that asks for more to be chosen."""
        search, was_sent = searching.search_form(self._controls), is_form_key(self._key)
        forms = [search[0]] if search else [each for each in self._controls.forms if not each.personal_content]
        if not (was_sent or any(searching.is_search_page(self._controls, form) for form in forms)):
            return
        if search and not (was_sent or is_start or len(search[0].inputs) > 1):
            return  # A small site has its search box on many short pages.
        is_blank_result = selection_of(self._key).keys() == {selection.SEARCH}
        # Where "All" brought nothing, or cannot be sent, the options are taken one by one as well.
        unchosen = [each for each in drop_downs if not each.shows_all or is_blank_result or not (search or was_sent)]
        if chosen := [each for each in drop_downs if each.chosen]:
            self._offer_combinations(chosen)
        elif search and not was_sent:
            self.parts.append(selection.extended(self._key, {selection.SEARCH: "1"}))
        elif unchosen:
            self._offer_combinations(unchosen[:1])
        elif is_blank_result:
            self.notices.append(EMPTY_SEARCH)
        elif is_start and not self.parts and any(len(form.inputs) > 1 for form in forms):
            self.notices.append(UNSENT_FORM)

    def _offer_combinations(self, drop_downs: list[DropDown]) -> None:
        names = [selection.BY + each.title for each in drop_downs]
        combinations = list(islice(product(*(each.options for each in drop_downs)), _MOST_COMBINATIONS + 1))
        if len(combinations) > _MOST_COMBINATIONS:
            self.missing.append(TOO_MANY_CHOICES)
        else:
            self.parts += [selection.extended(self._key, dict(zip(names, each, strict=True))) for each in combinations]

    def _find_next_pages(self, *, links: bool) -> list[str]:
        paged_list, number = selection.position(self._key)
        names = [paged_list] if number > 1 else paging.paged_lists(self._controls)
        found = {name: each for name in names if (each := paging.next_page(self._controls, number, name, links=links))}
        self.fetched = {self._controls.document.link(each.submission.href) for each in found.values() if each.control}
        return [selection.paged(self._key, name, number + 1) for name in found]


def add_columns(page: Page, values: dict[str, str]) -> None:
    """Adds a column for each choice that selected the page's rows, unless they have one of that name."""
    for records in main_lists(page):
        for title, value in values.items():
            if title.casefold() not in map(str.casefold, records.headers):
                records.headers = [*records.headers, title]
                records.rows = [[*row, value] for row in records.rows]


def main_lists(page: Page) -> list[RecordSet]:
    """The record sets that a form could select or continue: no child, key/value table or box beside the content."""
    return [
        each
        for each in page.tables
        if each.rows and each.layout != "vertical" and not each.secondary and each.parent is None
    ]
