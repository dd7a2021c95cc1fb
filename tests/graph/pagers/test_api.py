import json

import pytest

from tabletrail.extract.data.json_text import parse_json
from tabletrail.graph.pagers.api import api_page
from tabletrail.graph.pagers.totals import stated_total

URL = "https://example.org/api"
ROWS = [{"id": n, "name": f"Ship {n}"} for n in range(1, 11)]


def following(envelope, query="", headers=None, rows=ROWS):
    answer = rows if envelope is None else envelope | {"items": rows}
    urls = api_page(
        parse_json(json.dumps(answer)), len(rows), str(rows[-1]["id"]), URL + query, headers or {}
    ).next_urls
    return urls[0].removeprefix(URL) if urls else ""


@pytest.mark.parametrize(
    ("envelope", "query", "expected"),
    [
        ({"next": f"{URL}?page=2", "count": 30}, "", "?page=2"),
        ({"next": None, "count": 30}, "?page=3", ""),
        ({"@odata.nextLink": f"{URL}?$skiptoken=10"}, "", "?$skiptoken=10"),
        ({"_links": {"self": {"href": "/api"}, "next": {"href": "/api?p=2"}}}, "", "?p=2"),
        ({"links": [{"rel": "next", "href": "/api?offset=10"}]}, "", "?offset=10"),
        ({"meta": {"next_cursor": "a/b="}}, "?q=x", "?q=x&cursor=a%2Fb%3D"),
        ({"meta": {"next_cursor": ""}}, "?cursor=a", ""),
        ({"nextPageToken": "t2"}, "?pageToken=t1", "?pageToken=t2"),
        ({"pageInfo": {"hasNextPage": True, "endCursor": "c"}}, "", "?after=c"),
        ({"pageInfo": {"hasNextPage": False, "endCursor": "c"}}, "", ""),
        ({"offset": "itr1/rec2"}, "", "?offset=itr1%2Frec2"),
        ({"object": "list", "has_more": True}, "", "?starting_after=10"),
        ({"next_page": 2}, "", "?page=2"),
        ({"next_offset": 10}, "", "?offset=10"),
        ({"page": 1, "total_pages": 3}, "", "?page=2"),
        ({"page": 3, "total_pages": 3}, "?page=3", ""),
        ({"current_page": 1, "last_page": 2}, "", "?page=2"),
        ({"number": 0, "size": 10, "totalPages": 3, "last": False}, "", "?page=1"),
        ({"number": 1, "size": 10, "totalPages": 3, "last": False}, "?page=1", "?page=2"),
        ({"number": 2, "size": 10, "totalPages": 3, "last": True}, "?page=2", ""),
        ({"pagina": 1, "totalPaginas": 4}, "", "?pagina=2"),
        ({"total": 25, "skip": 0, "limit": 10}, "", "?skip=10"),
        ({"total": 20, "offset": 10, "limit": 10}, "?offset=10", ""),
        ({"total": 25}, "?limit=500", "?limit=500&offset=10"),
        ({"startAt": 0, "maxResults": 10, "total": 11}, "", "?startAt=10"),
        ({"exceededTransferLimit": True}, "?f=json", "?f=json&resultOffset=10"),
        ({"continue": {"from": "k", "continue": "-"}}, "?list=a", "?list=a&from=k&continue=-"),
        ({"next": "/api?offset=20", "total": 20}, "?offset=10", ""),
        ({"total": {"value": 25}, "facets": {}}, "", "?start=10"),
        ({"total": 10}, "", ""),
        ({"sivu": 1}, "", "?sivu=2"),
        (None, "?_start=0&_end=10", "?_start=10&_end=20"),
        (None, "?from=10&to=19", "?from=20&to=29"),
        (None, "?start=0&to=500", "?to=500&start=10"),
        (None, "?skip=10&page=2", "?skip=20&page=3"),
        (None, "?page=0&offset=0", "?offset=10&page=1"),
        (None, "?page=7&start=1990", "?start=1990&page=8"),
        (None, "", ""),
        (None, "?page=1", "?page=2"),
        (None, "?page=2&per_page=25", ""),
        (None, "?$limit=10", "?$limit=10&$offset=10"),
        (None, "?start=2019", ""),
    ],
)
def test_the_next_page_by_what_the_answer_says(envelope, query, expected):
    assert following(envelope, query) == expected


def test_the_next_page_by_the_reply_headers():
    link = f'<{URL}?page=1>; rel="prev", <{URL}?page=3>; rel="next"'
    assert following(None, "?page=2", {"Link": link}) == "?page=3"
    assert following(None, "?page=2", {"Link": link.partition(",")[0]}) == ""
    assert following(None, "?_limit=10", {"X-Total-Count": "25"}) == "?_limit=10&_start=10"


def test_an_answer_that_says_it_goes_on_has_more_rows_than_it_shows():
    answer = parse_json(json.dumps({"has_more": True, "items": ROWS}))
    assert api_page(answer, len(ROWS), None, URL, {}).total == 11


@pytest.mark.parametrize(("envelope", "total"), [({"page": 1, "pages": 3}, 8), ({"title": "A book", "pages": 320}, 0)])
def test_so_has_the_first_of_several_pages(envelope, total):
    assert api_page(parse_json(json.dumps(envelope | {"items": ROWS[:7]})), 7, None, URL, {}).total == total


@pytest.mark.parametrize(
    ("text", "total"),
    [
        ("Showing 1 to 20 of 2,240 entries", 2240),
        ("Treffer 1–20 von 1.305", 1305),
        ("Showing 21 to 40 of 2,240 entries", 0),
        ("Page 1 - 5 of 12", 0),
        ("Showing first 20 of 731", 731),
        ("2,240 records found.", 2240),
        ("Ihre Suche ergab 731 Treffer.", 731),
        ("731件中 1～20件を表示", 731),
        ("50 results per page", 0),
        ("Founded in 1850, we hold 300 records of 12 ports", 0),
    ],
)
def test_stated_totals(text, total):
    assert stated_total(text, 20) == total
