"""Learns which query parameters carry no meaning, by asking for a page with and without each one in doubt."""

from tabletrail.graph.links.parameters import Suspects, without_parameters
from tabletrail.graph.navigator import Navigator
from tabletrail.graph.requests import Request
from tabletrail.graph.source import PageOutline, Visit

_MOST_PAGES = 20  # A session's id or a cache buster shows on a list's first pages.


class ParameterProbes:
    def __init__(self, start: list[str]) -> None:
        self._suspects = Suspects(start)
        self._pages = 0
        self.extra: set[str] = set()
        """The pages that were asked for only as a test."""
        self._open: dict[str, tuple[str, str]] = {}

    def wants(self, request: Request) -> bool:
        """Whether a page is among those to look for suspects on."""
        return request.depth == 0 and self._pages < _MOST_PAGES

    def begin(self, outline: PageOutline, earlier: PageOutline | None, navigator: Navigator) -> None:
        """Asks for the pages that test the suspects in an outline's links."""
        self._pages += 1
        if earlier:
            self._suspects.note(earlier)
        for name, url in self._suspects.in_page(outline):
            self._open[name] = url, without_parameters(url, [name])
            for key in self._open[name]:
                if key != url and key not in navigator.queue.asked:
                    self.extra.add(key)
                if key not in navigator.visits:
                    navigator.queue.put_first(navigator.queue.asked.get(key) or Request(key, depth=1))

    def meaningless(self, navigator: Navigator) -> list[str]:
        """The parameters that have just proved to make no difference."""
        names = []
        for name, keys in list(self._open.items()):
            with_it, without_it = (navigator.visits.get(navigator.chain(key)[-1]) for key in keys)
            if with_it and without_it:
                del self._open[name]
                if (content := _content(with_it)) and content == _content(without_it):
                    names.append(name)
        return names


def _content(visit: Visit) -> str:
    return visit.outline.digest or visit.outline.text_digest if visit.outline and not visit.unread else ""
