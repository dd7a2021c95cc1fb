import re
import traceback
from pathlib import Path

import msgspec
import pytest

from tabletrail.config import sitefile
from tabletrail.config.corrections import to_settings
from tabletrail.config.settings import (
    ColumnChoice,
    Credentials,
    LinkChoice,
    Links,
    RelationChoice,
    Scope,
    Settings,
    TaggerChoice,
)
from tabletrail.errors import UsageError

MANUAL = Path(__file__).parents[2] / "docs/site-file.md"


@pytest.fixture
def load(tmp_path):
    def run(content):
        file = tmp_path / "site.toml"
        file.write_bytes(content.encode() if isinstance(content, str) else content)
        return to_settings(sitefile.read(file))

    return run


def refusal(load, content):
    with pytest.raises(UsageError) as caught:
        load(content)
    return str(caught.value)


def test_what_is_dumped_loads_again_without_credentials(load, tmp_path):
    (tmp_path / "model.json").touch()
    public = Settings(
        name="fleet",
        start=["https://example.org/?to=a@b"],
        delay=0.0,
        scope=Scope(deny=[r'\b"x\d']),
        links=Links(skip=LinkChoice(columns=["Größe"], css=["a.edit::attr(href)"], xpath=["//a"])),
        relations={
            "порты": RelationChoice(keep=False, columns={"a.b": ColumnChoice(type="text")}),
        },
        taggers=[TaggerChoice(column="Ship", model=str(tmp_path / "model.json"))],
    )
    private = msgspec.structs.replace(
        public, start=["https://me:hunter2@example.org/?to=a@b"], request=Credentials(password="hunter2")
    )

    text = sitefile.dump(private)

    assert "hunter2" not in text
    assert load(text) == public
    assert sitefile.dump(Settings()) == "version = 1\n"


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
def test_files_as_editors_save_them(load, encoding, line_end):
    text = f'name = "ærø"{line_end}start = "https://example.org/"{line_end}'
    assert load(text.encode(encoding)) == Settings(name="ærø", start=["https://example.org/"])


def test_a_model_is_found_from_the_files_folder(load, tmp_path):
    (tmp_path / "models").mkdir()
    (tmp_path / "models/ship.json").touch()
    settings = load("[[taggers]]\ncolumn = 'Ship'\nmodel = 'models\\ship.json'")
    assert settings.taggers[0].model == str(tmp_path / "models/ship.json")


def test_variables_are_filled_in_once(load, monkeypatch):
    monkeypatch.setenv("SECRET", "a${SECRET}\\1\n")
    settings = load('[request]\npassword = "$${SECRET} $5"\nheaders = {Authorization = "Bearer ${SECRET}"}')
    assert settings.request == Credentials(password="${SECRET} $5", headers={"Authorization": "Bearer a${SECRET}\\1"})


