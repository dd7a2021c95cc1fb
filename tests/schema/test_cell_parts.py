from tests.support.html import link, listing, page


def results(*rows):
    return listing(["Party", "Votes", "Declared"], list(rows))


def test_all_pages_of_a_list_are_split_alike_and_share_the_century(build):
    first = results(
        ["Oak", "4,008<br>45.5%", "6/30/23"], ["Elm", "912<br>10.1%", "6/29/23"], ["Fir", "7<br>1%", "6/1/23"]
    )
    second = results(["Ash", "15<br>0.2%", "5/11/23"], ["Yew", "3<br>0.1%", "5/12/23"])
    site = build({"/": page("Results of 2023", first, link("/?page=2", "Next")), "/?page=2": page("Results", second)})
    [name] = site
    types = {column.name: column.sql for column in site.plan.relation(name).columns}
    assert types == {
        "party": "text",
        "votes": "text",
        "votes_number": "bigint",
        "votes_percent": "numeric",
        "declared": "date",
    }
    assert list(map(str, site.column(name, "votes_number"))) == ["4008", "912", "7", "15", "3"]
    assert str(site.column(name, "declared")[-1]) == "2023-05-12"


def test_the_site_s_other_columns_settle_a_doubtful_separator(build):
    rows = [[f"Ort {n}", f"{n + 1},{n:03}" if n % 3 else str(900 + n), f"{n}.25", f"1{n}.5"] for n in range(12)]
    site = build({"/": page("Wahl", listing(["Ort", "Wert", "Anteil", "Quote"], rows), language="de")})
    [name] = site
    assert site.column(name, "wert")[:2] == ["900", "2001"]
