"""What a page that is being read offers through its forms and scripts, as keys for the walk to ask for."""

from itertools import islice, product

from tabletrail.config.settings import FormChoice
from tabletrail.errors import PageError
from tabletrail.extract.html.document import Document
from tabletrail.extract.model import Link, Page, RecordSet
from tabletrail.graph.forms import paging, searching, selection, steps
from tabletrail.graph.forms.controls import PageControls, label_of
from tabletrail.graph.forms.rows import RowControl, row_controls
from tabletrail.graph.forms.searching import DropDown
from tabletrail.graph.requests import is_form_key, selection_of

UNFOLLOWED_PAGER = "a list goes on through a script or a form that cannot be followed without --render"
UNSENT_PAGER = "a list goes on through a form that has {}, and such a form is never sent"
DOUBTFUL_ROWS = "rows have controls that might do more than open them, so those were not pressed"
EMPTY_SEARCH = "a blank search shows no rows; give the form's values under [form] in a site file"
UNSENT_FORM = "a form was not sent, as nothing shows that it only searches; describe it under [form] in a site file"
TOO_MANY_CHOICES = "a form's drop-down lists have too many combinations; give some values under [form] in a site file"

_MOST_COMBINATIONS = 5_000
_PLACEHOLDER = "/tabletrail-row/"
_FEWEST_ROWS = 4
"""A shorter list beside a search form is more likely its instructions than its results."""


