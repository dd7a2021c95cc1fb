"""Downloading with Scrapy. Only `client`, `messages` and `credentials` are imported outside the download process."""
