"""What the download process is told, and what it answers."""

from typing import Literal

from msgspec import Struct, field

from tabletrail.config.settings import FormChoice, Login, Scope

Trouble = Literal["", "excluded", "skipped", "failed", "postponed"]
"""`excluded`: not asked for, by robots.txt or the address guard. `skipped`: in no format that can be read. `postponed`:
failed because the host asked to be left alone."""

REDIRECT_STATUSES = (301, 302, 303, 307, 308)
REDIRECT_LOOP = "redirects in a loop"


class DownloadLimits(Struct, frozen=True):
    page_bytes: int = 32 << 20
    """After decompression."""
    connect_seconds: float = 15
    silence_seconds: float = 60
    page_seconds: float = 180
    retry_seconds: tuple[float, ...] = (0.5, 2)
    """The wait before each retry."""
    longest_wait_seconds: float = 300
    """A host that asks for a longer wait is left for another run."""
    redirects: int = 10
    script_seconds: float = 45
    """How long a page may keep the browser busy, when it loads and after each action."""
    actions: int = 4_000
    """How often one page in the browser is pressed or scrolled."""
    batch_records: int = 500
    """About how many records of a list's JSON the browser draws as one page."""


class DownloadSetup(Struct):
    start: list[str]
    user_agent: str
    delay: float | None = None
    allow_private: bool = True
    headers: dict[str, dict[str, str]] = {}
    """Credentials, by the origin that may see them."""
    proxy: str = ""
    limits: DownloadLimits = field(default_factory=DownloadLimits)
    browser: str = ""
    """The program to render pages with, if they are to be."""
    scope: Scope = field(default_factory=Scope)
    form: FormChoice = field(default_factory=FormChoice)
    login: Login | None = None


class PageRequest(Struct, array_like=True, gc=False):
    url: str
    """The page's key."""
    etag: str = ""
    last_modified: str = ""
    api: bool = False
    """It is a call to an interface meant for programs, whose answer need not be a web page."""
    route: tuple[str, ...] = ()
    """For a form request, the keys of the pages that lead to its form."""
    is_start: bool = False
    """Its route begins at a start page, on which the browser may search and try drop-down lists."""
    stylesheet: bool = False
    """It is wanted as it is, whatever its media type, and never goes to the browser."""


class Reply(Struct, array_like=True, gc=False):
    """A page, a redirect, a bare status, or trouble."""

    url: str
    status: int = 0
    content_type: str = ""
    body: bytes = b""
    redirect: str = ""
    etag: str = ""
    last_modified: str = ""
    trouble: Trouble = ""
    reason: str = ""
    notice: str = ""
    retry_after: float = 0
    """The seconds that an API asks for, in an answer with a good status."""
    headers: dict[str, str] = {}
    """Those that reading the page needs: Link, X-Total-Count, and Content-Location for where a form's reply is from."""
    following: str = ""
    """For a page of a form's list, the key of the next, if it has a control for that and none that open its rows."""
