"""Works out a run's settings from what the user gave, the site file, and what the site's last run used."""

from collections.abc import Sequence
from dataclasses import dataclass
from os import PathLike
from pathlib import Path
from urllib.parse import urlsplit

from msgspec.structs import replace

from tabletrail.config import sitefile
from tabletrail.config.checks import check_name
from tabletrail.config.settings import Settings
from tabletrail.crawler.download.client import page_url
from tabletrail.crawler.taggers import Taggers
from tabletrail.errors import UsageError
from tabletrail.extract.names import identifier, unique
from tabletrail.graph import url_patterns
from tabletrail.store.server.connection import Connection
from tabletrail.store.sites import Site, all_sites, find_site, schema_names

_KINDS: dict[str, tuple[type | tuple[type, ...], str]] = {
    **dict.fromkeys(("depth", "max_pages"), (int, "a whole number")),
    **dict.fromkeys(("name", "locale"), (str, "text")),
    **dict.fromkeys(("site_file", "archive"), ((str, PathLike), "a path")),
    "delay": ((int, float), "a number"),
    "render": (bool, "True or False"),
}


@dataclass(frozen=True)
class RunOptions:
    """What the user gave for one run. It outranks the site file."""

    start: Sequence[str] = ()
    name: str | None = None
    site_file: str | Path | None = None
    depth: int | None = None
    max_pages: int | None = None
    delay: float | None = None
    locale: str | None = None
    render: bool | None = None
    archive: str | Path | None = None
    """A WARC file or a folder to read in place of the live site, in this run only."""

    def check(self) -> None:
        """Finds the mistakes that show without a database."""
        for option, (kinds, wanted) in _KINDS.items():
            if (value := getattr(self, option)) is not None and not isinstance(value, kinds):
                raise UsageError(f"{option} must be {wanted}, not {value!r}.")
        if not (isinstance(self.start, Sequence) and all(isinstance(url, str) for url in self.start)):
            raise UsageError("start must be a URL, or a list of them.")
        for option, least in (("depth", 0), ("max_pages", 1), ("delay", 0)):
            if (value := getattr(self, option)) is not None and not least <= value < float("inf"):
                raise UsageError(f"{option} must be a number from {least} up, not {value}.")
        if self.name is not None:
            check_name(self.name)
        if self.locale:
            from tabletrail.extract.values.locales import check_locale

            check_locale(self.locale)
        if self.archive is not None:
            from tabletrail.crawler.sources.replay import check_replayable

            check_replayable(Path(self.archive))
            if self.render:
                raise UsageError("pages from an archive cannot be rendered, since their scripts would need the site.")
        Taggers(public(self.settings()).taggers)

    def settings(self, base: Settings | None = None) -> Settings:
        """These choices laid over the site file's, or over `base` if there is no site file."""
        base = sitefile.load(self.site_file) if self.site_file else base or Settings()
        given = {key: getattr(self, key) for key in ("name", "depth", "max_pages", "delay", "locale", "render")}
        chosen = {key: value for key, value in given.items() if value is not None}
        return replace(base, start=list(self.start) or base.start, **chosen)


def settle(connection: Connection, options: RunOptions) -> tuple[Settings, str | None]:
    """A run's settings and site file. A site keeps its file, locale and rendering until told otherwise."""
    settings = options.settings()
    if options.site_file:
        path = str(Path(options.site_file).absolute())
        if not settings.start:
            site = find_site(connection, settings.name or None)
            settings = replace(settings, name=site.name, start=site.settings.start)
        return replace(settings, name=settings.name or _name_for(connection, settings)), path
    if not settings.start:
        site = find_site(connection, options.name)
        return replace(options.settings(_remembered(site)), name=site.name), site.site_file
    name = settings.name or _name_for(connection, settings)
    known = next((site for site in all_sites(connection) if site.name == name), None)
    if known is None:
        return replace(settings, name=name), None
    base = (
        _remembered(known) if known.site_file else Settings(locale=known.settings.locale, render=known.settings.render)
    )
    return replace(options.settings(base), name=name), known.site_file


def _remembered(site: Site) -> Settings:
    """The site file as it now is, where this machine has it. A page limit given for one run is not kept."""
    stored = site.settings
    if not site.site_file:
        return replace(stored, max_pages=Settings().max_pages)
    if not Path(site.site_file).exists():
        return stored
    settings = sitefile.load(site.site_file)
    unset = [
        key
        for key in ("start", "depth", "delay", "locale", "render")
        if getattr(settings, key) == getattr(Settings(), key)
    ]
    return replace(settings, **{key: getattr(stored, key) for key in unset})


def public(settings: Settings) -> Settings:
    """With the start URLs in the form that pages are stored under, which has no credentials."""
    return replace(settings, start=list(dict.fromkeys(map(page_url, settings.start))))


def suggested_name(url: str) -> str:
    """From the host and the page: `example_ships` for https://www.example.org/ships/."""
    host = urlsplit(url).hostname or ""
    labels = [label for label in host.split(".")[:-1] if label != "www" and not label.isdigit()]
    page = url_patterns.last_word(url)
    name = identifier(" ".join([max(labels, key=len, default=""), *([page] if page not in host else [])]), "site")
    return f"site_{name}" if name.startswith("pg_") else name


def _name_for(connection: Connection, settings: Settings) -> str:
    """The name of the site that has these start URLs, or else a free one."""
    start, sites = public(settings).start, all_sites(connection)
    for site in sites:
        if set(site.settings.start) == set(start):
            return site.name
    return unique(suggested_name(start[0]), schema_names(connection) | {site.name for site in sites})
