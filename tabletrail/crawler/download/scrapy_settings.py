"""Scrapy's settings. Its stock components are all off: each would cost time on every request, or is replaced here."""

from tabletrail import __version__

_HERE = "tabletrail.crawler.download"

BOT_NAME = "tabletrail"
USER_AGENT = f"tabletrail/{__version__} (table crawler)"
SPIDER_MODULES = [f"{_HERE}.spider"]
TWISTED_REACTOR_ENABLED = False
LOG_ENABLED = False

# Both listeners would run code for any local user.
TELNETCONSOLE_ENABLED = False
REMOTE_CONTROL_ENABLED = False
EXTENSIONS_BASE: dict[str, int] = {}
SPIDER_MIDDLEWARES_BASE: dict[str, int] = {}

DOWNLOAD_HANDLERS_BASE: dict[str, str] = {}
DOWNLOAD_HANDLERS = {"http": f"{_HERE}.handler.PageHandler", "https": f"{_HERE}.handler.PageHandler"}
DOWNLOADER_MIDDLEWARES_BASE: dict[str, int] = {}
DOWNLOADER_MIDDLEWARES = {f"{_HERE}.robots.RobotsMiddleware": 100, f"{_HERE}.politeness.PolitenessMiddleware": 200}

# PolitenessMiddleware sets the pace, so Scrapy's own slots must never be what holds a request back.
CONCURRENT_REQUESTS = 0
CONCURRENT_REQUESTS_PER_DOMAIN = 1000
DOWNLOAD_DELAY = 0
