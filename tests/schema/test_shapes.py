import json

from tabletrail.config.settings import RelationChoice
from tabletrail.extract.lists.rules import ListRule
from tests.support.html import details, link, listing, page

NAMES = "Petrel Fulmar Gannet Skua Tern Puffin Auk Shag Eider Diver Grebe Heron".split()


def ships(first, last, *more):
    rows = [[link(f"/ship/{n}", NAMES[n]), 100 + n * n] for n in range(first, last)]
    return page("Ships", listing(["Ship", "Tonnage"], rows), *more)


def test_columns_match_by_header_and_optional_ones_are_null(build):
    pages = {
        "/": ships(0, 2),
        "/ship/0": page("Petrel", listing(["Port", "Cargo", "Fee"], [["Alby", 1, 2], ["Bray", 3, 4]], "Voyages")),
        "/ship/1": page("Fulmar", listing(["Cargo", "Port"], [[5, "Cove"], [6, "Dale"]], "Voyages")),
    }
    site = build(pages)
    assert [[row[name] for name in ("port", "cargo", "fee")] for row in site["voyages"]] == [
        ["Alby", "1", "2"],
        ["Bray", "3", "4"],
        ["Cove", "5", None],
        ["Dale", "6", None],
    ]


def test_a_differing_heading_becomes_a_column(build):
    tables = [
        f"<h2>{sea}</h2>" + listing(["Ship", "Crew"], [[f"{sea} A", 3], [f"{sea} B", 4]]) for sea in ("North", "Irish")
    ]
    site = build({"/": page("Ships", *tables)})
    assert site.column("ships", "heading") == ["North", "North", "Irish", "Irish"]


def test_equal_headers_behind_unrelated_links_stay_apart(build):
    rows = [[NAMES[n], link(f"/flag/{n % 2}", "f"), link(f"/class/{n % 2}", "c")] for n in range(4)]
    pages = {
        f"/{kind}/{n}": page(kind, details({"Id": n, "Label": f"{kind} {n}x"}))
        for kind in ("flag", "class")
        for n in (0, 1)
    }
    site = build({"/": page("Ships", listing(["Ship", "Flag", "Class"], rows)), **pages})
    assert site.column("flags", "label") == ["flag 0x", "flag 1x"]
    assert site.column("classes", "label") == ["class 0x", "class 1x"]


def test_pagination_is_one_relation_in_order_without_its_aliases_or_overlaps(build):
    pager = "".join(link(f"/?page={n}", n) + " " for n in (1, 2, 3))
    pages = {
        "/": ships(0, 3, pager),
        "/?page=1": ships(0, 3, pager),
        "/?page=2": ships(2, 6, pager),
        "/?page=3": ships(6, 8, pager),
    }
    assert build(pages, depth=0).column("ships", "ship") == NAMES[:8]


def test_equal_rows_without_a_link_of_their_own_are_separate_facts(build):
    def tolls(*fees):
        return listing(["Bridge", "Fee"], [["Iron", fee] for fee in fees])

    site = build({"/": page("Tolls", tolls(2, 2, 3), link("/?page=2", "Next")), "/?page=2": page("Tolls", tolls(2, 4))})
    assert site.column("tolls", "fee") == ["2", "2", "3", "2", "4"]
    assert len(set(site.column("tolls", "_key"))) == 5


def test_a_detail_pages_next_link_continues_it_only_if_it_is_no_other_entity(build):
    def log(ports, *more):
        return page("Ship", listing(["Port", "Days"], [[port, 3] for port in ports], "Calls"), *more)

    pages = {
        "/": ships(0, 2),
        "/ship/0": log(["Alby", "Bray"], link("/ship/0?page=2", "Next")),
        "/ship/0?page=2": log(["Cove", "Dale"], link("/ship/1", "Next")),
        "/ship/1": log(["Eyre", "Ford"], link("/ship/2", "Next")),
        "/ship/2": log(["Gale", "Holm"]),
    }
    site = build(pages)
    assert site.column("calls", "port") == ["Alby", "Bray", "Cove", "Dale", "Eyre", "Ford"]
    assert site.joined("calls", "ship_id", "ship") == ["Petrel"] * 4 + ["Fulmar"] * 2


