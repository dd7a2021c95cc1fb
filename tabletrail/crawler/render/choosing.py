"""Search buttons and drop-down lists that work only by script."""

from tabletrail.crawler.download.failures import Refused
from tabletrail.crawler.render.tab import QUIET_MS, Tab
from tabletrail.crawler.render.view import PageView
from tabletrail.graph.forms import rendered, searching

_MOST_TRIED = 3


async def with_results(tab: Tab, view: PageView, choices: dict[str, str]) -> PageView:
    """Picks the options, by their labels. Then, or if the page has no rows, presses its search button."""
    for title, label in choices.items():
        found = {each.title: each for each in searching.scripted_drop_downs(view.controls)}
        if title not in found or label not in found[title].options:
            raise Refused("the control that led to it is no longer on the page")
        await tab.choose(found[title].node, found[title].options[label])
        view = await tab.view(view)
    has_table = len(view.controls.document.tree.css("tr:has(td + td):not(:has(input, select))")) > 1
    return await _searched(tab, view) if choices or not has_table else view


async def mark_dividing(tab: Tab, view: PageView, seen: set[str]) -> None:
    """Marks in the view each drop-down list whose other option shows rows that were not seen."""
    known = {each.title: each for each in searching.scripted_drop_downs(view.controls) if each.chosen}
    for title in list(known)[:_MOST_TRIED]:
        before = await tab.view()
        if not (
            live := next((each for each in searching.scripted_drop_downs(before.controls) if each.title == title), None)
        ):
            continue
        await tab.choose(live.node, next(value for label, value in live.options.items() if label != live.chosen))
        after = await _searched(tab, await tab.view(before))
        if (place := after.changed_place(before)) and not (seen | {*view.texts(place)}).issuperset(after.rows(place)):
            known[title].node.attrs[rendered.DIVIDES] = ""


async def _searched(tab: Tab, view: PageView) -> PageView:
    """A button that really sends its form changes nothing here, and is pressed later without the browser."""
    if not (button := searching.scripted_search_button(view.controls)) or not await tab.press(button):
        return view
    await tab.settle(QUIET_MS)
    tab.leaves_for = ""
    return await tab.view(view)
