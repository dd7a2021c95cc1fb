"""The web site behind the database of release 0.2.0. Changing days 1 and 2 means making that database again."""

from tests.support.html import details, link, listing, page

NAMES = "Petrel Fulmar Gannet Skua Tern Puffin Auk Shag Eider".split()
PORTS = ["Alby", "Bray", "Cove"]
OWNERS = "Holm Rao Stone Lind Moss Vale Quist Berg Noor".split()


def pages(day):
    """On day 2 Skua has gone, Eider has come, Petrel is heavier, and the speeds are known. On day 3 Tern is faster."""
    ships = [n for n in range(9) if n != (8 if day == 1 else 3)]
    rows = [_row(n, day) for n in ships]
    headers = ["Ship", "Home port", "Launched", "Tonnage", "Speed", "Log"]
    catches = [[port, *(100 * n + year for year in range(4))] for n, port in enumerate(PORTS, 1)]
    matrix = listing(["Port", 2021, 2022, 2023, 2024], catches, "Catches")
    return {
        "/ships": page("Ships", listing(headers, rows[:5]), link("/ships?page=2", "Next"), matrix),
        "/ships?page=2": page("Ships", listing(headers, rows[5:])),
        **{f"/ship/{n}": _ship(n) for n in ships},
        **{f"/log/{n}": log(n) for n in ships},
        **{f"/port/{n}": page(port, details({"Berths": 4 + n, "Depth": f"{7 + n} m"})) for n, port in enumerate(PORTS)},
    }


def _row(n, day):
    tonnage = 9999 if day > 1 and n == 0 else 1200 + 37 * n
    speed = "" if day == 1 else 30 if (day, n) == (3, 4) else 10 + n
    port = link(f"/port/{n % 3}", PORTS[n % 3])
    return [link(f"/ship/{n}", NAMES[n]), port, f"{13 + n}/04/199{n}", f"{tonnage:,}", speed, link(f"/log/{n}", "Log")]


def _ship(n):
    voyages = [[f"2024-0{k + 1}-1{n}", PORTS[(n + k) % 3], 10 * n + k] for k in range(2)]
    facts = details({"Builder": f"{NAMES[n]} Yard", "Crew": 5 + n})
    return page(NAMES[n], facts, listing(["Date", "Bound for", "Cargo"], voyages, "Voyages"))


def log(n):
    return page(f"Log of {NAMES[n]}", f'<p>Kept by <b class="master">Captain {OWNERS[n]}</b> since the launch.</p>')
