from tabletrail.schema.plan.sources import ColumnSource
from tests.support.html import details, link, listing, page

SHIPS = ["Petrel", "Fulmar", "Gannet"]


def ship_list(href="/ship/{}", *more):
    rows = [[link(href.format(n), name), 100 * n] for n, name in enumerate(SHIPS, 1)]
    return page("Ships", listing(["Ship", "Tonnage"], rows), *more)


def voyages(*ports):
    return "<h2>Voyages</h2>" + listing(["Port", "Cargo"], [[port, 7 * len(port)] for port in ports])


def particulars(n):
    return details({"Builder": f"Yard {'ABCD'[n]}", "Crew": 10 + n, "Launched": f"2001-02-1{n}"})


def test_each_row_links_to_its_own_page(build):
    ships = {f"/ship/{n}": page(s, particulars(n), voyages(f"{s} Quay", "Ostley")) for n, s in enumerate(SHIPS, 1)}
    site = build({"/": ship_list(), **ships})
    assert list(site) == ["ships", "ship_details", "voyages"]
    assert site.joined("ship_details", "ship_id", "ship") == SHIPS
    assert site.joined("voyages", "ship_id", "ship") == [name for name in SHIPS for _ in range(2)]
    assert site.plan.relation("ship_details").unique == [[ColumnSource("parent", to="ships")]]
    assert site.plan.relation("voyages").unique == []
    assert site.names("ships") == ["ship", "url", "tonnage"]


def test_many_rows_link_to_one_page(build):
    rows = [
        [name, link(f"/port/{port}", port)] for name, port in zip(SHIPS, ["Saltby", "Ostley", "Saltby"], strict=True)
    ]
    ports = {f"/port/{p}": page(p, details({"Country": f"{p}land", "Berths": len(p)})) for p in ("Saltby", "Ostley")}
    site = build({"/": page("Ships", listing(["Ship", "Home port"], rows)), **ports})
    assert site.joined("ships", "home_port_id", "country") == ["Saltbyland", "Ostleyland", "Saltbyland"]
    assert site.column("home_port", "title") == ["Saltby", "Ostley"]


def test_a_shared_page_with_only_a_listing_still_gets_a_row(build):
    rows = [
        [name, link(f"/port/{port}", port)] for name, port in zip(SHIPS, ["Saltby", "Ostley", "Saltby"], strict=True)
    ]
    tides = listing(["Tide", "Height"], [["High", 4.5], ["Low", 0.5]], "Tides")
    site = build(
        {"/": page("Ships", listing(["Ship", "Port"], rows))}
        | {f"/port/{p}": page(p, tides) for p in ("Saltby", "Ostley")}
    )
    assert site.joined("ships", "port_id", "title") == ["Saltby", "Ostley", "Saltby"]
    assert site.joined("tides", "port_id", "title") == ["Saltby", "Saltby", "Ostley", "Ostley"]


def test_several_links_in_a_cell_make_a_junction(build):
    a, b = link("/port/a", "Alby"), link("/port/b", "Bray")
    rows = [["Petrel", f"{a}, {b}"], ["Fulmar", b], ["Gannet", "none yet"]]
    ports = {f"/port/{p}": page(p, details({"Code": p.upper(), "Berths": 3})) for p in "ab"}
    site = build({"/": page("Ships", listing(["Ship", "Ports"], rows)), **ports})
    pairs = zip(site.joined("ship_ports", "ship_id", "ship"), site.joined("ship_ports", "port_id", "code"), strict=True)
    assert list(pairs) == [("Petrel", "A"), ("Petrel", "B"), ("Fulmar", "B")]
    assert site.column("ships", "ports") == ["Alby, Bray", "Bray", "none yet"]


def test_a_link_back_is_a_key_to_the_known_row_even_if_its_page_is_not_read(build):
    rows = [[link(f"/ship/{n}", name), link("/ship/1", "Petrel") if n > 1 else ""] for n, name in enumerate(SHIPS, 1)]
    site = build({"/": page("Ships", listing(["Ship", "Flagship"], rows))}, depth=0)
    assert list(site) == ["ships"]
    assert site.joined("ships", "flagship_id", "ship") == [None, "Petrel", "Petrel"]


def test_a_cycle_between_details_and_their_list(build):
    def ship(n):
        return page(SHIPS[n - 1], details({"Crew": n, "Sister": link(f"/ship/{n % 3 + 1}", SHIPS[n % 3])}))

    site = build({"/": ship_list()} | {f"/ship/{n}": ship(n) for n in (1, 2, 3)})
    assert site.keys_of("ship_details") == {"ship_id": "ships", "sister_id": "ships"}
    assert site.joined("ship_details", "sister_id", "ship") == ["Fulmar", "Gannet", "Petrel"]


