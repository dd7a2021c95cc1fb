from tabletrail.config.settings import RelationChoice
from tests.support.html import details, link, listing, page

NAMES = "Petrel Fulmar Gannet Skua Tern Puffin".split()


def general(n):
    return "<h2>General</h2>" + details({"Flag": "ABCDEF"[n] + "land", "Crew": 10 + n, "Built": 1950 + n})


def hull(n):
    return "<h2>Hull</h2>" + details({"Length": f"{40 + n} m", "Beam": f"{8 + n} m", "Weight": f"{300 + n} t"})


def engine(n):
    pairs = {"Maker": link(f"/maker/{n % 2}", f"Maker {n % 2}"), "Power": f"{90 + n} kW", "Weight": f"{2 + n} t"}
    return "<h2>Engine</h2>" + details(pairs)


def fleet(*tables):
    start = page("Ships", listing(["Ship", "Tonnage"], [[link(f"/ship/{n}", s), n * n] for n, s in enumerate(NAMES)]))
    return {"/": start} | {f"/ship/{n}": page(s, *(table(n) for table in tables)) for n, s in enumerate(NAMES)}


def test_the_key_value_tables_of_a_page_are_one_row(build):
    makers = {f"/maker/{n}": page(f"Maker {n}", details({"Town": f"Town {n}x", "Staff": 70 + n})) for n in (0, 1)}
    site = build(fleet(general, lambda n: hull(n) if n != 1 else "", engine) | makers)
    assert list(site) == ["ships", "ship_details", "makers"]
    rows = site.rows("ship_details", "crew", "length", "hull_weight", "power", "engine_weight")
    assert rows[:2] == [("10", "40", "300", "90", "2"), ("11", None, None, "91", "3")]
    assert site.joined("ship_details", "ship_id", "ship") == NAMES
    assert site.joined("ship_details", "maker_id", "staff") == ["70", "71"] * 3


def test_a_page_that_lacks_the_first_table_has_its_row(build):
    site = build(fleet(lambda n: general(n) if n else "", hull))
    assert site.rows("ship_details", "crew", "beam")[:2] == [(None, "8"), ("11", "9")]


def test_a_table_whose_heading_is_a_value_stays_apart(build):
    def keeper(n):
        return f"<h2>{['Owner', 'Charterer'][n % 2]}</h2>" + details({"Firm": f"Firm {n}x", "Town": f"Town {n}x"})

    site = build(fleet(general, hull, keeper))
    [keepers] = set(site) - {"ships", "ship_details"}
    assert site.column(keepers, "heading") == ["Owner", "Charterer"] * 3


def test_a_table_inside_a_joined_table_belongs_to_the_joined_row(build):
    def cargo(n):
        holds = listing(["Hold", "Volume"], [[name, 50 + 9 * n + k] for k, name in enumerate(["Fore", "Main", "Aft"])])
        return "<h2>Cargo</h2>" + details({"Cranes": n, "Hatches": n + 2, "Holds": holds})

    site = build(fleet(general, cargo))
    assert site.joined("cargo", "ship_detail_id", "crew")[2:4] == ["10", "11"]


def test_a_table_that_every_page_repeats_is_no_part_of_a_row(build):
    site = build(fleet(general, hull, lambda _: "<h2>Contact</h2>" + details({"Office": "Alby", "Desk": "Sales"})))
    assert "office" not in site.names("ship_details")


def test_published_relations_stay_apart(build):
    apart = [build(fleet(table)).plan for table in (general, hull)]
    apart[0].relations.append(apart[1].relation("hull"))
    site = build(fleet(general, hull), published=apart[0])
    assert list(site) == ["ships", "general", "hull"]
    assert site.column("hull", "beam")[0] == "8"


def test_a_new_table_joins_the_published_relation(build):
    site = build(fleet(general, hull), published=build(fleet(hull)).plan)
    assert list(site) == ["ships", "hull"]
    assert site.rows("hull", "weight", "crew")[0] == ("300", "10")


def test_a_joined_relation_can_be_corrected(build):
    site = build(fleet(general, hull), relations={"ship_details": RelationChoice(unpivot=["length", "beam"])})
    assert site.rows("ship_details", "crew", "value")[:2] == [("10", "40"), ("10", "8")]
