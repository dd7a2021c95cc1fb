"""The manual matches the product."""

import re
import shlex
from pathlib import Path

import click
import pytest

from tabletrail.cli import main
from tests.runs.conftest import Fleet

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
MANUAL = "\n".join(page.read_text() for page in PAGES)


def blocks(text, language):
    return [body for kind, body in re.findall(r"^```(\w*)\n(.*?)^```", text, re.M | re.S) if kind == language]


def commands(group=main, path=()):
    for name, command in group.commands.items():
        yield (*path, name), command
        if isinstance(command, click.Group):
            yield from commands(command, (*path, name))


@pytest.mark.parametrize("path", [path for path, _ in commands()], ids=" ".join)
def test_every_command_is_described(path):
    assert f"tabletrail {' '.join(path)}" in MANUAL


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_example_commands_use_real_options_and_links_lead_somewhere(page):
    known, text = dict(commands()), page.read_text()
    for block in blocks(text, "") + blocks(text, "sh") + blocks(text, "console"):
        for line in re.findall(r"^(?:\$ )?tabletrail (.*)", block.replace("\\\n", " "), re.M):
            words = shlex.split(line if line.count('"') % 2 == 0 else line.partition('"')[0], comments=True)
            command = known.get(tuple(words[:2])) or known[words[0],]
            options = {name for option in command.params for name in (*option.opts, *option.secondary_opts)}
            assert {word.partition("=")[0] for word in words if word.startswith("--")} <= options | {"--help"}, line
    for target in re.findall(r"\]\(([^)#:]+)(?:#[^)]*)?\)", text):
        assert (page.parent / target).exists(), target


def test_the_readme_lists_every_page():
    assert all(f"docs/{page.name}" in PAGES[0].read_text() for page in PAGES[1:])


def test_the_python_and_sql_examples_run(serve, db, tmp_path, monkeypatch):
    monkeypatch.setenv("TABLETRAIL_DB", db)
    monkeypatch.chdir(tmp_path)
    names = {"url": Fleet(serve, db).url}
    for block in blocks((ROOT / "docs/python.md").read_text(), "python"):
        exec(block, names)
    assert names["frame"]["cargo"].sum() == 186 and len(names["ships"]) == 12
    assert (tmp_path / "fleet.sqlite").exists()
    [cells] = blocks((ROOT / "docs/schema.md").read_text(), "sql")
    assert names["site"].query(cells).column("cells") == [["Petrel", "100"]]
    [as_of] = blocks((ROOT / "docs/recrawls.md").read_text(), "sql")
    assert names["site"].query(as_of).columns == names["ships"].columns
