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
    """Hosts that belong to the site, besides those of the start URLs."""
    allow: list[str] = []
    """If given, only URLs that match one of these patterns are followed."""
    deny: list[str] = []
    """URLs that match one of these patterns are not followed."""
    ignore_parameters: list[str] = []
    """The names of query parameters that carry no meaning. They are taken out of links."""


class LinkChoice(Section):
    """Picks links by the header above them, by a pattern in their URL, or by a selector."""

    columns: list[str] = []
    """The headers above the links."""
    patterns: list[str] = []
    """Regular expressions, searched for in each link's whole URL."""
    css: list[str] = []
    """CSS selectors, as parsel reads them."""
    xpath: list[str] = []
    """XPath selectors."""


class Links(Section):
    only: LinkChoice = field(default_factory=LinkChoice)
    """If given, the only links to follow, apart from pagers and `follow`."""
    follow: LinkChoice = field(default_factory=LinkChoice)
    """Links to follow as well."""
    skip: LinkChoice = field(default_factory=LinkChoice)
    """Links never to follow."""
    pager: LinkChoice = field(default_factory=LinkChoice)
    """Links that continue a list."""


class FormChoice(Section):
    """How to fill in the search form on a start page."""

    values: dict[str, list[str]] = {}
    """By each field's name or label. A field with several values is sent once with each."""
    button: str = ""
    """The name or label of the button to press, if the form has several and none says "search"."""


class Login(Section):
    """A login form to send first."""

    url: str
    """The page that shows the login form."""
    values: dict[str, str]
    """By each field's name or label."""


class Credentials(Section):
    """Credentials, which go only to the site, and are never stored or logged."""

    headers: dict[str, str] = {}
    """Sent with each request to the site."""
    cookies: dict[str, str] = {}
    """Sent with each request to the site."""
    username: str = ""
    """For HTTP basic authentication."""
    password: str = ""
    """For HTTP basic authentication."""
    proxy: str = ""
    """A proxy's URL."""
    login: Login | None = None


class ColumnChoice(Section):
    name: str = ""
    """A new name."""
    keep: bool = True
    """False leaves the column out, and drops it if it is published. Its cells stay in the stored pages."""
    type: SqlType | None = None
    """The type to give it. Cells that do not fit keep their text in a `_text` column."""
    locale: str = ""
    """A locale for this column alone."""


class RelationChoice(Section):
    """NAME is the one that tabletrail itself gives a relation or column, even after you have renamed it."""

    name: str = ""
    """A new name. Foreign keys and views follow it, so that `ship_id` becomes `vessel_id`."""
    keep: bool | None = None
    """False leaves the relation out. True makes a relation of a rare shape in `_other_rows`."""
    key: list[str] = []
    """The columns that identify a row from one crawl to the next. Rows that share them are told apart by order."""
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
    """Fields of the JSON column `more` that get typed columns of their own."""


class TaggerChoice(Section, kw_only=True):
    """A tagger, and the pages that it reads: those behind a link column, or those whose URL matches a pattern."""

    column: str = ""
    """The link column, by its header or its SQL name."""
    pattern: str = ""
    """A regular expression, searched for in each page's URL."""
    model: str = ""
    """The tagger's file. A relative path starts from the site file's folder."""
    content: str = ""
    """In place of `model`, the text of a tagger's file, as the web page stores it."""

    @property
    def key(self) -> str:
        """What a page's tags are stored under."""
        return self.column or f"pattern {self.pattern}"


class Finders(Section):
    """What to look for in an HTML page, besides its tables."""

    lists: bool = True
    """Records in cards, list items and other markup."""
    embedded: bool = True
    """Records that the page holds only for its scripts."""
    facts: bool = True
    """The values that a detail page declares, in definition lists, JSON-LD, Microdata or RDFa."""
    fields: bool = True
    """The other values of detail pages, which are found by comparing them."""

    def wanted(self) -> frozenset[OptionalFinder]:
        return frozenset(name for name in get_args(OptionalFinder) if getattr(self, name))


class Settings(Section):
    name: str = ""
    """The name of the site, and of its PostgreSQL schema. By default it is made from the URL."""
    start: list[str] = []
    """The URLs to start from."""
    depth: Annotated[int, Meta(ge=0)] = 2
    """How many links to follow from a start page. Pagers do not count."""
    max_pages: Annotated[int, Meta(ge=1)] = 10_000
    """The most pages to fetch in one run."""
    delay: Annotated[float, Meta(ge=0)] | None = None
    """Seconds between requests to a host. By default it is polite and adaptive. 0 lifts that, but not robots.txt."""
    max_age: str = ""
    """How long a detail page may go unread while its row stays the same, such as `7d`. By default all are read."""
    locale: str = ""
    """How numbers and dates are written, such as `en-GB`, where the pages' own language is missing or wrong."""
    freeze: bool = False
    """Whether to keep the published relations, columns and types as they are."""
    render: bool = False
    """Whether to load pages in a browser."""
    reef: bool = False
    """Whether coral-reef clustering finds the headers of every table."""
    scope: Scope = field(default_factory=Scope)
    links: Links = field(default_factory=Links)
    form: FormChoice = field(default_factory=FormChoice)
    request: Credentials = field(default_factory=Credentials)
    relations: dict[str, RelationChoice] = {}
    finders: Finders = field(default_factory=Finders)
    lists: list[ListRule] = []
    taggers: list[TaggerChoice] = []

    @property
    def age_limit(self) -> timedelta | None:
        return duration(self.max_age) if self.max_age else None