def test_three_levels(build):
    pages = {"/": ship_list()}
    for n, name in enumerate(SHIPS, 1):
        trips = [[link(f"/voyage/{n}{k}", f"V{n}{k}"), 5 * k] for k in (1, 2)]
        pages[f"/ship/{n}"] = page(name, listing(["Voyage", "Days"], trips, "Voyages"))
        for k in (1, 2):
            pages[f"/voyage/{n}{k}"] = page(
                f"V{n}{k}", listing(["Goods", "Tonnes"], [["Salt", n], ["Tea", k]], "Cargo")
            )
    site = build(pages)
    assert site.joined("cargo", "voyage_id", "voyage")[:5] == ["V11", "V11", "V12", "V12", "V21"]
    assert site.joined("voyages", "ship_id", "ship")[:3] == ["Petrel", "Petrel", "Fulmar"]
    assert "cargo" not in build(pages, depth=1)


def test_links_that_lead_to_no_table_are_urls(build):
    rows = [
        ["Petrel", link("https://elsewhere.test/a", "A")],
        ["Fulmar", link("/a.pdf", "B")],
        ["Tern", link("/c", "C")],
    ]
    site = build({"/": page("Ships", listing(["Ship", "Source"], rows)), "/c": page("C", "<p>Prose.</p>")})
    assert site.column("ships", "url") == ["https://elsewhere.test/a", "http://site.test/a.pdf", "http://site.test/c"]
    assert list(site) == ["ships"]


def test_redirects_base_and_query_strings(build):
    pages = {"/": ship_list("show?id={}").replace("<h1>", '<base href="/fleet/"><h1>'), "/fleet/show?id=2": "/moved"}
    pages |= {
        path: page(SHIPS[n - 1], particulars(n))
        for n, path in enumerate(["/fleet/show?id=1", "/moved", "/fleet/show?id=3"], 1)
    }
    assert build(pages).joined("ship_details", "ship_id", "ship") == SHIPS


def test_a_canonical_url_joins_only_pages_with_equal_tables(build):
    rows = [[name, link(f"/port?from={n}", "Port")] for n, name in enumerate(SHIPS)]
    canonical = '<link rel="canonical" href="/port">'
    ports = {
        f"/port?from={n}": page("Port", details({"Code": code, "Berths": 3}), head=canonical)
        for n, code in enumerate("AAB")
    }
    site = build({"/": page("Ships", listing(["Ship", "Port"], rows)), **ports})
    assert site.column("ports", "code") == ["A", "B"]
    assert site.joined("ships", "port_id", "code") == ["A", "A", "B"]


def test_fragments_select_tables_and_the_rest_belongs_to_the_page(build):
    def fleet(name, *ships):
        sections = (f'<h2 id="s{n}">{SHIPS[n - 1]}</h2>{particulars(n)}' for n in ships)
        return page(name, details({"Founded": 1900 + len(name), "Seat": f"{name} House"}), *sections)

    rows = [[link(href, name), 5] for href, name in zip(["/north#s1", "/north#s2", "/far#s3"], SHIPS, strict=True)]
    site = build(
        {"/": page("Ships", listing(["Ship", "Masts"], rows)), "/north": fleet("North", 1, 2), "/far": fleet("Far", 3)}
    )
    assert site.joined("ship_details", "ship_id", "ship") == SHIPS
    [key] = site.keys_of("ships")
    assert site.joined("ships", key, "seat") == ["North House", "North House", "Far House"]


def test_fragments_on_the_same_page(build):
    sections = [f'<h2 id="s{n}">{name}</h2>{particulars(n)}' for n, name in enumerate(SHIPS, 1)]
    site = build({"/": ship_list("#s{}", *sections)})
    assert site.joined("ship_details", "ship_id", "ship") == SHIPS


def test_a_fragment_on_every_link_means_nothing(build):
    ships = {
        f"/ship/{n}": page(s, particulars(n), '<div id="log">', voyages("Alby", "Bray")) for n, s in enumerate(SHIPS, 1)
    }
    site = build({"/": ship_list("/ship/{}#log"), **ships})
    assert site.keys_of("voyages") == site.keys_of("ship_details") == {"ship_id": "ships"}


