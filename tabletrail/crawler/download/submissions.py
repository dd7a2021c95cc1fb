"""From a response to its forms, and from a form back to a request."""

from urllib.parse import urljoin

from scrapy import Request
from scrapy.http import Response

from tabletrail.crawler.download.responses import header
from tabletrail.crawler.download.spider import as_spelled
from tabletrail.extract.html.document import Document, parse
from tabletrail.extract.urls import absolute, origin_of
from tabletrail.graph.forms.fields import Submission, attribute, encoded


def parse_response(response: Response) -> Document:
    return parse(response.body, absolute("", response.url) or response.url, header(response, "Content-Type"))


def form_request(page: Document, address: str, submission: Submission) -> Request:
    """`address` is the page's URL as the site spelled it, which may carry its session."""
    base = page.tree.css_first("base[href]")
    start = urljoin(address, attribute(base, "href")) if base and submission.href else address
    url = as_spelled(start, submission.href)
    # Checks against forged requests look at both Referer and Origin.
    headers = {"Referer": address, **dict(submission.headers)}
    if submission.posted is None:
        return Request(url, headers=headers, meta={"verbatim_url": True})
    headers |= {"Origin": origin_of(page.url), "Content-Type": "application/x-www-form-urlencoded"}
    body = encoded(page, submission.posted)
    return Request(url, method="POST", headers=headers, body=body, meta={"verbatim_url": True})
