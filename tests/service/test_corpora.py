"""The pages of a corpus, as a browser asks for them."""

import html
import re
from urllib.parse import urlencode

import pytest

from tests.corpus.support import page, table
from tests.service.support import BEARER

LOADS = table(["Cargo", "Mass"], *([f"Crate {n}", f"{n} kg"] for n in range(1, 251))).replace(
    "</table>", "<tfoot><tr><td>Total<td>31375 kg<tr><td colspan=2>Figures are provisional.</table>"
)


def submit(service, path, **fields):
    return service.send("POST", path, urlencode(fields), BEARER | {"Content-Type": "application/x-www-form-urlencoded"})


def follow(service, reply, text):
    address = re.search(rf'href="([^"]+)"[^>]*>{text}', reply.text)[1]
    return service.send("GET", html.unescape(address).partition("#")[0])


@pytest.fixture(scope="module")
def loaded(service, archives):
    """The page of the job, once it has ended."""
    (archives / "Ünë.html").write_text(page("Loads", LOADS), encoding="utf-8")
    (archives / "few.html").write_text(page("Few", table(["Item", "Deck"], ["Crate 1", "A"], ["Crate 2", "B"])))
    (archives / "cut.warc").write_text("WARC/1.0\r\nWARC-Type: resp")
    job = submit(service, "/archives", name="cargo", paths="Ünë.html\r\nfew.html\r\ncut.warc").headers["Location"]
    service.reaches({"id": job.rpartition("/")[2]}, "done")
    return service.send("GET", job)


def test_a_load_that_stopped_says_so_and_can_be_updated(service, loaded):
    assert 'class="state incomplete"' in loaded.text
    stats = service.get("/sites/cargo/stats")
    assert re.search(r"These figures are incomplete\. \S+cut\.warc ends too soon", stats.text)
    assert "few.html\n" in follow(service, stats, "Update").text
    assert "at least one file" in submit(service, "/archives", name="cargo", paths=" ").text


def test_a_result_opens_its_table_at_the_matching_cell(service, loaded):
    results = service.get("/sites/cargo/tables", words='"crate 230"')
    assert "<mark>Crate 230</mark>" in results.text
    opened = follow(service, results, "Loads")
    for text in ('id="match"><mark>Crate 230<', "201 to 250 of", ">230 kg<", "31375 kg", "provisional", "/Ünë.html"):
        assert text in opened.text
    assert ">Crate 200<" in follow(service, opened, "Previous").text
    assert follow(service, opened, "CSV").text.splitlines()[-1] == "Crate 250,250"


def test_tables_that_join_lead_to_the_console(service, loaded):
    [few] = service.get("/api/sites/cargo/tables", words="deck").json()["hits"]
    [match] = service.get("/api/sites/cargo/joins", table=few["id"], column="item").json()
    assert len(service.sql("cargo", match["sql"]).json()["rows"]) == 2
    assert "<option>deck</option>" in service.get("/sites/cargo/joins", table=few["id"]).text
    found = service.get("/sites/cargo/joins", table=few["id"], column="item")
    assert match["table"] in follow(service, found, "Open the JOIN").text


def test_an_empty_dataset_shows_its_filters_and_can_be_downloaded(service, loaded):
    filters = {"min_rows": 999, "drop_link_columns": True, "min_script_share": {"Han": 0.7}}
    service.result(service.post("/api/sites/cargo/datasets", name="none", filters=filters))
    shown = service.get("/sites/cargo/stats", dataset="none").text
    assert all(text in shown for text in ("<dd>999</dd>", "<dd>Han 70%</dd>", "Yes, remove none"))
    assert service.get("/api/sites/cargo/export-tables", format="csv", dataset="none").status == 200


def test_a_form_with_a_mistake_makes_no_job_and_keeps_what_was_typed(service, loaded):
    def send(path, **fields):
        headers = BEARER | {"Content-Type": "application/x-www-form-urlencoded"}
        return service.send("POST", path, urlencode(fields), headers)

    before = len(service.get("/api/jobs").json())
    reply = send("/sites/cargo/datasets", name="kept", script="Elvish", min_rows=7)
    assert (reply.status, 'value="7"' in reply.text, "Elvish" in reply.text) == (400, True, True)
    reply = send("/wiki", name="kept", api_url="http://127.0.0.1/api.php", contact=" ")
    assert (reply.status, 'value="kept"' in reply.text, "--contact" in reply.text) == (400, True, False)
    assert len(service.get("/api/jobs").json()) == before