def test_a_page_that_repeats_its_row_adds_nothing_but_the_text_that_the_list_cut(build):
    rows = [[link("/ship/0", "Petrel"), "Built in a…"], [link("/ship/1", "Fulmar"), "Sound"]]
    pages = {
        "/": page("Ships", listing(["Ship", "Remarks"], rows)),
        "/ship/0": page("Petrel", details({"Ship": "Petrel", "Remarks": "Built in a hurry"})),
        "/ship/1": page("Fulmar", details({"Ship": "Fulmar", "Remarks": "Sound"})),
    }
    site = build(pages)
    assert list(site) == ["ships"]
    assert site.column("ships", "remarks") == ["Built in a hurry", "Sound"]


def test_a_repeat_that_disagrees_is_not_lost(build):
    pages = {
        f"/ship/{n}": page(NAMES[n], details({"Ship": NAMES[n], "Tonnage": 100 + n * n + (n == 3)})) for n in range(6)
    }
    site = build({"/": ships(0, 6), **pages})
    [other] = site["_other_rows"]
    assert (other["parent_relation"], other["parent_id"]) == ("ships", "4")
    assert json.loads(other["cells"]) == {"Ship": "Skua", "Tonnage": "110"}


def test_a_page_that_lists_known_rows_again_is_tied_to_them(build):
    def escorts(*numbers):
        return listing(["Ship", "Tonnage"], [[link(f"/ship/{n}", NAMES[n]), 100 + n * n] for n in numbers])

    site = build({"/": ships(0, 4), "/ship/0": page("Petrel", escorts(1, 2)), "/ship/3": page("Skua", escorts(1, 0))})
    assert len(site["ships"]) == 4
    [junction] = set(site) - {"ships"}
    left, right = (site.joined(junction, key, "ship") for key in site.keys_of(junction))
    assert list(zip(left, right, strict=True)) == [
        ("Petrel", "Fulmar"),
        ("Petrel", "Gannet"),
        ("Skua", "Fulmar"),
        ("Skua", "Petrel"),
    ]


def test_a_rare_shape_goes_to_other_rows_and_can_be_promoted(build):
    pages = {"/": ships(0, 12)} | {f"/ship/{n}": page(NAMES[n], details({"Crew": n, "Masts": 2})) for n in range(12)}
    pages["/ship/5"] += listing(["Year", "Award"], [[1999, "Blue riband"], [2004, "Gold cup"]], "Awards")
    site = build(pages)
    assert [(row["parent_id"], row["shape"], row["heading"]) for row in site["_other_rows"]] == [
        ("6", "awards", "Awards")
    ] * 2
    promoted = build(pages, relations={"awards": RelationChoice(keep=True)})
    assert promoted.joined("awards", "ship_id", "ship") == ["Puffin", "Puffin"]
    assert "_other_rows" not in promoted


def test_a_sitemap_that_lists_details_beside_their_list(build):
    pages = {f"/ship/{n}": page(NAMES[n], details({"Crew": n, "Masts": 2})) for n in range(3)} | {"/ships": ships(0, 3)}
    site = build({"/": page("Home", *(link(path, "Page") for path in pages)), **pages})
    assert site.joined("ship_details", "ship_id", "ship") == NAMES[:3]


