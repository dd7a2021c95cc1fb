"""Works out a run's settings from its options, the site file, and the corrections that the site keeps."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from os import PathLike
from pathlib import Path
from typing import NamedTuple
from urllib.parse import urlsplit

from msgspec.structs import replace

from tabletrail.config import sitefile
from tabletrail.config.checks import check_name, duration
from tabletrail.config.corrections import Corrections, Document, merged, to_settings
from tabletrail.config.settings import Settings
from tabletrail.config.sitefile import SiteFile
from tabletrail.crawler.download.client import page_url
from tabletrail.crawler.taggers import Taggers
from tabletrail.errors import UsageError
from tabletrail.extract.names import identifier, unique
from tabletrail.graph import url_patterns
from tabletrail.store.corrections import load_corrections
from tabletrail.store.server.connection import Connection
from tabletrail.store.sites import StoredSite, all_sites, find_site, schema_names

_KINDS: dict[str, tuple[type | tuple[type, ...], str]] = {
    **dict.fromkeys(("depth", "max_pages"), (int, "a whole number")),
    **dict.fromkeys(("name", "locale", "max_age"), (str, "text")),
    "site_file": ((str, PathLike, Mapping), "a path or a dict"),
    "archive": ((str, PathLike), "a path"),
    "delay": ((int, float), "a number"),
    "render": (bool, "True or False"),
}


@dataclass(frozen=True)
class RunOptions:
    """What the user gave for one run. It outranks the site file."""

    start: Sequence[str] = ()
    name: str | None = None
    site_file: SiteFile | None = None
    depth: int | None = None
    max_pages: int | None = None
    delay: float | None = None
    locale: str | None = None
    render: bool | None = None
    archive: str | Path | None = None
    """A WARC file or a folder to read in place of the live site, in this run only."""
    max_age: str | None = None
    corrections: Document = field(default_factory=dict)
    """Further keys of a site file, already checked. The site keeps them all."""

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
        if self.max_age:
            duration(self.max_age)
        if self.locale:
            from tabletrail.extract.values.locales import check_locale

            check_locale(self.locale)
        if self.archive is not None:
            from tabletrail.crawler.sources.replay import check_replayable

            check_replayable(Path(self.archive))
            if self.render:
                raise UsageError("pages from an archive cannot be rendered, since their scripts would need the site.")
        Taggers(public(self.settings()).taggers)

    def settings(self) -> Settings:
        """These options laid over the site file, for work that needs no database."""
        return to_settings(merged({} if self.site_file is None else sitefile.read(self.site_file), self.document()))

    def document(self) -> Document:
        given = {
            key: getattr(self, key) for key in ("name", "depth", "max_pages", "delay", "locale", "render", "max_age")
        }
        return merged(self.corrections, merged({}, {**given, "start": list(self.start) or None}))


class Settled(NamedTuple):
    settings: Settings
    corrections: Corrections
    """What the site is to keep after the run."""
    path: str | None
    """Of the site file that later runs are to read."""


def settle(connection: Connection, options: RunOptions) -> Settled:
    """Options outrank the site file, and that outranks what the site keeps. All but two limits are kept in turn."""
    given = options.settings()
    if given.start:
        name = given.name or _name_for(connection, given)
        site = next((site for site in all_sites(connection) if site.name == name), None)
    else:
        site = find_site(connection, given.name or None).as_kind("crawl")
        name = site.name
    old = load_corrections(connection, site) if site else Corrections()
    site_file, path = _site_file(options.site_file, site, old)
    settings = to_settings(merged(merged(old.kept, site_file), options.document()) | {"name": name})
    lasting = merged(options.document(), {"max_pages": None, "max_age": None, "start": settings.start})
    return Settled(settings, Corrections(merged(merged(old.kept, options.corrections), lasting), site_file), path)


def _site_file(given: SiteFile | None, site: StoredSite | None, old: Corrections) -> tuple[Document, str | None]:
    """What it says, and its path. A site's own is read again where this machine has it."""
    if given is not None:
        return sitefile.read(given), None if isinstance(given, Mapping) else str(Path(given).absolute())
    path = site.site_file if site else None
    return sitefile.read(path) if path and Path(path).exists() else old.site_file, path


def public(settings: Settings) -> Settings:
    """With the start URLs in the form that pages are stored under, which has no credentials."""
    return replace(settings, start=list(dict.fromkeys(page_url(url, routes=settings.render) for url in settings.start)))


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
    return free_name(connection, start[0])


def free_name(connection: Connection, url: str) -> str:
    return unique(suggested_name(url), schema_names(connection) | {site.name for site in all_sites(connection)})
