"""The formats that can be read, and how a URL, a media type or the first bytes tell which one a page is in."""

import re
from typing import Literal, NamedTuple

from tabletrail.errors import PageError

Format = Literal["html", "json", "xml", "csv", "workbook", "zip", "gzip", "wikitext"]


class _Signs(NamedTuple):
    media_types: str
    suffixes: str


_FORMATS: dict[Format, _Signs] = {
    "html": _Signs("text/html application/xhtml+xml multipart/related message/rfc822", "htm html xhtml mht mhtml"),
    "json": _Signs(
        "application/json text/json application/x-ndjson application/jsonl application/x-json",
        "json jsonl ndjson geojson",
    ),
    "xml": _Signs("application/xml text/xml", "xml rss atom rdf"),
    "csv": _Signs(
        "text/csv application/csv text/x-csv text/comma-separated-values text/tab-separated-values", "csv tsv"
    ),
    "workbook": _Signs(
        "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet application/vnd.ms-excel "
        "application/vnd.ms-excel.sheet.macroenabled.12 application/vnd.oasis.opendocument.spreadsheet",
        "xlsx xlsm xls ods",
    ),
    "zip": _Signs("application/zip application/x-zip-compressed", "zip"),
    "gzip": _Signs("application/gzip application/x-gzip", "gz"),
    "wikitext": _Signs("text/x-wiki", ""),
}
_BY_MEDIA_TYPE = {each: name for name, signs in _FORMATS.items() for each in signs.media_types.split()}
_BY_SUFFIX = {each: name for name, signs in _FORMATS.items() for each in signs.suffixes.split()}
_VAGUE_MEDIA_TYPES = frozenset(
    "text/plain application/octet-stream binary/octet-stream application/download application/force-download "
    "application/x-download".split()
)
# Source code, such as .js, is missing on purpose: /wiki/Node.js is a page.
_UNREADABLE_SUFFIXES = frozenset(
    """
    7z aac apk avi avif bin bmp bz2 cab deb dmg doc docx dwg eps epub exe flac flv gif gpx gz heic ico ics iso jar
    jpeg jpg kml kmz m4a m4v mid mkv mobi mov mp3 mp4 mpeg mpg msi odp odt ogg ogv otf parquet pdf png pps ppt pptx
    psd rar rpm rtf sqlite svg swf tar tgz tif tiff torrent ttf vcf wav webm webp whl wma wmv woff woff2 xz zst
    """.split()
)
_SIGNATURES: dict[bytes, Format] = {b"PK\3\4": "zip", b"\x1f\x8b": "gzip", b"\xd0\xcf\x11\xe0": "workbook"}
_START = rb"(?:\xef\xbb\xbf)?\s*"
_JSON_START = re.compile(_START + rb'(?:\[\s*[\[{"\]]|\{\s*["}])')
_MARKUP_START = re.compile(_START + rb"<")
_FEED_START = re.compile(_START + rb"(?:<\?[^>]*>\s*|<!--[^>]*>\s*)*<(?:rss|feed|rdf:RDF)\b")
_HTML_TAG = re.compile(rb"<(?:!doctype html|html|body|table)\b", re.IGNORECASE)

ACCEPT = "text/html,application/xhtml+xml,application/xml;q=0.9,*/*;q=0.8"


def format_by_name(url: str) -> Format | None:
    """The format that a URL's or a file's suffix promises."""
    return _BY_SUFFIX.get(_suffix(url))


def stated_format(url: str, content_type: str) -> Format | None:
    """The format that a reply's media type, or else its name, promises."""
    return _format_by_media_type(_media_type(content_type)) or format_by_name(url)


def is_unreadable_file(url: str) -> bool:
    """Whether the name alone shows that a URL is not worth a request, as with a PDF or an image."""
    path = url.partition("?")[0]
    if _suffix(path) == "gz":
        return format_by_name(path[:-3]) is None
    return _suffix(path) in _UNREADABLE_SUFFIXES


def may_be_readable(content_type: str) -> bool:
    """Whether a reply with this Content-Type is worth downloading."""
    media_type = _media_type(content_type)
    return not media_type or media_type in _VAGUE_MEDIA_TYPES or _format_by_media_type(media_type) is not None


def format_of(body: bytes, url: str, content_type: str) -> Format:
    """Servers often mislabel files, so the bytes count first. Raises PageError for a format that cannot be read."""
    if body.startswith(b"%PDF"):
        raise PageError("this is a PDF file, which tabletrail does not read")
    for signature, name in _SIGNATURES.items():
        if body.startswith(signature):
            return name
    head = body[:2048]
    stated = stated_format(url, content_type)
    if stated == "wikitext":  # It can begin like any other format.
        return stated
    if _MARKUP_START.match(head):
        is_xml = stated != "html" and (stated == "xml" or b"<?xml" in head) and not _HTML_TAG.search(head)
        return "xml" if is_xml or _FEED_START.match(head) else "html"
    if _JSON_START.match(head):
        return "json"
    if stated == "workbook":  # Windows servers give a CSV file Excel's media type.
        return "csv"
    if stated in ("zip", "gzip"):  # The name is that of a file which was unpacked on its way.
        return format_by_name(url.rpartition(".")[0]) or "html"
    return "csv" if format_by_name(url) == "csv" else stated or "html"


def _format_by_media_type(media_type: str) -> Format | None:
    """A suffix such as +json names the syntax of a more specific type (RFC 6839)."""
    if media_type.startswith("image/"):
        return None
    return _BY_MEDIA_TYPE.get(media_type) or _BY_MEDIA_TYPE.get(f"application/{media_type.rpartition('+')[2]}")


def _media_type(content_type: str) -> str:
    return content_type.partition(";")[0].strip().lower()


def _suffix(url: str) -> str:
    return url.partition("?")[0].rpartition(".")[2].lower()
