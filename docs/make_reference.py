"""Writes the generated parts of reference.md: the commands from their help, and the site file's keys from `Settings`.

Run it after changing either: python docs/make_reference.py
"""

import ast
import inspect
import json
from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise
from pathlib import Path

import click
from msgspec import inspect as types

from tabletrail.cli import main, options
from tabletrail.config.settings import Settings

PAGE = Path(__file__).with_name("reference.md")
MARK = "<!-- make_reference.py writes the rest of this page. -->\n"
_SHARED_OPTIONS = (options.db_option, options.name_option)
_TYPE_NAMES = {
    types.BoolType: "true or false",
    types.IntType: "whole number",
    types.FloatType: "number",
    types.StrType: "text",
    types.ListType: "list",
    types.DictType: "names and values",
}


def reference() -> str:
    by_hand = PAGE.read_text(encoding="utf-8").partition(MARK)[0]
    return by_hand + "\n".join([MARK, *_site_file_keys(), *_commands()])


def commands(group: click.Group = main, path: str = "") -> Iterator[tuple[str, click.Command]]:
    for name, command in sorted(group.commands.items()):
        yield path + name, command
        if isinstance(command, click.Group):
            yield from commands(command, f"{path}{name} ")


def _commands() -> Iterator[str]:
    shared = [_option_row(option(click.Command("")).params[0]) for option in _SHARED_OPTIONS]
    yield "## Commands\n\nThese two options mean the same wherever a command's usage shows them.\n"
    yield _table(["Option", "Meaning"], shared)
    for name, command in commands():
        rows = [_option_row(each) for each in command.params if isinstance(each, click.Option) and not each.hidden]
        usage = [
            *(piece for piece in command.collect_usage_pieces(click.Context(command)) if piece != "[OPTIONS]"),
            *(f"[{row[0].strip('`')}]" for row in shared if row in rows),
        ]
        paragraphs = inspect.cleandoc(command.help or "").split("\n\n")
        summary = " ".join(" ".join(each.split()) for each in paragraphs if not each.startswith("\b"))
        yield f"### {name}\n\n`{' '.join(['tabletrail', name, *usage])}`\n\n{summary}\n"
        if own := [row for row in rows if row not in shared]:
            yield _table(["Option", "Meaning"], own)


def _option_row(option: click.Parameter) -> list[str]:
    assert isinstance(option, click.Option)
    names = " / ".join([*option.opts, *option.secondary_opts])
    meaning = [option.help or ""]
    if isinstance(option.type, click.Choice):
        meaning.append(f"One of {_listed(option.type.choices)}.")
    elif not option.is_flag:
        names += f" {option.metavar or _metavar(option)}"
    if option.show_default:
        meaning.append(f"Default: `{option.default}`.")
    if option.required:
        meaning.append("Required.")
    return [f"`{names}`", " ".join(meaning).strip()]


def _metavar(option: click.Option) -> str:
    return "N" if isinstance(option.type, click.IntRange) else option.make_metavar(click.Context(main))


def _site_file_keys() -> Iterator[str]:
    yield "## Site file keys\n\n[The site file](site-file.md) shows how to use them.\n"
    headings: dict[type, list[str]] = {}
    for heading, section in _sections(types.type_info(Settings), ""):
        headings.setdefault(section, []).append(heading)
    for section, names in headings.items():
        yield f"### {'At the top of the file' if section is Settings else _listed(names)}\n"
        if section is not Settings and section.__doc__:
            yield " ".join(section.__doc__.split()) + "\n"
        yield _table(["Key", "Value", "Meaning"], _key_rows(section))


def _sections(kind: types.Type, place: str, brackets: str = "[{}]") -> Iterator[tuple[str, type]]:
    """Each section's heading, as a site file spells it, and its class."""
    match kind:
        case types.StructType():
            yield brackets.format(place), kind.cls
            for field in kind.fields:
                yield from _sections(field.type, f"{place}.{field.encode_name}".lstrip("."))
        case types.DictType():
            yield from _sections(kind.value_type, f"{place}.NAME")
        case types.ListType():
            yield from _sections(kind.item_type, place, "[[{}]]")
        case types.UnionType():
            yield from _sections(kind.types[0], place)


def _key_rows(section: type) -> Iterator[list[str]]:
    meanings = _field_docstrings(section)
    info = types.type_info(section)
    assert isinstance(info, types.StructType)
    for field in info.fields:
        meaning = meanings.get(field.name, "")
        if any(_sections(field.type, "")):
            if meaning:
                yield [f"`{field.encode_name}`", "section", meaning]
            continue
        kind = field.type.types[0] if isinstance(field.type, types.UnionType) else field.type
        if field.required:
            meaning += " Required."
        elif isinstance(field.default, int):
            meaning += f" Default: `{json.dumps(field.default)}`."
        value = _listed(kind.values) if isinstance(kind, types.LiteralType) else _TYPE_NAMES[type(kind)]
        yield [f"`{field.encode_name}`", value, meaning.strip()]


def _field_docstrings(section: type) -> dict[str, str]:
    """Python does not keep these, so they are read from the source."""
    [definition] = ast.parse(inspect.getsource(section)).body
    assert isinstance(definition, ast.ClassDef)
    return {
        ast.unparse(field.target): " ".join(ast.literal_eval(below.value).split())
        for field, below in pairwise(definition.body)
        if isinstance(field, ast.AnnAssign) and isinstance(below, ast.Expr)
    }


def _listed(words: Iterable[object]) -> str:
    return ", ".join(f"`{word}`" for word in words)


def _table(headers: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    lines = [" | ".join(cell.replace("|", r"\|") for cell in row) for row in [headers, *rows]]
    head, *body = (f"| {line} |\n" for line in lines)
    return "".join([head, "|---" * len(headers) + "|\n", *body])


if __name__ == "__main__":
    PAGE.write_text(reference(), encoding="utf-8")
