"""The rules that make relations of pages, each on a site of the smallest size that shows it."""

from tabletrail.config.settings import LinkChoice, Links
from tests.support.html import details, link, listing, page

NAMES = "Petrel Fulmar Gannet Skua Tern Puffin Auk Shag Eider Diver Grebe Heron".split()


def ships(count=4, href="/ship/{}"):
    return listing(["Ship", "Tonnage"], [[link(href.format(n), NAMES[n]), 100 + n * n] for n in range(count)])


def voyages(n, caption="Voyages"):
    return listing(["Port", "Cargo"], [["Alby", 10 + n], ["Bray", 20 + n]], caption)


def test_an_index_of_links_is_a_relation_with_the_heading_above(build):
    sections = [
        f"<h2>{sea}</h2><ul>" + "".join(f"<li>{link(f'/ship/{n}', NAMES[n])}" for n in numbers) + "</ul>"
        for sea, numbers in (("North Sea", range(3)), ("Irish Sea", range(3, 6)))
    ]
    site = build({"/": page("Ships", *sections), **{f"/ship/{n}": page(NAMES[n], voyages(n)) for n in range(6)}})
    assert set(site) == {"ships", "voyages"}
    assert site.column("ships", "section") == ["North Sea"] * 3 + ["Irish Sea"] * 3
    assert site.column("ships", "url")[4] == "http://site.test/ship/4"
    assert site.joined("voyages", "ship_id", "title")[2:4] == ["Fulmar", "Fulmar"]


def test_start_pages_of_one_kind_get_rows_with_their_titles(build):
    pages = {f"/ship/{n}": page(NAMES[n], voyages(n)) for n in range(3)}
    site = build(pages, start=list(pages))
    assert site.joined("voyages", "ship_id", "title") == [name for name in NAMES[:3] for _ in range(2)]


def test_two_columns_that_link_to_one_kind_of_page_share_a_relation(build):
    games = [(0, 1), (1, 2), (2, 3), (3, 0), (0, 2), (1, 3)]
    rows = [[f"2024-05-0{n + 1}", *(link(f"/team/{t}", NAMES[t]) for t in game), n] for n, game in enumerate(games)]
    teams = {f"/team/{n}": page(NAMES[n], details({"Ground": f"{NAMES[n]} Park", "Seats": 900 + n})) for n in range(4)}
    site = build({"/": page("Matches", listing(["Date", "Home", "Away", "Goals"], rows)), **teams})
    assert site.keys_of("matches") == {"home_id": "teams", "away_id": "teams"}
    assert site.joined("matches", "home_id", "seats") == [str(900 + home) for home, _ in games]
    assert site.joined("matches", "away_id", "seats") == [str(900 + away) for _, away in games]