def test_natural_keys_are_names_and_codes_not_ranks_or_measures(build):
    def key(headers, rows):
        return build({"/": page("Ships", listing(headers, rows))}).plan.relation("ships").natural_key

    assert key(["Rank", "Ship", "Speed"], [[1, "Tern", 9.5], [2, "Auk", 8.5], [3, "Skua", 7]]) == ["ship"]
    assert key(["Image", "Ship"], [["a.jpg", "Tern"], ["b.jpg", "Auk"], ["c.jpg", "Skua"]]) == ["ship"]
    assert key(["Ship", "ShipId"], [["Tern", 1], ["Auk", 2], ["Skua", 3]]) == ["ship_id"]
    assert key(["Ship", "Port", "Fee"], [["Tern", "Alby", 1], ["Tern", "Bray", 2], ["Auk", "Alby", 3]]) == [
        "ship",
        "port",
    ]
    assert key(["Ship", "Speed"], [["Tern", 9.5], ["Tern", 8.5], ["Auk", 7]]) == []


def test_a_column_is_typed_from_all_of_its_pages(build):
    def calls(*dates):
        return page("Ship", listing(["Port", "Date"], [["Alby", date] for date in dates], "Calls"))

    site = build(
        {"/": ships(0, 2), "/ship/0": calls("01/02/2024", "03/04/2024"), "/ship/1": calls("25/12/2024", "05/06/2024")}
    )
    assert site.column("calls", "date") == ["2024-02-01", "2024-04-03", "2024-12-25", "2024-06-05"]


def test_a_shared_page_that_lists_the_rows_that_link_to_it_adds_no_copy(build):
    def rows(numbers):
        cells = [[link(f"/ship/{n}", NAMES[n]), link(f"/owners/{n % 2}/", f"Line {'AB'[n % 2]}")] for n in numbers]
        return listing(["Ship", "Owner"], cells)

    owners = {f"/owners/{n}/": page(f"Line {'AB'[n]}", rows(range(n, 6, 2))) for n in (0, 1)}
    site = build({"/": page("Ships", rows(range(6))), **owners})
    assert list(site) == ["ships", "owners"]
    assert site.joined("ships", "owner_id", "title") == ["Line A", "Line B"] * 3


def test_a_stray_second_link_does_not_undo_a_rows_own(build):
    pages = {f"/ship/{n}": page(NAMES[n], details({"Crew": n, "Masts": 2})) for n in range(12)}
    site = build({"/": ships(0, 12).replace("Tern</a>", "Tern</a> " + link("/news", "new")), **pages})
    assert site.joined("ship_details", "ship_id", "ship")[3:6] == ["Skua", "Tern new", "Puffin"]
    assert site.column("ships", "ship_urls")[4] == '{"http://site.test/ship/4","http://site.test/news"}'


def test_the_sites_own_name_names_nothing(build):
    def branded(title, body):
        return page("Harbour Register", body).replace("<title>", f"<title>{title} | ")

    rows = [[link(f"/ship/{n}", f"No {n}"), 5] for n in range(4)]
    pages = {f"/ship/{n}": branded(NAMES[n], details({"Crew": n, "Masts": 2})) for n in range(4)}
    site = build({"/": branded("Ships", listing(["Entry", "Age"], rows)), **pages})
    assert list(site) == ["ships", "ship_details"]
    assert site.column("ships", "title") == NAMES[:4]


def test_keys_that_are_really_data_go_into_one_json_column(build):
    pages = {
        f"/ship/{n}": page(NAMES[n], details({"Crew": n, "Masts": 2, f"Refit at {NAMES[n]}": "Done"}))
        for n in range(12)
    }
    site = build({"/": ships(0, 12), **pages})
    assert site.names("ship_details") == ["ship_id", "crew", "masts", "more"]
    assert json.loads(site["ship_details"][1]["more"]) == {"Refit at Fulmar": "Done"}


def test_the_text_of_a_rows_own_link_is_never_a_fraction(build):
    rows = [[link(f"/rule/{n}", n), "Lights"] for n in ("2.1", "2.2", "2.20", "3.5")]
    site = build({"/": page("Rules", listing(["Entry", "Topic"], rows))})
    assert site.plan.relation("rules").columns[0].sql == "text"


