import sys
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from tabletrail.cli.options import INCOMPLETE, json_option
from tabletrail.errors import TabletrailError, UsageError

if TYPE_CHECKING:
    from tabletrail.tagging import Learnt, Tagged

_EXAMPLE_FILES = (".json", ".csv", ".tsv")
_SURE = 0.9
_MISSING_SHOWN = 20

render_option = click.option("--render", is_flag=True, help="Load each URL in a browser first.")


def _pairs(_: click.Context, option: click.Parameter, given: tuple[str, ...]) -> dict[str, str]:
    pairs = {name.strip(): value.strip() for name, _, value in (each.partition("=") for each in given)}
    if len(pairs) < len(given) or not all((*pairs, *pairs.values())):
        raise click.BadParameter(f"write it as {option.metavar}, once for each field")
    return pairs


@click.group()
def tag() -> None:
    """Learn to find fields outside tables from a few examples, and tag other pages. Needs no database."""


@tag.command()
@click.argument("sources", metavar="EXAMPLES.json|EXAMPLES.csv|PAGE...", nargs=-1, required=True)
@click.option("--out", metavar="MODEL", required=True, help="The file to write the tagger to.")
@click.option("--css", metavar="FIELD=SELECTOR", multiple=True, callback=_pairs, help="Picks a field's examples.")
@click.option("--xpath", metavar="FIELD=XPATH", multiple=True, callback=_pairs, help="The same, in XPath.")
@render_option
@json_option
def learn(sources: tuple[str, ...], out: str, as_json: bool, **options: Any) -> None:
    """Learn a tagger from about six pages of one site.

    EXAMPLES holds each page's values, as {"PATH or URL": {"FIELD": ["VALUE"]}}, or as CSV with a column for the page
    and one for each field. Given pages instead, it learns what --css and --xpath pick in them, or else their own
    JSON-LD, Microdata or RDFa.
    """
    from tabletrail import tagging
    from tabletrail.output.formats import to_json

    tagging.check_destination(out)
    first, has_selectors = sources[0], options["css"] or options["xpath"]
    is_page = "://" in first or has_selectors or Path(first).suffix.lower().endswith(("htm", "html"))
    is_typed = len(sources) == 1 and (not is_page or ("://" not in first and first.lower().endswith(_EXAMPLE_FILES)))
    learnt = tagging.learn(first if is_typed else sources, **options)
    tagging.save(learnt.tagger, out)
    if as_json:
        click.echo(to_json({"model": out, "fields": learnt.fields, "missing": learnt.missing}))
    else:
        _show_lesson(learnt, out)
    # Metadata holds much that a page does not show, and nobody asked for that.
    if learnt.missing and (is_typed or has_selectors):
        sys.exit(INCOMPLETE)


def _show_lesson(learnt: "Learnt", out: str) -> None:
    from tabletrail.output.formats import write_table

    rows = []
    for field in learnt.fields:
        notes = {
            "not found, so not learnt": not field.pages,
            "repeated": field.repeated,
            "optional": field.optional,
            "unchecked: give it on more pages": field.pages and field.confidence is None,
            "unsure: check its examples, or give more": field.confidence is not None and field.confidence < _SURE,
        }
        sure = "" if field.confidence is None else f"{field.confidence:.0%}"
        rows.append((field.name, field.pages, sure, ", ".join(note for note, holds in notes.items() if holds)))
    write_table(sys.stdout, ["field", "pages", "confidence", "notes"], rows)
    sys.stdout.flush()
    for missing in learnt.missing[:_MISSING_SHOWN]:
        _say(f"Not found: {missing.field} {missing.value[:80]!r} in {missing.source}")
    if (more := len(learnt.missing) - _MISSING_SHOWN) > 0:
        _say(f"{more:,} more examples were not found; --json lists them all.")
    _say(f"Wrote {out}.")