def test_equal_rows_under_two_parents_stay_two_rows(build):
    pages = {f"/ship/{n}": page(NAMES[n], voyages(n // 2)) for n in range(4)}
    site = build({"/": page("Ships", ships()), **pages})
    assert site.joined("voyages", "ship_id", "ship") == [name for name in NAMES[:4] for _ in range(2)]


def labelled_by(build, markup):
    days = ("Weekdays", "Saturday", "Sunday")
    tables = [
        markup.format(day, listing(["Stop", "Leaves"], [["Alby", f"0{7 + n}:15"], ["Bray", f"0{7 + n}:40"]]))
        for n, day in enumerate(days)
    ]
    site = build({"/": page("Departures", *tables)})
    [relation] = site
    [label] = set(site.names(relation)) - {"stop", "leaves"}
    return site.column(relation, label)[::2] == list(days)


def test_a_heading_a_bold_line_or_a_summary_above_like_tables_is_a_column(build):
    assert labelled_by(build, "<h3>{}</h3>{}")
    assert labelled_by(build, "<p><b>{}</b></p>{}")
    assert labelled_by(build, "<details><summary>{}</summary>{}</details>")


def test_a_tab_above_like_tables_is_a_column(build):
    tabs = "".join(f"<li>{link(f'#d{n}', day)}" for n, day in enumerate(("Weekdays", "Sunday")))
    panes = [f'<div class="tab-pane" id="d{n}">{voyages(n, "")}</div>' for n in range(2)]
    site = build({"/": page("Sailings", f'<ul class="nav nav-tabs">{tabs}</ul>', *panes)})
    [label] = set(site.names("sailings")) - {"port", "cargo"}
    assert site.column("sailings", label) == ["Weekdays", "Weekdays", "Sunday", "Sunday"]


def test_a_breakdown_with_the_same_figures_is_another_relation(build):
    def report(title, rows):
        return page(title, listing(["Element", "Missed", "Lines"], rows))

    pages = {"/": report("Packages", [[link(f"/{p}/", f"org.{p}"), 3, 30] for p in "abc"])}
    for n, p in enumerate("abc"):
        pages[f"/{p}/"] = report(f"org.{p}", [[f"{NAMES[2 * n + k]}Reader", 1 + k, 10 + 10 * k] for k in (0, 1)])
    site = build(pages)
    assert [sum(map(int, site.column(relation, "lines"))) for relation in site] == [90, 90]


def test_a_table_inside_a_card_is_its_child(build):
    cards = [f'<div class="ship"><h2>{NAMES[n]}</h2><p class="flag">Flag {n}</p>{voyages(n)}</div>' for n in range(4)]
    site = build({"/": page("Ships", *cards)})
    assert site.joined("voyages", "ship_id", "title") == [name for name in NAMES[:4] for _ in range(2)]


def test_menus_related_boxes_and_footers_give_nothing(build):
    menu = "<nav><ul>" + "".join(f"<li>{link(f'/{word}', word)}" for word in ("news", "jobs", "help")) + "</ul></nav>"
    footer = "<footer><ul>" + "".join(f"<li>{port} office: 555 0101" for port in ("Alby", "Bray", "Cove")) + "</footer>"

    def ship(n):
        others = "".join(f"<li>{link(f'/ship/{k % 6}', NAMES[k % 6])}" for k in range(n + 1, n + 4))
        return page(NAMES[n], menu, voyages(n), f"<aside><h3>Related ships</h3><ul>{others}</ul></aside>", footer)

    site = build({"/": page("Ships", menu, ships(6), footer), **{f"/ship/{n}": ship(n) for n in range(6)}})
    assert {name: site.names(name) for name in site} == {
        "ships": ["ship", "url", "tonnage"],
        "voyages": ["ship_id", "port", "cargo"],
    }


def test_a_name_does_not_grow_with_each_generation(build):
    pages = {"/": page("Leagues", listing(["League", "Clubs"], [[link(f"/league/{n}", f"L{n}"), 2] for n in range(3)]))}
    for n in range(3):
        clubs = [[link(f"/club/{k}", NAMES[k]), 30 + k] for k in (2 * n, 2 * n + 1)]
        pages[f"/league/{n}"] = page(f"L{n}", listing(["Club", "Points"], clubs))
    for k in range(6):
        pages[f"/club/{k}"] = page(NAMES[k], listing(["Player", "Age"], [[f"Ann {k}", 20], [f"Bo {k}", 21 + k]]))
    assert list(build(pages)) == ["leagues", "clubs", "club_players"]


def test_a_table_that_every_page_repeats_is_kept_once(build):
    key = listing(["Code", "Meaning"], [["A", "Arrived"], ["D", "Departed"], ["W", "Waiting"]], "Codes")
    site = build({"/": page("Ships", ships(6)), **{f"/ship/{n}": page(NAMES[n], voyages(n), key) for n in range(6)}})
    assert site.column("codes", "code") == ["A", "D", "W"]


def test_a_list_of_downloads_stays_apart_from_a_richer_list_with_the_same_markup(build):
    def bullets(items):
        return '<div id="content"><ul>' + "".join(f"<li>{item}</li>" for item in items) + "</ul></div>"

    downloads = [link(f"/{name}.json", name) for name in "crews quays tides cargoes owners yards".split()]
    fleet = [
        f'{link(f"/ship/{n}", NAMES[n])} <span class="crew">{n + 2} hands</span> <em>Quay {n}</em>' for n in range(6)
    ]
    pages = {
        "/": page("Data", f"<p>{link('/fleet', 'Fleet')}</p>", bullets(downloads)),
        "/fleet": page("Fleet", bullets(fleet)),
        **{f"/ship/{n}": page(NAMES[n], voyages(n)) for n in range(6)},
    }
    site = build(pages, links=Links(follow=LinkChoice(patterns=["/fleet"])))
    titles = [site.column(name, "title") for name in site if "title" in site.names(name)]
    assert NAMES[:6] in titles


def test_counts_that_link_to_filtered_views_give_nothing(build):
    def ship(n):
        views = "".join(
            f"<li>{link(f'/{kind}?ship={n}', f'{3 * n + at} rows')} from {kind} of ships</li>"
            for at, kind in enumerate(("repairs", "sales"))
        )
        return page(NAMES[n], voyages(n), f"<h2>Links from other tables</h2><ul>{views}</ul>")

    site = build({"/": page("Ships", ships(6)), **{f"/ship/{n}": ship(n) for n in range(6)}})
    assert list(site) == ["ships", "voyages"]


def test_a_page_that_states_no_language_has_plurals_only_if_its_words_are_english(build):
    def names(*headers):
        return list(build({"/": listing(headers, [[name, 100 + n * n] for n, name in enumerate(NAMES)])}))

    assert names("Statek", "Ładowność") == ["statek"]
    assert names("Ship", "Price") == ["ships"]


def test_the_made_up_headers_of_a_list_do_not_make_its_name_english(build):
    cards = (f'<div class="wynik"><h3>{name}</h3><p>£{n}0</p></div>' for n, name in enumerate(NAMES, 1))
    assert list(build({"/": "".join(cards)})) == ["wynik"]
