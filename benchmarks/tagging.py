"""Times and scores tagging on generated shop pages, beside autoscraper. Run: python -m benchmarks.tagging

Both learn from six pages and tag sixty others. Times are CPU time in one process, after imports and with parsing;
that for a page is the median.
"""

import random
import statistics
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

from autoscraper import AutoScraper

import tabletrail.extract.tagger.learn.lesson  # noqa: F401  # So that no timing includes scikit-learn's import.
from tabletrail import tagging

EXAMPLES, TESTS = 6, 60
SIZES = {"small": 1, "typical": 6, "large": 20}
SYLLABLES = "an bel cor dun el fen gar hol is kel lun mar nor os pel ros sal tor".split()

Fields = dict[str, list[str]]
Tag = Callable[[Path], Fields]

rng = random.Random(0)


def words(count: int) -> str:
    return " ".join("".join(rng.choices(SYLLABLES, k=rng.randint(2, 3))).title() for _ in range(count))


def price() -> str:
    return f"${rng.uniform(5, 900):.2f}"


def product(n: int) -> Fields:
    return {
        "name": [words(3)],
        "price": [price()],
        "maker": [words(2)],
        "designer": [words(2)] if n % 3 else [],
        "weight": [f"{rng.randint(100, 999)} g"],
        "colour": [words(1) for _ in range(rng.randint(1, 4))],
    }


def page(fields: Fields, size: int) -> str:
    """Around the product are menus, prose, and other products marked up as it is."""
    name = fields["name"][0]
    menu = "".join(f'<li class="item"><a href="/topic/{n}"><span>Topic {n}</span></a></li>' for n in range(30 * size))
    rows = {"Designer": fields["designer"], "Maker": fields["maker"], "Origin": [words(1)], "Weight": fields["weight"]}
    details = "".join(f"<li><b>{label}:</b> <span>{found[0]}</span></li>" for label, found in rows.items() if found)
    colours = ", ".join(f'<a href="/colour/{colour}">{colour}</a>' for colour in fields["colour"])
    prose = "".join(f"<p>{words(40)} <em>{words(2)}</em> {words(30)}</p>" for _ in range(4 * size))
    cards = "".join(
        f'<div class="card"><a href="/p/{n}"><img src="/{n}.jpg" alt=""><h3>{words(3)}</h3></a>'
        f'<div class="buy"><span class="price">{price()}</span></div></div>'
        for n in range(8 * size)
    )
    return (
        f'<!doctype html><html lang="en"><meta charset="utf-8"><title>{name} | Shop</title><nav><ul>{menu}</ul></nav>'
        f'<main><h1>{name}</h1><div class="buy"><span class="price">{fields["price"][0]}</span></div>'
        f"<ul>{details}</ul><p><b>Colours:</b> {colours}</p><section>{prose}</section><aside>{cards}</aside></main>"
    )


def ours(examples: dict[Path, Fields]) -> Tag:
    tagger = tagging.learn({str(path): fields for path, fields in examples.items()}).tagger
    return lambda path: next(tagging.apply(tagger, path)).fields


def peer(examples: dict[Path, Fields]) -> Tag:
    scraper = AutoScraper()
    for path, fields in examples.items():
        wanted = {name: found for name, found in fields.items() if found}
        scraper.build(html=path.read_text(encoding="utf-8"), wanted_dict=wanted, update=True)
    return lambda path: scraper.get_result_similar(html=path.read_text(encoding="utf-8"), group_by_alias=True)


def f1(found: list[Fields], truth: list[Fields]) -> float:
    def of(name: str) -> float:
        got, true = ({(n, v) for n, each in enumerate(side) for v in each.get(name, ())} for side in (found, truth))
        return 2 * len(got & true) / (len(got) + len(true))

    return statistics.mean(map(of, truth[0]))


def measure(learn: Callable[[dict[Path, Fields]], Tag], pages: dict[Path, Fields]) -> str:
    paths, started = list(pages), time.process_time()
    tag = learn({path: pages[path] for path in paths[:EXAMPLES]})
    learning, found, times = time.process_time() - started, [], []
    for path in paths[EXAMPLES:]:
        started = time.process_time()
        found.append(tag(path))
        times.append(time.process_time() - started)
    score = f1(found, [pages[path] for path in paths[EXAMPLES:]])
    return f"{learning:.2f} s | {statistics.median(times) * 1000:.1f} ms | {score:.2f}"


def main() -> None:
    print("| Pages | Tool | Learn | Tag a page | F1 |\n|---|---|--:|--:|--:|")
    for name, size in SIZES.items():
        with tempfile.TemporaryDirectory() as folder:
            pages = {Path(folder, f"{n}.html"): product(n) for n in range(EXAMPLES + TESTS)}
            for path, fields in pages.items():
                path.write_text(page(fields, size), encoding="utf-8")
            for tool, learn in (("tabletrail", ours), ("autoscraper", peer)):
                print(f"| {name}, {path.stat().st_size // 1000} kB | {tool} | {measure(learn, pages)} |", flush=True)


if __name__ == "__main__":
    main()
