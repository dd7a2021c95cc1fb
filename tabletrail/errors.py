"""The errors that tabletrail raises on purpose. Each message names the cause and, where there is one, the fix."""

NO_MEMORY = "there is not enough memory to read the page"


class TabletrailError(Exception):
    """The work failed. The command line prints the message and exits with `exit_status`."""

    exit_status = 1


class UsageError(TabletrailError):
    """An argument, option or site file is wrong."""

    exit_status = 2


class DatabaseError(TabletrailError):
    """PostgreSQL could not be reached, or refused the work."""


class BusyError(TabletrailError):
    """Another process is working on the same site."""


class CrawlError(TabletrailError):
    """A crawl gave nothing to publish."""


class PageError(TabletrailError):
    """One page could not be fetched or read."""
