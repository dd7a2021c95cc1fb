"""The Scrapy project in which `scrapy crawl tabletrail` runs."""

BOT_NAME = "tabletrail"
SPIDER_MODULES = ["tabletrail.scrapy.spider"]
COMMANDS_MODULE = "tabletrail.scrapy.commands"
TWISTED_REACTOR_ENABLED = False
LOG_LEVEL = "WARNING"
DOWNLOAD_HANDLERS = {"http": None, "https": None}  # A child process does the downloading.

# Both listeners would run code for any local user.
TELNETCONSOLE_ENABLED = False
REMOTE_CONTROL_ENABLED = False
