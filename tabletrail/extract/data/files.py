"""Reads a file that is not HTML, by its format."""

from dataclasses import dataclass, field
from functools import partial
from pathlib import PurePosixPath
from typing import NamedTuple

from w3lib.encoding import html_to_unicode

from tabletrail.errors import PageError
from tabletrail.extract.data import packed
from tabletrail.extract.data.finder import find_records, texts
from tabletrail.extract.data.flatten import record_sets
from tabletrail.extract.data.json_text import parse_json
from tabletrail.extract.data.sheets import Worksheet, csv_sheet, workbook_sheets
from tabletrail.extract.data.strings import Linker, is_html, is_url
from tabletrail.extract.data.tree import Value
from tabletrail.extract.data.units_row import lift_units
from tabletrail.extract.media import Format, format_of
from tabletrail.extract.model import Link, RecordSet, add_record_sets
from tabletrail.extract.tables import text_rows
from tabletrail.extract.tables.structure.trained import Models
from tabletrail.extract.urls import absolute

_SHORTEST_FRAGMENT = 200


class DataFile(NamedTuple):
    body: bytes
    name: str
    """Its URL or its path."""
    content_type: str = ""

    def text(self) -> str:
        return html_to_unicode(self.content_type or None, self.body)[1]


@dataclass
class FoundData:
    record_sets: list[RecordSet] = field(default_factory=list)
    title: str = ""
    language: str = ""
    value: Value = None
    next_page: str = ""
    html: bytes = b""
    """The page that the file only wraps, if it does."""
    html_type: str = ""


def read_data(file: DataFile, kind: Format, url: str, models: Models) -> FoundData:
    """Links are relative to `url`. Raises PageError if the file cannot be read."""
    try:
        return _read(file, kind, partial(absolute, url), models)
    except RecursionError:
        raise PageError("its values are nested too deeply") from None


def _read(file: DataFile, kind: Format, link: Linker, models: Models, *, is_unpacked: bool = False) -> FoundData:
    files = packed.unzip(file.body) if kind == "zip" else {}
    match kind:
        case "html":
            return FoundData(html=file.body)
        case "wikitext":
            from tabletrail.extract.html import wikitext

            return FoundData(html=wikitext.page(file.text(), file.content_type), html_type="text/html; charset=utf-8")
        case "json":
            return _json(parse_json(file.text()), link)
        case "xml":
            return _xml(file.body, link)
        case "csv":
            return FoundData(_sheet(csv_sheet(file.text()), link, models))
        case "zip" if not packed.is_workbook(files):
            inner = [DataFile(body, name) for name, body in packed.data_files(files)]
        case "gzip":
            inner = [DataFile(packed.gunzip(file.body), file.name.removesuffix(".gz"))]
        case _:
            packed.check_extent(files)
            sheets = workbook_sheets(file.body, is_ods="mimetype" in files)
            return FoundData([each for sheet in sheets for each in _sheet(sheet, link, models)])
    if is_unpacked:
        raise PageError("it is an archive inside an archive")
    found = [_read(each, format_of(each.body, each.name, ""), link, models, is_unpacked=True) for each in inner]
    return found[0] if len(found) == 1 else _together(found, inner)


def _together(found: list[FoundData], files: list[DataFile]) -> FoundData:
    """The records of an archive's files, each labelled with its file's name."""
    together: list[RecordSet] = []
    for data, file in zip(found, files, strict=True):
        for each in data.record_sets:
            each.heading = PurePosixPath(file.name).stem
        add_record_sets(together, data.record_sets)
    return FoundData(together)


def _json(value: Value, link: Linker) -> FoundData:
    found = find_records(value, "json", link)
    if all(each.layout == "vertical" for each in found):
        # A "load more" request is often answered with the next cards' markup inside a JSON string.
        *others, markup = sorted(["", *texts(value)], key=len)
        is_nearly_all = len(markup) > max(_SHORTEST_FRAGMENT, 5 * sum(map(len, others)))
        if is_nearly_all and markup.lstrip().startswith("<") and is_html(markup) and "<p" not in markup[:3]:
            return FoundData(value=value, html=markup.encode(), html_type="text/html; charset=utf-8")
    return FoundData(found, value=value)


def _xml(body: bytes, link: Linker) -> FoundData:
    from tabletrail.extract.data.xml_text import Feed, parse_xml

    if not isinstance(feed := parse_xml(body), Feed):
        return FoundData(find_records(feed, "feed", link))
    found = record_sets(feed.entries, ("entries",), "feed", link)
    return FoundData(found, feed.title, feed.language, next_page=(feed.next_page and link(feed.next_page)) or "")


def _sheet(sheet: Worksheet, link: Linker, models: Models) -> list[RecordSet]:
    found = [each for each in text_rows.records(sheet.rows, sheet.spans, models) if each.rows]
    for each in found:
        lift_units(each)
        each.finder, each.selector, each.heading = "sheet", sheet.name, sheet.name
        each.links = [
            Link(r, c, url, text)
            for r, row in enumerate(each.rows)
            for c, text in enumerate(row)
            if text[:4] == "http" and is_url(text) and (url := link(text))
        ]
    return found
