"""Everything that a user can say about a site. A site file is this structure in TOML."""

from datetime import timedelta
from typing import Annotated, get_args

from msgspec import Meta, Struct, field

from tabletrail.config.checks import duration
from tabletrail.extract.lists.rules import ListRule
from tabletrail.extract.model import OptionalFinder
from tabletrail.extract.values.model import SqlType


class Section(Struct, forbid_unknown_fields=True, omit_defaults=True, kw_only=True):
    pass


class Scope(Section):
    """Which URLs belong to the site. Patterns are regular expressions, searched for in the whole URL."""

    hosts: list[str] = []
    """Hosts besides those of the start URLs."""
    allow: list[str] = []
    deny: list[str] = []
    ignore_parameters: list[str] = []
    """Query parameters that carry no meaning, and are left out of links."""


class LinkChoice(Section):
    """Links picked by the header above them, by a pattern in their URL, or by a selector."""

    columns: list[str] = []
    patterns: list[str] = []
    css: list[str] = []
    xpath: list[str] = []


class Links(Section):
    only: LinkChoice = field(default_factory=LinkChoice)
    """If given, the only links in records to follow."""
    follow: LinkChoice = field(default_factory=LinkChoice)
    """Links to follow as well."""
    skip: LinkChoice = field(default_factory=LinkChoice)
    pager: LinkChoice = field(default_factory=LinkChoice)
    """Links that continue a list."""


class FormChoice(Section):
    """How to fill in the search form on a start page."""

    values: dict[str, list[str]] = {}
    """By each field's name or label. A field with several values is sent once with each."""
    button: str = ""
    """The name or label of the button to press, where that is not plain."""


class Login(Section):
    url: str
    """The page that shows the login form."""
    values: dict[str, str]
    """By each field's name or label."""


class Credentials(Section):
    """The `[request]` table of a site file. Its values go only to the site, and are never stored or logged."""

    headers: dict[str, str] = {}
    cookies: dict[str, str] = {}
    username: str = ""
    password: str = ""
    proxy: str = ""
    login: Login | None = None


class ColumnChoice(Section):
    name: str = ""
    keep: bool = True
    type: SqlType | None = None
    locale: str = ""


class RelationChoice(Section):
    name: str = ""
    keep: bool | None = None
    """False leaves the relation out; true promotes a rare shape to a relation."""
    key: list[str] = []
    columns: dict[str, ColumnChoice] = {}
    merge: list[str] = []
    """Other relations whose rows belong in this one."""
    unpivot: list[str] = []
    """Columns to turn into rows of `measure` and `value`."""
    split: str = ""
    """A column, each of whose values gets a relation of its own."""
    parent: str = ""
    """The relation that its rows belong to."""
    promote: list[str] = []
    """Fields of `more` that get columns."""


class TaggerChoice(Section, kw_only=True):
    """A tagger, and the pages that it reads: those behind a link column, or those whose URL matches a pattern."""

    column: str = ""
    pattern: str = ""
    model: str = ""
    content: str = ""
    """The text of a model's file, in place of its path."""

    @property
    def key(self) -> str:
        """What a page's tags are stored under."""
        return self.column or f"pattern {self.pattern}"


class Finders(Section):
    """What to look for in an HTML page, besides its tables."""

    lists: bool = True
    embedded: bool = True
    """Records that the page holds only for its scripts."""
    fields: bool = True

    def wanted(self) -> frozenset[OptionalFinder]:
        return frozenset(name for name in get_args(OptionalFinder) if getattr(self, name))


class Settings(Section):
    name: str = ""
    start: list[str] = []
    depth: Annotated[int, Meta(ge=0)] = 2
    max_pages: Annotated[int, Meta(ge=1)] = 10_000
    delay: Annotated[float, Meta(ge=0)] | None = None
    """Seconds between requests to a host. None is polite and adaptive; 0 lifts the delay and the throttle."""
    max_age: str = ""
    """How long a detail page may go unread while its row stays the same, such as `7d`. By default all are read."""
    locale: str = ""
    """How numbers and dates are written, where the pages' own language is missing or wrong."""
    freeze: bool = False
    render: bool = False
    reef: bool = False
    """Whether coral-reef clustering finds the headers of every table."""
    scope: Scope = field(default_factory=Scope)
    links: Links = field(default_factory=Links)
    form: FormChoice = field(default_factory=FormChoice)
    request: Credentials = field(default_factory=Credentials)
    relations: dict[str, RelationChoice] = {}
    """By the name that tabletrail itself gives the relation."""
    finders: Finders = field(default_factory=Finders)
    lists: list[ListRule] = []
    taggers: list[TaggerChoice] = []

    @property
    def age_limit(self) -> timedelta | None:
        return duration(self.max_age) if self.max_age else None
