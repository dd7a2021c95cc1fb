"""A site's pages, read in this process and held as a `Source`."""

from tabletrail.crawler.reading import read_page
from tabletrail.graph.source import Visit


class ReadPages:
    def __init__(self, settings, followed=()):
        self.settings, self.pages, self._followed = settings, {}, followed
        self._tables, self._lines = [None], [None]

    def add(self, url, body, content_type="text/html"):
        outline, tables = read_page(body.encode(), url, content_type, self.settings)
        self.pages[url] = Visit(url, snapshot=len(self._tables), outline=outline)
        self._tables.append(tables)
        self._lines.append(outline.page.lines)
        outline.page.lines = []

    def add_redirect(self, url, target):
        self.pages[url] = Visit(url, redirect=target)

    def visits(self):
        return list(self.pages.values())

    def tables(self, snapshots):
        return (self._tables[snapshot] for snapshot in snapshots)

    def lines(self, snapshots):
        return (self._lines[snapshot] for snapshot in snapshots)

    def is_finished(self):
        return True

    def followed(self):
        return self._followed
