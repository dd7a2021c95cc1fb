"""The manual matches the product."""

import re
import runpy
import shlex
from itertools import chain
from pathlib import Path

import pytest

from tabletrail.cli import sections
from tabletrail.demo.site import START, serving
from tests.runs.conftest import Fleet

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
REFERENCE = (ROOT / "docs/reference.md").read_text()
GENERATOR = runpy.run_path(ROOT / "docs/make_reference.py")


def blocks(text, language):
    return [body for kind, body in re.findall(r"^```(\w*)\n(.*?)^```", text, re.M | re.S) if kind == language]


def test_the_reference_is_current():
    assert GENERATOR["reference"]() == REFERENCE, "Run: python docs/make_reference.py"


def test_the_reference_explains_every_option_key_and_variable():
    assert not re.findall(r"^- `.*`: $", REFERENCE, re.M)
    sources = [path for path in (ROOT / "tabletrail").rglob("*.py") if path.parent.name != "scrapy"]
    used = {name for path in sources for name in re.findall(r'"(TABLETRAIL_[A-Z_]+)"', path.read_text())}
    assert used == set(re.findall(r"`(TABLETRAIL_[A-Z_]+)`", REFERENCE))


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_example_commands_use_real_options(page):
    known, text = dict(GENERATOR["commands"](chain(*sections().values()))), page.read_text()
    for block in blocks(text, "") + blocks(text, "sh") + blocks(text, "console"):
        for line in re.findall(r"^(?:\$ )?tabletrail (.*)", block.replace("\\\n", " "), re.M):
            words = shlex.split(line if line.count('"') % 2 == 0 else line.partition('"')[0], comments=True)
            command = known.get(" ".join(words[:2])) or known[words[0]]
            options = {name for option in command.params for name in (*option.opts, *option.secondary_opts)}
            assert {word.partition("=")[0] for word in words if word.startswith("--")} <= options | {"--help"}, line


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_to_a_file_and_a_heading(page):
    prose = re.sub(r"```.*?```|`[^`\n]*`", "", page.read_text(), flags=re.S)
    for path, fragment in re.findall(r"\]\(([^)#:]*)(?:#([^)]*))?\)", prose):
        target = page.parent / path if path else page
        assert target.exists(), path
        if fragment:
            headings = re.findall(r"^#+ (.*)", target.read_text().lower(), re.M)
            assert fragment in {re.sub(r"[^\w -]", "", heading).replace(" ", "-") for heading in headings}, path


@pytest.mark.parametrize("page", ["README.md", "docs/tutorial.md"])
def test_commands_print_what_the_page_shows(page, cli, db, tmp_path):
    text = (ROOT / page).read_text()
    (tmp_path / "isles.toml").write_text("".join(blocks(text, "toml")))
    steps = re.findall(r'^\$ tabletrail ((?:"[^"]*"|.)*)\n([^$]*)', "".join(blocks(text, "console")), re.M)
    assert len(steps) == text.count("\n$ ")
    with serving() as start:
        for line, shown in steps:
            arguments = shlex.split(line.replace(f"http://127.0.0.1:8000{START}", start))
            if arguments[0] == "crawl":
                arguments += ["--delay", "0"]
            result = cli(*arguments, env={"TABLETRAIL_DB": db}, cwd=tmp_path)
            assert result.status == 0, result.stderr
            printed = {each.strip() for each in (result.stdout + result.stderr).splitlines()}
            assert {each.strip() for each in shown.splitlines() if each} <= printed, line


def test_the_readme_lists_every_page():
    assert all(f"docs/{page.name}" in PAGES[0].read_text() for page in PAGES[1:])


def test_the_python_and_sql_examples_run(serve, db, tmp_path, monkeypatch):
    monkeypatch.setenv("TABLETRAIL_DB", db)
    monkeypatch.chdir(tmp_path)
    names = {"url": Fleet(serve, db).url}
    for block in blocks((ROOT / "docs/python.md").read_text(), "python"):
        exec(block, names)
    assert names["frame"]["cargo"].sum() == 186 and len(names["ships"]) == 12
    assert (tmp_path / "fleet.sqlite").exists() and len((tmp_path / "ships.csv").read_text().splitlines()) == 13
    [stored] = blocks((ROOT / "docs/database.md").read_text(), "sql")
    assert len(names["site"].query(stored.replace("https://example.org/ships/7", names["url"]))) == 1
    [cells] = blocks((ROOT / "docs/schema.md").read_text(), "sql")
    assert names["site"].query(cells).column("cells") == [["Petrel", "100"]]
    [as_of] = blocks((ROOT / "docs/recrawls.md").read_text(), "sql")
    assert names["site"].query(as_of).columns == names["ships"].columns
