"""Scrapy components: fetching pages, and choosing the links to follow."""