def test_pages_that_prose_only_mentions_make_no_relations_of_their_own(build):
    remark = "Laid up for the winter after a hard season in the northern trade; see {} for how that is reckoned."
    rows = [[NAMES[n], remark.format(link(f"/guide/{n % 2}", "the guide"))] for n in range(4)]
    guides = {
        "/guide/0": page("Ice", listing(["Class", "Thickness"], [["Light", 30], ["Heavy", 90]])),
        "/guide/1": page("Wind", listing(["Force", "Knots"], [["Gale", 34], ["Storm", 48]])),
    }
    site = build({"/": page("Ships", listing(["Ship", "Remark"], rows)), **guides})
    assert {name: len(rows) for name, rows in site.items()} == {"ships": 4, "_other_rows": 4}


def test_columns_are_in_the_lists_order_though_its_rows_pages_outnumber_it(build):
    pages = {
        f"/ship/{n}": page(f"Ship: {n}", listing(["Tonnage", "Ship"], [[100 + n * n, NAMES[n]]])) for n in range(3)
    }
    assert build({"/": ships(0, 3), **pages}).names("ships") == ["ship", "url", "tonnage"]


def test_buttons_and_facts_that_repeat_the_row_add_no_columns(build):
    rows = [[n + 1, link(f"/ship/{n}", NAMES[n]), f"X{n}", link(f"/ship/{n}", "View")] for n in range(4)]
    facts = "<dl><dt>Call sign</dt><dd>X{0}</dd><dt>Crew</dt><dd>1{0}</dd><dt>Rig</dt><dd>Type {0}b</dd></dl>"
    pages = {f"/ship/{n}": page(NAMES[n], facts.format(n)) for n in range(4)}
    site = build({"/": page("Ships", listing(["#", "Ship", "Number", ""], rows)), **pages})
    assert site.names("ships") == ["row_number", "ship", "url", "number", "crew", "rig"]


def test_a_row_counter_in_any_language_is_no_key(build):
    rows = [[f"{n + 1}.", NAMES[n], 7] for n in range(4)]
    site = build({"/": page("Ships", listing(["№ п/п", "Судно", "Мачты"], rows), language="ru")})
    assert site.plan.relation("ships").natural_key == ["судно"]


def test_a_term_that_only_some_pages_have_is_an_optional_column(build):
    def facts(n):
        return f"<dl><dt>Crew</dt><dd>1{n}</dd><dt>Rig</dt><dd>R{n}</dd>" + "<dt>Listed</dt><dd>Grade A</dd>" * (n < 2)

    site = build({"/": ships(0, 8)} | {f"/ship/{n}": page(NAMES[n], facts(n)) for n in range(8)})
    assert site.column("ships", "listed") == ["Grade A"] * 2 + [None] * 6


def test_the_sections_of_a_manual_are_no_relation(build):
    def chapter(n):
        entries = (f"<div class=entry><h3>Call {n}.{k}</h3><p>Does {n} {k}</p></div>" for k in range(4))
        return page(f"Chapter {n}", *entries) if n < 2 else page(f"Chapter {n}", f"<p>Pages: {n}</p>")

    index = listing(["Chapter", "Words"], [[link(f"/c/{n}", f"Chapter {n}"), 100 + n] for n in range(14)])
    site = build({"/": page("Chapters", index), **{f"/c/{n}": chapter(n) for n in range(14)}})
    assert [name for name in site if not name.startswith("_")] == ["chapters"]


def test_a_block_of_labelled_values_is_columns_and_no_list(build):
    def ship(n):
        values = {"Builder": f"Yard {n}", "Rig": f"Rig {n}", "Hull": f"Oak {n}", "Flag": f"Flag {n}"}
        boxes = (f"<div class=fact><div class=k>{k}</div><div class=v>{v}</div></div>" for k, v in values.items())
        return page(f"Ship {n}", f"<section>{''.join(boxes)}</section>")

    index = listing(["Ship", "Tonnes"], [[link(f"/s/{n}", f"Ship {n}"), 100 + n] for n in range(12)])
    site = build({"/": page("Ships", index), **{f"/s/{n}": ship(n) for n in range(12)}})
    assert [name for name in site if not name.startswith("_")] == ["ships"]
    assert site.column("ships", "hull")[3] == "Oak 3"


