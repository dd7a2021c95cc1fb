"""A list's pages are read one by one, and make one relation with a fitting name."""

import pytest

from tests.extract.lists.support import PORTS, SHIPS
from tests.support.html import link, listing, page


def card(n, extra=""):
    owner = link(f"/owner/{n % 2}", f"Firm {n % 2}")
    return (
        f'<div class="card"><h3>{link(f"/ship/{n}", SHIPS[n])}</h3><p>{owner}</p>{extra}<i>{n + 1} May 2024</i></div>'
    )


def test_a_place_in_the_cards_is_one_column_whatever_each_page_would_call_it(build):
    def extra(n, has_flag, has_port):
        return ("<div><b>In dock</b></div>" if has_flag else "") + (f"<h4><u>{PORTS[n]}</u></h4>" if has_port else "")

    def cards(numbers, flagged, with_port):
        return "".join(card(n, extra(n, n in flagged, n in with_port).replace("h4", "section")) for n in numbers)

    first = page("Ships", cards(range(4), [0, 1], range(4)), '<a rel="next" href="/?page=2">Next</a>')
    site = build({"/": first, "/?page=2": page("Ships", cards(range(4, 7), range(7), [4, 5]))})
    assert site.column("ships", "details") == [*PORTS[:6], None]
    assert site.column("ships", "second_details") == ["In dock"] * 2 + [None] * 2 + ["In dock"] * 3


def test_cards_that_an_owners_page_shows_again_are_stored_once(build):
    def owner(k):
        cards = "".join(card(n, "<em>Ours</em>") for n in range(k, 7, 2))
        return page(f"Firm {k}", f"<p>Founded: 19{k}0</p><div>{cards}</div>")

    index = page("Ships", f"<div>{''.join(map(card, range(7)))}</div>")
    site = build({"/": index, "/owner/0": owner(0), "/owner/1": owner(1)})
    assert {name: len(rows) for name, rows in site.items()} == {"ships": 7, "owners": 2}
    assert site.column("ships", "owner")[:2] == ["Firm 0", "Firm 1"]


def test_cards_with_no_link_of_their_own_are_stored_once_too(build):
    def cards(numbers):
        return "<div>" + "".join(card(n).replace(f'href="/ship/{n}"', "") for n in numbers) + "</div>"

    owners = {f"/owner/{k}": page(f"Firm {k}", f"<p>Founded: 19{k}0</p>", cards(range(k, 7, 2))) for k in (0, 1)}
    site = build({"/": page("Ships", cards(range(7))), **owners})
    assert {name: len(rows) for name, rows in site.items()} == {"ships": 7, "owners": 2}


def test_a_nameless_column_takes_the_label_that_the_rows_own_pages_give_it(build):
    pages = {f"/ship/{n}": page(SHIPS[n], f"<p>Home port: {PORTS[n]}</p>") for n in range(7)}
    site = build({"/": page("Ships", *(card(n, f"<div>{PORTS[n]}</div>") for n in range(7))), **pages})
    assert site.column("ships", "home_port") == PORTS


@pytest.mark.parametrize("heading", ["But that's not all!", "What we sail", "Your ships", "7 ships found"])
def test_a_heading_that_speaks_to_the_reader_is_no_name(build, heading):
    assert list(build({"/": page("", f"<h2>{heading}</h2>", *map(card, range(7)))})) == ["ships"]


def test_a_style_sheets_prefix_is_no_name(build):
    rows = "".join(f'<div class="acme-row"><h3>{SHIPS[n]}</h3><p>Port: {PORTS[n]}</p></div>' for n in range(7))
    assert list(build({"/": page("Fleet", f'<div class="acme-page"><div>{rows}</div></div>')})) == ["fleet"]


def test_a_relation_is_not_named_in_the_singular_beside_its_plural(build):
    rows = [[n + 1, link(f"/team/{n % 3}", f"Crew {n % 3}")] for n in range(6)]
    pages = {f"/team/{n}": page(f"Crew {n}", f"<p>Founded: 19{n}0</p>") for n in range(3)}
    assert list(build({"/": page("Teams", listing(["Heat", "Team"], rows)), **pages})) == ["teams", "crews"]


def test_a_script_names_the_pages_that_it_shows(build):
    rows = [[link(f"/viewharbour.php?h={n}", PORTS[n]), 10 + n] for n in range(4)]
    assert list(build({"/": page("", listing(["Name", "Berths"], rows))})) == ["harbours"]


def test_bars_that_are_drawn_as_pictures_keep_their_colours_apart(build):
    def bars(red, green):
        counts = {"red": red, "green": green}
        return "".join(f'<img src="{colour}bar.gif" alt="{n}">' for colour, n in counts.items() if n)

    rows = [[SHIPS[n], bars(*counts)] for n, counts in enumerate([(4, 318), (0, 52), (17, 0), (2, 2), (1, 9)])]
    site = build({"/": page("Ships", listing(["Ship", "Missed"], rows))})
    assert site.column("ships", "missed")[:3] == ["red: 4\ngreen: 318", "green: 52", "red: 17"]
    assert site.column("ships", "missed_red") == ["4", None, "17", "2", "1"]
