"""Scrapy's settings in the download process. Each stock component would cost time, or is replaced here."""

_HERE = "tabletrail.crawler.download"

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
