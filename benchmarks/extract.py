"""Times reading generated pages, beside pandas.read_html. Run: python -m benchmarks.extract

Each figure is the least of three whole processes, start-up and workers included.
"""

import random
import resource
import sys
import tempfile
from collections.abc import Callable
from datetime import date, timedelta
from pathlib import Path

from benchmarks.harness import ROUNDS, seconds

SYLLABLES = "an bel cor dun el fen gar hol is kel lun mar nor os pel ros sal tor".split()
COMMAND = [sys.executable, "-m", "tabletrail", "extract", "--json", "--tables-only"]
PYTHON_API = [sys.executable, "-c", "import sys, tabletrail.runs.extract as r\nfor p in sys.argv[1:]: r.read_tables(p)"]
PANDAS = [sys.executable, "-c", "import sys, pandas\nfor p in sys.argv[1:]: pandas.read_html(p)"]

rng = random.Random(0)


def word() -> str:
    return "".join(rng.choices(SYLLABLES, k=rng.randint(2, 4))).title()


def listing(rows: int, marked_up: bool = False) -> str:
    """With `marked_up`, cells carry the links, styles, sort keys and footnote marks of an encyclopedia's tables."""
    lines = []
    for n in range(rows):
        day = date(2000, 1, 1) + timedelta(rng.randrange(9000))
        cells = [word(), word(), f"{day:%d %B %Y}", f"{rng.randrange(90_000):,}", f"${rng.uniform(1, 9999):,.2f}"]
        if marked_up:
            cells[0] = f'<b><a href="/ship/{n}" title="{cells[0]}">{cells[0]}</a></b>'
            cells[1] += f'<sup class="reference"><a href="#note-{n}">[{n}]</a></sup>'
            cells[2] = f'<span style="display:none">{day}</span><span class="nowrap">{cells[2]}</span>'
        opening = '<td style="text-align:left">' if marked_up else "<td>"
        lines.append(f"<tr>{''.join(f'{opening}{cell}</td>' for cell in cells)}</tr>")
    head = "".join(f"<th>{header}</th>" for header in ("Ship", "Port", "Sailed", "Cargo", "Dues"))
    return f"<h2>{word()}</h2><table><thead><tr>{head}</tr></thead><tbody>{''.join(lines)}</tbody></table>"


def particulars() -> str:
    rows = {"Builder": word(), "Owner": word(), "Crew": rng.randint(4, 60), "Length": f"{rng.uniform(20, 300):.1f} m"}
    return f"<table>{''.join(f'<tr><th>{key}</th><td>{value}</td></tr>' for key, value in rows.items())}</table>"


def page(tables: str, paragraphs: int) -> str:
    menu = "".join(f'<li><a href="/topic/{n}">{word()}</a></li>' for n in range(100))
    prose = "".join(f"<p>{' '.join(word() for _ in range(70))}</p>" for _ in range(paragraphs))
    return f'<!doctype html><html lang="en"><meta charset="utf-8"><ul>{menu}</ul><h1>{word()}</h1>{tables}{prose}'


WORKLOADS: dict[str, tuple[int, Callable[[], str]]] = {
    "1 small page": (1, lambda: page(listing(20), 2)),
    "1,000 detail pages": (1000, lambda: page(particulars() + listing(20), 30)),
    "200 articles": (200, lambda: page(particulars() + "".join(listing(40, True) for _ in range(4)), 80)),
    "20,000 rows": (1, lambda: page(listing(20_000), 0)),
    "200,000 rows": (1, lambda: page(listing(200_000), 0)),
}


def cost(command: list[str]) -> tuple[float, float]:
    """CPU and wall seconds."""

    def used() -> float:
        return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])

    cpu, wall = [], []
    for _ in range(ROUNDS):
        before = used()
        wall.append(seconds(*command))
        cpu.append(used() - before)
    return min(cpu), min(wall)


def main() -> None:
    print("| Input | `extract --tables-only` | `read_tables` | `pandas.read_html` | CPU ratio | Wall ratio |")
    print("|---|--:|--:|--:|--:|--:|")
    for name, (count, make) in WORKLOADS.items():
        with tempfile.TemporaryDirectory() as folder:
            paths = [Path(folder, f"{n}.html") for n in range(count)]
            for path in paths:
                path.write_text(make(), encoding="utf-8")
            ours, api, peer = (cost([*command, *map(str, paths)]) for command in (COMMAND, PYTHON_API, PANDAS))
        times = " | ".join(f"{cpu:.2f} s" for cpu, _ in (ours, api, peer))
        print(f"| {name} | {times} | {peer[0] / ours[0]:.1f} | {peer[1] / ours[1]:.1f} |", flush=True)


if __name__ == "__main__":
    main()
