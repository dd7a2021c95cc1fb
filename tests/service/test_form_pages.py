"""Pages that only a form leads to, as the service shows them."""

from tests.crawler.download.test_chains import SHIPS, Register


def test_a_rows_page_leads_to_the_stored_copy_that_it_came_from(service, serve):
    [relation] = service.crawl("register", serve(Register().pages()).url(), depth=0)["relations"]
    number, name, _ = SHIPS[-1]
    [[row, url]] = service.sql("register", f"SELECT _id, _url FROM {relation['name']} WHERE number = {number}").json()[
        "rows"
    ]
    assert "page=3" in url
    shown = service.get(f"/sites/register/relations/{relation['name']}/{row}/source/ship")
    copy = service.get(shown.headers["Location"].partition("#")[0]) if shown.status != 200 else shown
    assert name in copy.text and SHIPS[0][1] not in copy.text
