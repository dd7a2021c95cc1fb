"""Tables in short. A row is cells joined by "|": "#" opens a <th>, "*" bold, "@" a link and "3>" a colspan."""

from tabletrail.extract.html.document import parse
from tabletrail.extract.tables.grid import GridReader
from tabletrail.extract.tables.structure import analyse, trained

MODELS = trained.load()
SHIPS = ["Petrel|Saltby|120", "Fulmar|Ostley|96", "Gannet|Dunholt|210", "Dunlin|Fenwick|64"]
HEADER = "#Ship|#Port|#Seats"


def cell(text):
    span = ""
    if text[:1].isdigit() and text[1:2] == ">":
        span, text = f' colspan="{text[0]}"', text[2:]
    tag = "th" if text.startswith("#") else "td"
    text = text.removeprefix("#")
    if text.startswith("*"):
        text = f"<b>{text[1:]}</b>"
    if text.startswith("@"):
        text = f'<a href="/{len(text)}">{text[1:]}</a>'
    return f"<{tag}{span}>{text}</{tag}>"


def html(*rows, attributes=""):
    lines = (row if row.startswith("<t") else "<tr>" + "".join(map(cell, row.split("|"))) for row in rows)
    return f"<table {attributes}>{''.join(lines)}</table>"


def grid(markup):
    reader = GridReader(parse(markup.encode(), "", "text/html; charset=utf-8"))
    return reader.grid(reader.elements[0])


def structure(*rows, attributes="", **options):
    return analyse(grid(html(*rows, attributes=attributes)), MODELS, **options)


def labels(*rows):
    found = structure(*rows)
    assert not found.rejected
    return found.row_labels


def grids(document):
    reader = GridReader(document)
    return map(reader.grid, reader.elements)
