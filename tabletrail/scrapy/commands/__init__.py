"""The commands of `scrapy` that this project replaces."""
