"""Search buttons and drop-down lists that work by script."""

from selectolax.lexbor import LexborNode

from tabletrail.crawler.download.failures import Refused
from tabletrail.crawler.render.tab import QUIET_MS, Tab
from tabletrail.crawler.render.view import PageView, SeenRows
from tabletrail.graph.forms import dividing, rendered, searching

_MOST_TRIED = 3


async def with_results(tab: Tab, view: PageView, choices: dict[str, str]) -> PageView:
    """Picks the options, by their labels. Then, or if the page has no rows, presses its search button."""
    for title, label in choices.items():
        drop_down = dividing.scripted_drop_downs(view.controls).get(title)
        if not drop_down or label not in drop_down.options:
            raise Refused("the control that led to it is no longer on the page")
        view = await _pressed(tab, view, drop_down.option(label))
    return await _searched(tab, view) if choices or not view.has_rows() else view


async def mark_dividing(tab: Tab, rows: SeenRows) -> None:
    """Marks each drop-down list whose other option shows rows that were not seen."""
    for stored in [each for each in dividing.scripted_drop_downs(rows.view.controls).values() if each.chosen][
        :_MOST_TRIED
    ]:
        before = await tab.view()
        if live := dividing.scripted_drop_downs(before.controls).get(stored.title):
            other = next(label for label in live.options if label != live.chosen)
            after = await _searched(tab, await _pressed(tab, before, live.option(other)))
            if not rows.are_all(after, after.changed_place(before)):
                stored.node.attrs[rendered.DIVIDES] = ""


async def _searched(tab: Tab, view: PageView) -> PageView:
    """A button that really sends its form changes nothing here, and is pressed later without the browser."""
    return await _pressed(tab, view, searching.scripted_search_button(view.controls))


async def _pressed(tab: Tab, view: PageView, control: LexborNode | None) -> PageView:
    if not (control and await tab.press(control)):
        return view
    await tab.settle(QUIET_MS)
    tab.leaves_for = ""
    return await tab.view(view)