@tag.command()
@click.argument("model")
@click.argument("sources", metavar="PATH|URL...", nargs=-1, required=True)
@click.option("--json", "as_json", is_flag=True, help="Print a line of JSON for each page.")
@click.option("--csv", "as_csv", is_flag=True, help="Print CSV, with a row for each page.")
@click.option(
    "--markup", type=click.Choice(["rdfa", "microdata", "json-ld"]), help="Give the page with the tags written in."
)
@click.option("--out-dir", type=click.Path(file_okay=False, path_type=Path), help="With --markup, write files here.")
@click.option("--overwrite", is_flag=True, help="Replace files in --out-dir.")
@click.option(
    "--vocabulary", metavar="URL", default="https://schema.org/", show_default=True, help="The vocabulary for --markup."
)
@click.option("--type", "kind", metavar="TERM", default="", help="What a page is about, such as Book. Default: Thing.")
@click.option(
    "--term", "terms", metavar="FIELD=TERM", multiple=True, callback=_pairs, help="A field's name in the vocabulary."
)
@render_option
def apply(model: str, sources: tuple[str, ...], as_json: bool, as_csv: bool, **options: Any) -> None:
    """Find a tagger's fields in saved pages or URLs."""
    from tabletrail import tagging
    from tabletrail.output.formats import to_json

    markup, folder = options["markup"], options["out_dir"]
    if as_json + as_csv + bool(markup) > 1:
        raise click.UsageError("choose one of --json, --csv and --markup")
    if not markup and (folder or options["kind"] or options["terms"]):
        raise click.UsageError("--out-dir, --type and --term go with --markup")
    if markup and len(sources) > 1 and not folder:
        raise click.UsageError("--markup prints one page; for several, add --out-dir")
    tagger, failures = tagging.load(model), list[str]()
    vocabulary = tagging.Vocabulary(options["vocabulary"], options["kind"], options["terms"])
    pages = tagging.apply(tagger, sources, markup=markup, vocabulary=vocabulary, render=options["render"])
    pages = _noting_failures(pages, failures)
    if as_json:
        for page in pages:
            sys.stdout.buffer.write(f"{to_json(page)}\n".encode(errors="backslashreplace"))
    elif folder:
        _write_pages(pages, folder, options["overwrite"])
    elif markup:
        _print_page(next(pages).html)
    else:
        _print_fields((page for page in pages if not page.error), [field.name for field in tagger.fields], as_csv)
    sys.stdout.flush()
    if failures:
        sys.exit(TabletrailError.exit_status if len(failures) == len(sources) else INCOMPLETE)


def _noting_failures(pages: Iterable["Tagged"], failures: list[str]) -> Iterator["Tagged"]:
    for page in pages:
        if page.error:
            failures.append(page.source)
            _say(f"tabletrail: {page.source}: {page.error}")
        yield page


def _print_fields(pages: Iterable["Tagged"], names: list[str], as_csv: bool) -> None:
    from tabletrail.cli.render.rows import print_rows
    from tabletrail.extract.model import SEPARATOR

    rows = [(page.source, *(SEPARATOR.join(page.fields[name]) or None for name in names)) for page in pages]
    print_rows("csv" if as_csv else "table", ["source", *names], rows)


def _print_page(html: str) -> None:
    from tabletrail.base.wording import printable

    shown = "\n".join(map(printable, html.split("\n"))) if sys.stdout.isatty() else html
    sys.stdout.buffer.write(shown.encode(errors="xmlcharrefreplace"))


def _write_pages(pages: Iterable["Tagged"], folder: Path, overwrite: bool) -> None:
    from tabletrail.base.wording import printable
    from tabletrail.extract.names import identifier, unique
    from tabletrail.output.destination import new_file

    taken: set[str] = set()
    for page in (page for page in pages if not page.error):
        taken.add(name := unique(identifier(Path(page.source).stem, "page"), taken))
        path = folder / f"{name}.html"
        try:
            with new_file(path, overwrite) as draft:
                draft.write_bytes(page.html.encode(errors="xmlcharrefreplace"))
        except OSError as error:
            raise UsageError(f"cannot write {path}: {error.strerror}") from error
        click.echo(printable(str(path)))


def _say(message: str) -> None:
    from tabletrail.base.wording import printable

    click.echo(printable(message), err=True)


COMMANDS = [tag]
