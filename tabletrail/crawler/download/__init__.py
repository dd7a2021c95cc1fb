"""Downloading with Scrapy, in a process of its own. Its parent uses only `client`, `messages` and `credentials`."""

PROCESS = "tabletrail.crawler.download_process"
"""The module that the download process runs."""
