"""Downloading with Scrapy. Only `client`, `messages` and `credentials` are imported outside the download process."""

PROCESS = f"{__name__}.spider"
"""The module that the download process runs."""
