import tabletrail
from tests.support.html import details, link, listing, page

NAMES = "Petrel Fulmar Gannet Skua".split()


def ship(n):
    hull = details({"Length": f"{40 + n} m", "Beam": f"{8 + n} m", "Weight": f"{300 + n} t"})
    engine = details({"Maker": f"Yard {n}", "Power": f"{90 + n} kW", "Weight": f"{2 + n} t"})
    return page(NAMES[n], f"<h2>Hull</h2>{hull}<h2>Engine</h2>{engine}")


def test_a_row_of_joined_tables_shows_the_cells_of_them_all(serve, db):
    start = listing(["Ship", "Crew"], [[link(f"/ship/{n}", name), n * n] for n, name in enumerate(NAMES)])
    pages = {"/": page("Ships", start)} | {f"/ship/{n}": ship(n) for n in range(4)}
    site = tabletrail.crawl(serve(pages).url("/"), name="sheets", db=db, delay=0)
    query = "SELECT headers, cells FROM _cells WHERE _id = 2 ORDER BY relation"
    expected = [
        (["Length", "Beam", "Weight", "Maker", "Power", "Weight"], ["41 m", "9 m", "301 t", "Yard 1", "91 kW", "3 t"]),
        (["Ship", "Crew"], ["Fulmar", "1"]),
    ]
    assert list(site.query(query)) == list(site.build().query(query)) == expected