def test_the_pages_behind_two_columns_of_one_row_are_told_apart(build):
    rows = [[year, link(f"/{year}m", "Results"), link(f"/{year}w", "Results")] for year in (2021, 2022)]
    results = {
        f"/{year}{who}": page("Final", listing(["Rank", "Rower"], [[1, f"{who} {year} Ek"], [2, f"{who} {year} Berg"]]))
        for year in (2021, 2022)
        for who in "mw"
    }
    site = build({"/": page("Regattas", listing(["Year", "Men", "Women"], rows)), **results})
    assert site.names("regattas") == ["year", "men", "women"]
    assert site.rows("regatta_results", "section", "rower")[:4:2] == [("Men", "m 2021 Ek"), ("Women", "w 2021 Ek")]
    assert site.joined("regatta_results", "regatta_id", "year") == ["2021"] * 4 + ["2022"] * 4


def test_neither_of_two_like_columns_gives_its_facts_to_the_row(build):
    rows = [[f"1{n}:00", *(link(f"/talk/{n}{hall}", f"On {NAMES[n]}s {hall}") for hall in "ab")] for n in range(3)]
    facts = "<dl><dt>Speaker</dt><dd>{} {}</dd><dt>Level</dt><dd>Easy {}</dd></dl>"
    talks = {
        f"/talk/{n}{hall}": page(f"On {NAMES[n]}s {hall}", facts.format(NAMES[n], hall, n))
        for n in range(3)
        for hall in "ab"
    }
    site = build({"/": page("Sessions", listing(["Time", "North", "South"], rows)), **talks})
    assert site.joined("sessions", "north_id", "speaker") == [f"{name} a" for name in NAMES[:3]]
    assert site.joined("sessions", "south_id", "speaker") == [f"{name} b" for name in NAMES[:3]]
    assert "speaker" not in site.names("sessions")


def test_key_value_tables_of_one_template_are_one_relation_though_few_keys_are_shared(build):
    measures = [("Masts", "Sails"), ("Engines", "Fuel")]
    pages = {
        f"/ship/{n}": page(NAMES[n], details({"Crew": n, "Yard": f"Y{n}", **dict.fromkeys(measures[n % 2], n)}))
        for n in range(6)
    }
    site = build({"/": ships(0, 6), **pages})
    assert list(site) == ["ships", "ship_details"]
    assert site.column("ship_details", "engines") == [None, "1", None, "3", None, "5"]


def test_a_few_links_under_each_year_are_an_index(build):
    months = ("January", "April", "October")
    index = "".join(
        f"<h2>{year}</h2><ul><li>{'<li>'.join(link(f'/{year}/{month}', month) for month in months)}</ul>"
        for year in (2022, 2023)
    )
    pages = {
        f"/{year}/{month}": page(f"{month} {year}", listing(["Supplier", "Paid"], [[month, year], ["Ek Ltd", 5]]))
        for year in (2022, 2023)
        for month in months
    }
    site = build({"/": page("Payments", index), **pages})
    assert site.rows("payments", "section", "title") == [(year, month) for year in ("2022", "2023") for month in months]


def test_names_do_not_grow_with_each_generation(build):
    def level(header, path, linked):
        names = [f"{header} {path[-1]}{n}" for n in range(3)]
        cells = [link(f"{path}{n}", name) if linked else name for n, name in enumerate(names)]
        return listing([header, "Yes", "No"], [[cell, 11 + n * n, 7] for n, cell in enumerate(cells)])

    pages = {"/": page("Poll results", level("Region", "/r", True))}
    for r in range(3):
        pages[f"/r{r}"] = page(f"Region r{r}", level("District", f"/d{r}", True))
        pages |= {f"/d{r}{d}": page(f"District {r}{d}", level("Station", f"/s{r}{d}", False)) for d in range(3)}
    assert list(build(pages)) == ["poll_results", "region_districts", "district_stations"]


