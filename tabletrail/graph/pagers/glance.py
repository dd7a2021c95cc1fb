"""Where a page's pager leads, found without reading its records."""

from collections.abc import Mapping

from tabletrail.extract.html.document import parse
from tabletrail.extract.media import format_of
from tabletrail.extract.urls import origin_of
from tabletrail.graph.links.acting import surely_acts
from tabletrail.graph.links.address import address
from tabletrail.graph.pagers.finder import find_pagers


def next_at_a_glance(body: bytes, url: str, content_type: str, headers: Mapping[str, str]) -> str:
    """Nothing unless it has just one way on, on its own host. Raises PageError if the page cannot be read."""
    kind, urls = format_of(body, url, content_type), []
    if kind == "html":
        urls = find_pagers(parse(body, url, content_type), (), backwards=False).urls
        # Another address may be another list, which only its records would show.
        urls = urls if all(address(each).stem == address(url).stem and not surely_acts(each) for each in urls) else []
    elif kind == "json":
        from tabletrail.extract.data.finder import candidates
        from tabletrail.extract.data.json_text import parse_json
        from tabletrail.graph.pagers.api import api_page

        for main in candidates(root := parse_json(body.decode()))[:1]:
            urls = api_page(root, len(main.records), main.records[-1].get("id"), url, headers).next_urls
    return urls[0] if len(urls) == 1 and origin_of(urls[0]) == origin_of(url) else ""