@pytest.mark.parametrize(
    ("text", "key", "hint"),
    [
        ("dept = 1", "dept", "Did you mean depth?"),
        ("max-pages = 1", "max-pages", "Did you mean max_pages?"),
        ("url = 'x'", "url", "Did you mean start?"),
        ("zzz = 1", "zzz", "The keys here are: name, start"),
        ("[scope]\ndepth = 1", "scope.depth", "top of the file"),
        ("deny = []", "deny", "under [scope]"),
        ("depth = '2'", "depth", "without quotes"),
        ("depth = true", "depth", "whole number"),
        ("depth = -1", "depth", "at least 0"),
        ("delay = nan", "delay", "must be a number"),
        ("freeze = 'yes'", "freeze", "true or false"),
        ("links = 1", "links", "only, follow, skip, pager"),
        ("name = '_x'", "name", "cannot name a site"),
        ("start = ['example.org']", "start", "https://"),
        ("start = ['https://example.org/${KEY}']", "start", "only under [request]"),
        ("locale = 'klingon'", "locale", "en-GB"),
        ("scope.hosts = ['https://example.org']", "scope.hosts", "bare host names"),
        ("scope.deny = ['*.pdf']", "scope.deny", "Write .*"),
        ('scope.deny = ["\\bedit"]', "scope.deny", "single quotes"),
        ("scope.deny = ['']", "scope.deny", "every URL"),
        ("links.skip.css = ['//a']", "links.skip.css", "under the key xpath"),
        ("links.pager.xpath = ['//a[']", "links.pager.xpath", "XPath 1.0"),
        ("relations.ships.name = 'Order Lines'", "relations.ships.name", "Did you mean order_lines?"),
        ("relations.s.columns.'a b'.type = 'integer'", 'relations.s.columns."a b".type', "Did you mean bigint?"),
        ("relations.s.columns.a.type = ['text']", "relations.s.columns.a.type", "must be one of"),
        ("[[taggers]]\ncolumn = 'x'", "taggers.model", "is missing"),
        ("[[taggers]]\ncolumn = 'x'\nmodel = 'absent'", "taggers.model", "there is no file"),
        ("request.password = '${NOT_SET_ANYWHERE}'", "request.password", "NOT_SET_ANYWHERE is not set"),
        ("version = '1'", "version", "version = 1"),
    ],
)
def test_a_mistake_comes_with_its_key_and_a_hint(load, text, key, hint):
    [_, line] = refusal(load, text).splitlines()
    assert line.startswith(f"  {key}: ")
    assert hint in line


def test_all_mistakes_are_listed_at_once(load):
    message = refusal(load, "dept = 1\ndelay = 'x'\n[scope]\ndeny = ['(', 'fine', '[']")
    assert re.findall(r"(?m)^  (\S+):", message) == ["dept", "delay", "scope.deny", "scope.deny"]


@pytest.mark.parametrize(
    ("content", "hint"),
    [
        ("name = “fleet”", "straight quotes"),
        ("\nname = fleet\n", 'line 2, column 8). Put text in "quotes"'),
        ('name = "C:\\models"', "single quotes"),
        ("freeze = True", "small letters"),
        ("delay = 1,5", "decimal point"),
        ("depth: 2", "key = value"),
        ("[relations.порты]", "ASCII"),
        ("depth = 1\ndepth = 2", "only once"),
        ("name = 'ærø'".encode("cp1252"), "Save it as UTF-8"),
        ("version = 2\nnew_key = 1", "Upgrade tabletrail"),
        ("# nothing\n", "is empty"),
        pytest.param("a = " + "[" * 5000, "nested too deeply", id="deep"),
        pytest.param("depth = " + "9" * 5000, "not valid TOML", id="long number"),
        pytest.param("#" * 2**21, "too large", id="large"),
    ],
)
def test_files_that_cannot_be_read(load, content, hint):
    assert hint in refusal(load, content)


def test_a_missing_file(tmp_path):
    with pytest.raises(UsageError, match="No such file"):
        sitefile.read(tmp_path / "absent.toml")


@pytest.mark.parametrize(
    "text",
    [
        "password = hunter2",
        "pasword = 'hunter2'",
        "password = ['hunter2']",
        "proxy = 'http://me:hunter2@proxy:port'",
        "headers = ['Authorization: hunter2']",
        "headers = {'Authorization: hunter2' = 'x'}",
        'headers = {A = "hunter2\\nB: c"}',
    ],
)
def test_no_message_shows_a_credential(load, text):
    with pytest.raises(UsageError) as caught:
        load(f"[request]\n{text}")
    assert "hunter2" not in "".join(traceback.format_exception(caught.value))


def test_the_manuals_examples_load(load, tmp_path, monkeypatch):
    manual = MANUAL.read_text(encoding="utf-8")
    monkeypatch.setenv("HARBOUR_TOKEN", "x")
    (tmp_path / "ship.model").touch()

    for example in re.findall(r"(?s)```toml\n(.*?)```", manual):
        assert load(example) != Settings()
