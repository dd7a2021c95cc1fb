import pytest

from tabletrail.graph.forms.row_links import DOUBTFUL_ROWS
from tests.support.forms import NAMES, Offered, posted, ships
from tests.support.html import listing


def postback(label, target, argument="", more=""):
    return f"""<a {more} href="javascript:__doPostBack('{target}','{argument}')">{label}</a>"""


@pytest.mark.parametrize(
    ("cell", "third"),
    [
        (postback("Select", "g", "Select${n}"), {"__EVENTTARGET": "g", "__EVENTARGUMENT": "Select$2"}),
        (postback("S-{n}", "g$ctl0{n}$x"), {"__EVENTTARGET": "g$ctl02$x", "__EVENTARGUMENT": ""}),
        ('<input type="submit" name="g$ctl0{n}$b" value="Anzeigen">', {"g$ctl02$b": "Anzeigen"}),
        ('<input type="image" name="r{n}$imgView" src="/i/1.png">', {"r2$imgView.x": "1", "r2$imgView.y": "1"}),
        ('<button name="id" value="{n}">Ver detalle</button>', {"id": "2"}),
    ],
)
def test_a_control_that_opens_a_row_is_that_rows_link(cell, third):
    offered = Offered(posted(ships(cell, "Record")))
    assert offered.sent("row")[2] == third
    [records] = offered.tables
    assert [link.row for link in records.links] == [0, 1, 2, 3, 4]
    assert all(name in link.url for name, link in zip(NAMES, records.links, strict=True))


def test_a_rows_key_does_not_depend_on_its_place():
    def keys(rows, selection):
        cells = [[n, postback(name, f"g$ctl{at}$t"), port] for at, (n, name, port) in enumerate(rows)]
        return set(Offered(posted(listing(["No", "Ship", "Port"], cells)), selection=selection).keys("row"))

    rows = [(17, "Tern", "Alby"), (23, "Skua", "Bray"), (31, "Tern", "Alby"), (44, "Save Our Souls", "Deal")]
    assert len(keys(rows, "")) == 4
    assert keys(rows, "") < keys([(9, "Auk", "Cove"), *rows], "page=2")


@pytest.mark.parametrize(
    "cell",
    [
        postback("Edit", "g", "Edit${n}"),
        postback("{name}", "g", "Delete${n}"),
        postback("{name}", "g$ctl0{n}$lnkDelete"),
        postback("Supprimer {name}", "g$ctl0{n}$x"),
        postback("Ezabatu {name}", "g$ctl0{n}$x"),
        postback("Ezabatu", "g$ctl0{n}$btnSelect"),
        postback("View", "g$ctl0{n}$x", more='onclick="return confirm(1)"'),
        postback('<i class="fa fa-trash"></i>', "g$ctl0{n}$x"),
        postback("✖", "g$ctl0{n}$x"),
        '<input type="submit" name="g$ctl0{n}$b" value="Buy">',
        '<input type="image" name="g$ctl0{n}$b" src="/i/cross.png">',
        '<input type="image" name="g$ctl0{n}$b" src="/i/view.png" alt="Löschen">',
        '<button name="approve" value="{n}">View</button>',
        '<button formaction="/ships/{n}/delete">Open</button>',
        '<button hx-delete="/ships/{n}">Details</button>',
        '<button hx-post="/cart/add?id={n}">Select</button>',
        '<button name="pick" value="{n}">Select for archiving</button>',
    ],
)
def test_no_control_that_may_change_a_row_is_pressed(cell):
    offered = Offered(posted(ships(cell)))
    assert [each for each in offered.outline.follow if "#~" in each.url] == []


def test_a_control_in_a_card_opens_it():
    cards = (
        f'<!-- card --><div class="ship"><h3>{postback(name, f"r${name}")}</h3><p>Of {name}ton</p><p>{n} t</p></div>'
        for n, name in enumerate(NAMES)
    )
    assert [sent["__EVENTTARGET"] for sent in Offered(posted(*cards)).sent("row")] == [f"r${name}" for name in NAMES]


def test_controls_in_doubt_are_reported():
    assert Offered(posted(ships(postback("Ezabatu", "g$ctl0{n}$x")))).outline.notices == [DOUBTFUL_ROWS]
    assert Offered(posted(ships(postback("Edit", "g$ctl0{n}$x")))).outline.notices == []