class FormOffers:
    """Make it before the page's records are found, since it marks the controls in rows as links."""

    def __init__(self, document: Document, key: str) -> None:
        self._controls, self._key = PageControls(document), key
        self.parts: list[str] = []
        """The keys of a search's results, and of the rest of a divided list."""
        self.notices: list[str] = []
        self.missing: list[str] = []
        self._openers, self._has_doubtful_rows = row_controls(self._controls)
        # The pager is looked for first, as marking the rows changes the tree.
        self._next_pages = self._find_next_pages() if self._controls.scripted or is_form_key(key) else []
        for number, row in enumerate(self._openers):
            _mark_as_link(row, f"{_PLACEHOLDER}{number}")

    def link_rows(self, page: Page) -> None:
        """Gives the links that stand for controls their keys."""
        if self._has_doubtful_rows and page.tables and not self._openers:
            self.notices.append(DOUBTFUL_ROWS)
        for records in page.tables if self._openers else ():
            records.links = list(map(self._with_key, records.links))

    def next_pages(self, linked: list[str]) -> list[str]:
        """The keys that continue the page's lists, given those that plain links lead to."""
        # After a form, even a plain link may depend on the session, and so must be taken in order.
        if linked and not (is_form_key(self._key) and self._next_pages):
            return linked
        if not self._next_pages and paging.seems_to_go_on(self._controls, selection.position(self._key)[1]):
            content = next(filter(None, (form.personal_content for form in self._controls.forms if form.is_posted)), "")
            is_one_form = len(self._controls.forms) == 1
            self.missing.append(UNSENT_PAGER.format(content) if content and is_one_form else UNFOLLOWED_PAGER)
        return self._next_pages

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

    def explore(self, page: Page, *, is_start: bool) -> None:
        """Offers a blank search, or the other options of drop-down lists, and adds what was chosen as columns."""
        listings = _listings(page)
        chosen = selection.choices(selection_of(self._key))
        drop_downs = [
            each
            for each in searching.drop_downs(self._controls)
            if each.title not in chosen and not searching.is_set_by_url(each, self._key)
        ]
        dividing = [each for each in drop_downs if each.chosen]
        add_columns(page, chosen | {each.title: each.chosen for each in dividing})
        if selection.position(self._key)[1] > 1:
            return
        if listings and selection.LETTER not in selection_of(self._key):
            self.parts += [
                selection.extended(self._key, {selection.LETTER: each}) for each in paging.letters(self._controls)
            ]
        has_rows = any(len(each.rows) >= _FEWEST_ROWS or each.finder == "table" for each in listings)
        if has_rows or (listings and is_form_key(self._key)):
            self._offer_other_options(dividing)
        elif not selection_of(self._key).keys() & {selection.LETTER}:
            self._offer_search(drop_downs, dividing, is_start=is_start)

    def _offer_other_options(self, dividing: list[DropDown]) -> None:
        """Each combination is reached one way only: lists are changed in order, and those before stay as shown."""
        for at, each in enumerate(dividing):
            shown = {selection.BY + before.title: before.chosen for before in dividing[:at]}
            others = (label for label in each.options if label != each.chosen)
            self.parts += [
                selection.extended(self._key, shown | {selection.BY + each.title: label}) for label in others
            ]

    def _offer_search(self, drop_downs: list[DropDown], dividing: list[DropDown], *, is_start: bool) -> None:
        search = searching.search_form(self._controls)
        was_searched = is_form_key(self._key)
        unchosen = [each for each in drop_downs if not each.chosen]
        is_blank_search = selection_of(self._key).keys() == {selection.SEARCH}
        if not (is_start or was_searched or (search and len(search[0].inputs) > 1)):
            return  # On other pages, a lone box is the search of the whole site.
        if dividing:
            self._offer_combinations(dividing)
        elif search and not was_searched:
            self.parts.append(selection.extended(self._key, {selection.SEARCH: "1"}))
        elif needed := [each for each in unchosen if not each.shows_all] or (
            unchosen if is_blank_search or not search else []
        ):
            self._offer_combinations(needed[:1])
        elif is_blank_search:
            self.notices.append(EMPTY_SEARCH)
        elif is_start and (letters := paging.letters(self._controls)):
            self.parts += [selection.extended(self._key, {selection.LETTER: each}) for each in letters]
        elif is_start and any(len(form.inputs) > 1 and not form.personal_content for form in self._controls.forms):
            self.notices.append(UNSENT_FORM)

    def _offer_combinations(self, drop_downs: list[DropDown]) -> None:
        names = [selection.BY + each.title for each in drop_downs]
        combinations = list(islice(product(*(each.options for each in drop_downs)), _MOST_COMBINATIONS + 1))
        if len(combinations) > _MOST_COMBINATIONS:
            self.missing.append(TOO_MANY_CHOICES)
        else:
            self.parts += [selection.extended(self._key, dict(zip(names, each, strict=True))) for each in combinations]

    def _find_next_pages(self) -> list[str]:
        paged_list, number = selection.position(self._key)
        names = [paged_list] if number > 1 else paging.paged_lists(self._controls)
        return [
            selection.paged(self._key, name, number + 1)
            for name in names
            if paging.next_page(self._controls, number, name, links=is_form_key(self._key))
        ]

    def _with_key(self, link: Link) -> Link:
        _, mark, number = link.url.partition(_PLACEHOLDER)
        if not (mark and number.isdecimal() and int(number) < len(self._openers)):
            return link
        row = self._openers[int(number)]
        url = self._controls.document.link(row.submission.href) if row.submission.posted is None else None
        return Link(link.row, link.column, url or selection.opened(self._key, row.name), link.text)


def add_columns(page: Page, values: dict[str, str]) -> None:
    """Adds a column for each choice that selected the page's rows, unless they have one of that name."""
    for records in _listings(page):
        for title, value in values.items():
            if title.casefold() not in map(str.casefold, records.headers):
                records.headers = [*records.headers, title]
                records.rows = [[*row, value] for row in records.rows]


def _listings(page: Page) -> list[RecordSet]:
    return [each for each in page.tables if each.layout != "vertical" and not each.secondary and each.parent is None]


def _mark_as_link(row: RowControl, href: str) -> None:
    node = row.node
    if node.tag == "a":
        node.attrs["href"] = href
    elif node.tag == "tr":
        node.attrs["data-href"] = href
    else:
        link = node.parser.create_node("a")
        link.attrs["href"] = href
        link.insert_child(label_of(node) if node.tag in ("input", "button") else "")
        if node.tag in ("input", "button"):
            node.replace_with(link)
        else:
            node.insert_child(link)