def test_the_lists_behind_a_menu_are_named_by_their_titles(build):
    menu = "".join(f"<li>{link(f'/port/{name}', name)}</li>" for name in ("Ships", "Pilots", "About"))
    pages = {
        "/port/": page("The port", f"<ul>{menu}</ul>"),
        "/port/Ships": page("Ships", listing(["Name", "Tonnage"], [["Tern", 5], ["Auk", 7]])),
        "/port/Pilots": page("Pilots", listing(["Surname", "Licensed"], [["Ek", 2001], ["Berg", 2011]])),
        "/port/About": page("About", "<p>Founded long ago.</p>"),
    }
    assert {"ships", "pilots"} <= set(build(pages, start=["/port/"]))


def test_the_columns_of_a_matrix_are_named_for_their_period(build):
    rows = [[name, 10 + n, 20 + n, 31 + n, 45 + n] for n, name in enumerate(NAMES[:4])]
    for labels, name in (("Jan Feb Mar Apr", "month"), ("2019 2020 2021 2022", "year")):
        site = build({"/": page("Catches", listing(["Ship", *labels.split()], rows))})
        assert site.names("catches") == ["ship", name, "value"]


def test_the_name_that_a_site_file_gives_a_list_outranks_its_heading(build):
    cards = "".join(f'<div class="card"><b>{name}</b> <i>{n} t</i></div>' for n, name in enumerate(NAMES))
    site = build({"/": page("Ships", f"<h2>Vessels</h2>{cards}")}, lists=[ListRule(css=".card", name="hulls")])
    assert list(site) == ["hulls"]


def test_tables_under_two_levels_of_headings_keep_both(build):
    def month(name, year):
        return f"<h3>{name}</h3>" + listing(["Ship", "Catch"], [["Tern", year - 2000], ["Auk", len(name)]])

    body = "".join(f"<h2>{year}</h2>{month('May', year)}{month('June', year)}" for year in (2022, 2023))
    site = build({"/": page("Catches", body)})
    assert site.rows("catches", "outer_heading", "heading")[::2] == [
        (year, name) for year in ("2022", "2023") for name in ("May", "June")
    ]
    assert site.plan.relation("catches").natural_key == ["outer_heading", "heading", "ship"]


def test_candidates_in_headers_become_values_however_many_each_page_has(build):
    def results(n):
        candidates = [f"{name} {NAMES[n]}" for name in NAMES[: 2 + n % 4]]
        rows = [
            [precinct, *(10 * n + c + len(precinct) for c in range(len(candidates)))] for precinct in ("East", "North")
        ]
        return page(NAMES[n], listing(["Precinct", *candidates], rows))

    site = build({"/": ships(0, 6), **{f"/ship/{n}": results(n) for n in range(6)}})
    assert list(site) == ["ships", "ship_precincts"]
    assert site.rows("ship_precincts", "precinct", "subject", "value")[-1] == ("North", "Gannet Puffin", "57")


def test_what_the_captions_of_several_owners_share_names_no_relation(build):
    def fees(n, caption):
        return page(NAMES[n], listing(["Port", "Fee"], [["Alby", n], ["Bray", 9]], caption))

    for captions in (
        [f"{name} Shipping Ltd" for name in "Ek Berg Holm Dahl".split()],
        ["Agent: Ek"] * 3 + ["Agent: Ås"],
    ):
        site = build({"/": ships(0, 4), **{f"/ship/{n}": fees(n, caption) for n, caption in enumerate(captions)}})
        assert list(site) == ["ships", "ship_ports"]
