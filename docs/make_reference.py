"""Writes the generated parts of reference.md: the commands from their help, and the site file's keys from `Settings`.

Run it after changing either: python docs/make_reference.py
"""

import ast
import inspect
import json
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import chain, pairwise
from pathlib import Path

import click
from msgspec import inspect as types

from tabletrail.cli import main, sections
from tabletrail.config.settings import Settings

PAGE = Path(__file__).with_name("reference.md")
MARK = "<!-- make_reference.py writes the rest of this page. -->\n"
_USES_OF_A_SHARED_OPTION = 3
_PLACEHOLDERS = {
    types.BoolType: "true|false",
    types.IntType: "N",
    types.FloatType: "N",
    types.StrType: '"…"',
    types.ListType: "[…]",
    types.DictType: "{…}",
}


def reference() -> str:
    by_hand = PAGE.read_text(encoding="utf-8").partition(MARK)[0]
    return by_hand + "\n".join([MARK, *_site_file_keys(), *_commands()])


def commands(listed: Iterable[click.Command], path: str = "") -> Iterator[tuple[str, click.Command]]:
    """With their subcommands. A group that does nothing by itself is left out."""
    for command in listed:
        name = f"{path}{command.name}"
        if not isinstance(command, click.Group) or command.invoke_without_command:
            yield name, command
        if isinstance(command, click.Group):
            yield from commands(command.commands.values(), f"{name} ")


def _commands() -> Iterator[str]:
    options = {name: _options(command) for name, command in commands(chain(*sections().values()))}
    uses = Counter(option for each in options.values() for option in each)
    shared: dict[str, str] = {}
    for (names, meaning), count in uses.most_common():
        if count >= _USES_OF_A_SHARED_OPTION:
            shared.setdefault(names, meaning)
    yield "## Shared options\n\nThese mean the same in every command that shows them in brackets.\n"
    yield _bullets(sorted(shared.items()))
    for title, section in sections().items():
        yield f"## {title}\n"
        for name, command in commands(section):
            usage = [piece for piece in command.collect_usage_pieces(click.Context(command)) if piece != "[OPTIONS]"]
            usage += [f"[{names.split()[0]}]" for names, meaning in options[name] if shared.get(names) == meaning]
            paragraphs = inspect.cleandoc(command.help or "").split("\n\n")
            summary = " ".join(" ".join(each.split()) for each in paragraphs if not each.startswith("\b"))
            yield f"### {name}\n\n`{' '.join(['tabletrail', name, *usage])}`\n\n{summary}\n"
            if own := [(names, meaning) for names, meaning in options[name] if shared.get(names) != meaning]:
                yield _bullets(own)


def _options(command: click.Command) -> list[tuple[str, str]]:
    return [_described(each) for each in command.params if isinstance(each, click.Option) and not each.hidden]


def _described(option: click.Option) -> tuple[str, str]:
    names = "/".join([*option.opts, *option.secondary_opts])
    meaning = [option.help or ""]
    if isinstance(option.type, click.Choice):
        names += f" {'|'.join(map(str, option.type.choices))}"
    elif not option.is_flag:
        names += f" {option.metavar or _metavar(option)}"
    if option.show_default:
        meaning.append(f"Default: `{option.default}`.")
    if option.required:
        meaning.append("Required.")
    return names, " ".join(meaning).strip()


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
        yield _bullets(_keys(section))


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


def _keys(section: type) -> Iterator[tuple[str, str]]:
    meanings = _field_docstrings(section)
    info = types.type_info(section)
    assert isinstance(info, types.StructType)
    for field in info.fields:
        meaning = meanings.get(field.name, "")
        if any(_sections(field.type, "")):
            if meaning:
                yield field.encode_name, meaning
            continue
        kind = field.type.types[0] if isinstance(field.type, types.UnionType) else field.type
        if field.required:
            meaning += " Required."
        elif isinstance(field.default, int):
            meaning += f" Default: `{json.dumps(field.default)}`."
        value = (
            "|".join(map(json.dumps, kind.values)) if isinstance(kind, types.LiteralType) else _PLACEHOLDERS[type(kind)]
        )
        yield f"{field.encode_name}={value}", meaning.strip()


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


def _bullets(items: Iterable[tuple[str, str]]) -> str:
    return "".join(f"- `{term}`: {meaning}\n" for term, meaning in items)


if __name__ == "__main__":
    PAGE.write_text(reference(), encoding="utf-8")