def test_a_key_never_takes_the_name_of_one_of_the_sites_columns(build):
    rows = [[name, link(f"/owner/{n}", n)] for name, n in zip(SHIPS, [9, 8, 9], strict=True)]
    owners = {f"/owner/{n}": page("Owner", details({"OwnerId": n, "Town": f"T{n}x"})) for n in (8, 9)}
    site = build({"/": page("Ships", listing(["Ship", "OwnerId"], rows)), **owners})
    assert site.keys_of("ships") == {"owner_ref": "owners"}
    assert site.column("ships", "owner_id") == ["9", "8", "9"]


def test_pages_that_the_list_leaves_out_join_through_their_own_row(build):
    def ship(n):
        return page(f"Ship {n}", details({"Crew": n, "Escort": link("/ship/4", "Skua")}))

    site = build({"/": ship_list()} | {f"/ship/{n}": ship(n) for n in (1, 2, 3, 4)})
    assert len(site["ships"]) == 3
    [child] = set(site) - {"ships"}
    assert site.joined(child, "ship_id", "ship") == [*SHIPS, None]
    assert site.joined(child, "escort_id", "crew") == ["4"] * 4


def test_a_link_in_a_header_or_a_total_makes_no_key(build):
    table = listing([link("/help", "Ship"), "Tonnage"], [["Petrel", 10], ["Fulmar", 20], [link("/all", "Total"), 30]])
    other = page("Other", details({"Key": "value", "More": "text"}))
    site = build({"/": page("Ships", table), "/help": other, "/all": other})
    assert list(site) == ["ships"]
    assert site.names("ships") == ["ship", "tonnage"]


def test_a_tree_of_one_shape_refers_to_itself(build):
    def areas(title, *names):
        return page(title, listing(["Area", "Berths"], [[link(f"/area/{name}", name), len(name)] for name in names]))

    pages = {"/area/all": areas("Areas", "North", "South"), "/area/North": areas("North", "Alby", "Bray", "Cove")}
    site = build(pages | {"/area/South": areas("South", "Dale", "Eyre")}, start=["/area/all"])
    assert site.joined("areas", "parent_id", "area") == [None, None, "North", "North", "North", "South", "South"]


def test_a_start_page_that_is_itself_one_of_the_linked_things(build):
    def ship(n):
        facts = details({"Ship": SHIPS[n], "Crew": 10 + n, "Sister": link(f"/ship/{(n + 1) % 3}", SHIPS[(n + 1) % 3])})
        return page(SHIPS[n], facts, voyages(f"{SHIPS[n]} Quay", "Ostley"))

    site = build({f"/ship/{n}": ship(n) for n in range(3)}, start=["/ship/0"])
    [ships] = set(site) - {"voyages"}
    [key] = site.keys_of("voyages")
    assert site.joined(ships, "sister_id", "ship") == ["Fulmar", "Gannet", "Petrel"]
    assert site.joined("voyages", key, "ship") == [name for name in SHIPS for _ in range(2)]


def test_a_matrix_on_each_page_is_one_long_relation(build):
    def distances(n):
        rows = "".join(
            f"<tr><th>{a}</th>" + "".join(f"<td>{n + abs(i - j)}</td>" for j in range(3)) for i, a in enumerate(ports)
        )
        return f"<table><caption>Distances</caption><tr><th></th><th>{'</th><th>'.join(ports)}</th></tr>{rows}</table>"

    ports = ["Alby", "Bray", "Cove"]
    site = build({"/": ship_list()} | {f"/ship/{n}": page(SHIPS[n - 1], distances(n)) for n in (1, 2, 3)})
    assert site.joined("distances", "ship_id", "ship") == [name for name in SHIPS for _ in range(9)]
    assert site.column("distances", "value")[:4] == ["1", "2", "3", "2"]


def test_children_that_share_pages_join_many_to_many(build):
    def calls(*ports):
        return listing(["Port", "Days"], [[link(f"/port/{port}", port), len(port)] for port in ports], "Calls")

    ports = {f"/port/{port}": page(port, details({"Code": port[0], "Berths": 3})) for port in ("Alby", "Bray", "Cove")}
    visits = [("Alby", "Bray"), ("Bray", "Cove"), ("Cove", "Alby")]
    site = build({"/": ship_list(), **ports} | {f"/ship/{n + 1}": page(SHIPS[n], calls(*visits[n])) for n in range(3)})
    assert site.joined("calls", "port_id", "code") == list("ABBCCA")
    assert site.joined("calls", "ship_id", "ship") == [name for name in SHIPS for _ in range(2)]
