"""Turn a site's linked tables and lists into a typed, joinable PostgreSQL database."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from tabletrail.base.system import require_unix

if TYPE_CHECKING:
    from tabletrail.api.crawling import crawl, crawl_async, plan
    from tabletrail.api.site import Site, open_site, query, sites
    from tabletrail.errors import TabletrailError
    from tabletrail.output.frames import Rows
    from tabletrail.runs.extract import read_tables

__version__ = "0.3.0"
__all__ = [
    "Rows",
    "Site",
    "TabletrailError",
    "crawl",
    "crawl_async",
    "open_site",
    "plan",
    "query",
    "read_tables",
    "sites",
]

_HOMES = {"Rows": "output.frames", "TabletrailError": "errors", "read_tables": "runs.extract"}
_HOMES |= dict.fromkeys(("crawl", "crawl_async", "plan"), "api.crawling")


def __getattr__(name: str) -> Any:
    """Imports on first use, which keeps the command line and the worker processes quick to start."""
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    require_unix()
    return getattr(import_module(f"{__name__}.{_HOMES.get(name, 'api.site')}"), name)


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
