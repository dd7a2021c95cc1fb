"""A page with a list and controls, and what a crawl would do with it."""

import msgspec

from tabletrail.base.steps import finished
from tabletrail.config.settings import Settings
from tabletrail.crawler.reading import PageReader
from tabletrail.extract.html.document import parse
from tabletrail.graph.forms.controls import PageControls
from tabletrail.graph.forms.steps import find_step
from tests.support.html import listing, page

URL = "https://example.org/ships"
NAMES = "Petrel Fulmar Gannet Skua Tern".split()
PORTS = "Alby Bray Cove Deal Eske".split()


def ships(cell=None, header=""):
    """`cell` is a pattern for one more column, with the row's {n} and {name}."""
    rows = [[name, port, 100 + 7 * n] for n, (name, port) in enumerate(zip(NAMES, PORTS, strict=True))]
    if cell is None:
        return listing(["Ship", "Port", "Tonnes"], rows)
    rows = [[*row, cell.replace("{n}", str(n)).replace("{name}", row[0])] for n, row in enumerate(rows)]
    return listing(["Ship", "Port", "Tonnes", header], rows)


def posted(*inside, fields=""):
    state = '<input type="hidden" name="state" value="s1">'
    return f'<form id="f" name="f" method="post">{state}{fields}{"".join(inside)}</form>'


class Offered:
    def __init__(self, *body, selection="", **settings):
        self.html, self.key = page("Ships", *body).encode(), URL + (selection and f"#~{selection}")
        self.settings = msgspec.convert({"start": [URL], **settings}, Settings)
        reader = PageReader(self.settings)
        self.outline, self.tables = finished(reader.steps(self.html, self.key, "text/html", search=not selection))

    def keys(self, kind):
        return [each.url.removeprefix(URL).removeprefix("#~") for each in self.outline.follow if each.kind == kind]

    def sent(self, kind):
        """For each request of a kind, the fields of its POST without the state, or the address of its GET."""
        found = []
        for key in (each.url for each in self.outline.follow if each.kind == kind and "#~" in each.url):
            controls = PageControls(parse(self.html, URL, "text/html"))
            submission = find_step(controls, self.key, key, self.settings.form).submission
            fields = dict(submission.posted or ())
            assert submission.posted is None or fields.pop("state") == "s1"
            found.append(submission.href if submission.posted is None else fields)
        return found
