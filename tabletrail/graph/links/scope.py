"""Which URLs belong to the site."""

import re
from collections.abc import Sequence

from tabletrail.config.settings import Settings
from tabletrail.errors import UsageError
from tabletrail.extract.urls import absolute, origin_of, without_fragment
from tabletrail.graph.links.address import address


def site_of(url: str) -> str:
    """The host and any port. Neither the scheme nor `www.` makes another site."""
    return origin_of(url).partition("://")[2].removeprefix("www.")


def starts_midway(settings: Settings) -> bool:
    """Whether a start URL looks like a later page of its list."""
    urls = (absolute("", typed) for typed in settings.start)
    return any(address(without_fragment(url)).is_later_page for url in urls if url)


def compile_patterns(patterns: Sequence[str]) -> list[re.Pattern[str]]:
    try:
        return [re.compile(pattern) for pattern in patterns]
    except re.error as error:
        raise UsageError(f"{error.pattern!r} is not a regular expression: {error}") from None


class SiteScope:
    def __init__(self, settings: Settings) -> None:
        urls = [*settings.start, *(f"http://{host}" for host in settings.scope.hosts)]
        self.sites = {site_of(normal) for url in urls if (normal := absolute("", url))}
        self._allow = compile_patterns(settings.scope.allow)
        self._deny = compile_patterns(settings.scope.deny)

    def is_on_site(self, url: str, found_on: str) -> bool:
        """The site of the page that a link is on always counts: a start URL may have redirected there."""
        return (site := site_of(url)) in self.sites or site == site_of(found_on)

    def holds(self, url: str, found_on: str) -> bool:
        if not self.is_on_site(url, found_on):
            return False
        if self._allow and not any(pattern.search(url) for pattern in self._allow):
            return False
        return not any(pattern.search(url) for pattern in self._deny)
