"""Which of a page's links a crawl follows. Pure: a parsed page and the settings in, links out."""
