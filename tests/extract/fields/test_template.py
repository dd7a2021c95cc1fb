import pytest

from tabletrail.extract.fields.template import FieldTemplate
from tests.support.html import page
from tests.support.reading import read

NAMES = ["Tern", "Skua", "Petrel", "Fulmar", "Gannet", "Puffin"]
PORTS = ["Saltby", "Ostley", "Fenwick", "Marram", "Holme", "Wick"]
CHROME = "<nav><a href=/>Home</a></nav><footer>Contact: office {n}</footer><div class=related><b>Port:</b> P{n}</div>"


def fields(body):
    """The fields of each of six pages. `body` is a template, or makes a page's markup from its number."""
    make = body if callable(body) else lambda n: body
    pages = [read(page(name, (make(n) + CHROME).format(n=n, port=PORTS[n], name=name))) for n, name in enumerate(NAMES)]
    template = FieldTemplate(pages)
    return [template.read(each.lines) for each in pages]


@pytest.mark.parametrize(
    "body",
    [
        "<p><b>Port:</b> {port}</p><p><b>Crew</b>: 1{n}</p>",
        "<p>Port: {port}<br>Crew: 1{n}</p>",
        "<p>Port: {port} | Crew: 1{n}</p>",
        "<p><strong>Port:</strong> <a href=/p>{port}</a> <strong>Crew:</strong> 1{n}</p>",
        "<h3>Port</h3><p>{port}</p><h3>Crew</h3><p>1{n}</p>",
        "<div><span>Port</span><span>{port}</span></div><div><span>Crew</span><span>1{n}</span></div>",
        "<p>Port: {port}</p><h2>Figures</h2><div><div><div>1{n}</div><div>Crew</div></div></div>",
        "<ul><li><b>Port</b> {port}<li><b>Crew</b> 1{n}</ul>",
        "<p>Port: {port} <a href=/p>See more</a> »</p><div><div>1{n}</div><div>Crew</div></div>",
    ],
)
def test_labelled_values(body):
    assert fields(body)[2] == {"Port": "Fenwick", "Crew": "12"}


def test_an_optional_field_moves_no_other():
    found = fields(lambda n: ("<p>Sunk: 190{n}</p>" if n % 2 else "") + "<p>Port: {port}</p>")
    assert found[:2] == [{"Port": "Saltby"}, {"Sunk": "1901", "Port": "Ostley"}]


def test_a_value_that_most_pages_share_is_no_label():
    found = fields(lambda n: f"<div><h4>State</h4><p>{'Afloat' if n else 'Sunk'}</p></div><p>Port: {{port}}</p>")
    assert [each["State"] for each in found[:2]] == ["Sunk", "Afloat"]


def test_several_values_under_a_label_in_the_plural():
    found = fields(
        lambda n: "<h4>Ports:</h4><ul><li>{port}<li>Leith</ul>" if n else "<h4>Port:</h4><ul><li>{port}</ul>"
    )
    assert found[:2] == [{"Ports": "Saltby"}, {"Ports": "Ostley; Leith"}]


def test_fields_with_one_label_take_their_sections_names():
    body = "<h2>Owner</h2><div><p>Name: {name} Ltd</p></div><h2>Agent</h2><div><p>Name: {port} Ltd</p></div>"
    assert fields(body)[0] == {"Owner / Name": "Tern Ltd", "Agent / Name": "Saltby Ltd"}


def test_the_labels_of_a_list_s_entries_are_no_fields():
    found = fields(
        lambda n: "<p>Port: {port}</p>" + "".join(f"<div><b>Refit:</b> 19{n}{k}</div>" for k in range(n + 1))
    )
    assert found[0] == {"Port": "Saltby"}


def test_unlabelled_values_are_named_by_markup_or_kind():
    body = (
        "<p class='ship-category'>{port} class</p><div>$1{n}.50</div><p>Launched on {n}1 May 1901</p><i>by {port}</i>"
    )
    assert fields(body)[1] == {
        "ship category": "Ostley class",
        "price": "$11.50",
        "Launched": "11 May 1901",
        "author": "Ostley",
    }


def test_values_between_dashes_are_fields_by_their_place():
    assert fields("<p>Schooner - 1{n} metres - 2{n} berths</p>")[1] == {"metres": "11 metres", "berths": "21 berths"}


def test_what_is_offered_besides_the_subject_is_no_field():
    body = "<p class=price>$1{n}.00</p><h2>You may also like</h2><div><span class=price>$3{n}.00</span></div>"
    assert fields(body)[1] == {"price": "$11.00"}


def test_prose_is_one_column_and_the_template_s_own_sentences_are_none():
    story = "<p>{port} built her for the herring trade, and she worked the northern banks for {n} summers in a row.</p>"
    standard = "<p class=offer>Ask our office today for a free brochure about {name}</p>"
    [first, *_] = fields(f"<div>{story}<h2>{{name}} at war</h2>{story}</div><div>{standard}</div>")
    assert list(first) == ["description"]
    assert [line[:11] for line in first["description"].split("\n")] == ["Saltby buil", "Tern at war", "Saltby buil"]


def test_a_link_with_a_fixed_text_gives_its_address():
    assert fields("<p>Owner:<br><a href=http://{port}.test/>Website</a></p>")[0] == {"Owner": "http://saltby.test/"}


def test_extract_shows_the_labelled_values_of_one_page(cli, tmp_path):
    (file := tmp_path / "ship.html").write_text(
        page("Tern", "<p><b>Crew:</b> 12</p><dl><dt>Port<dd>Saltby</dl><p>Fine")
    )
    assert cli("extract", file, "--json").json()["facts"] == {"port": "Saltby", "crew": 12}
    assert "facts" not in cli("extract", file, "--json", "--tables-only").json()
