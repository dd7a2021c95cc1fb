"""The site file: `Settings` in TOML."""

import io
import os
import re
import tomllib
from pathlib import Path
from typing import Any

import msgspec
from w3lib.encoding import read_bom

from tabletrail.base.wording import printable
from tabletrail.config.settings import Credentials, Settings
from tabletrail.config.sitefile.meaning import VARIABLE, check_meaning
from tabletrail.config.sitefile.shape import Mistakes, check_shape, key_of
from tabletrail.errors import UsageError

VERSION = 1
_LARGEST_BYTES = 1 << 20

# What is likely wrong with a line that is not TOML. The line itself is never shown, as it may hold a password.
_SYNTAX_HINTS = (
    (r"[“”‘’„]", "Use straight quotes, not typographic ones."),
    (r"[\u00a0\u200b\u202f\u3000]", "The line holds a special space; type an ordinary one."),
    (r'"[^"]*\\', "Put text with backslashes in 'single quotes'."),
    (r"=\s*(True|False|TRUE|FALSE|[Yy]es|[Nn]o)\b", "Write true or false, in small letters."),
    (r"=\s*\d+,\d", "Write a number with a decimal point and no separators."),
    (r"""=\s*(?!true|false)[^\s"'\[{\d]""", 'Put text in "quotes".'),
    (r"^\s*[\w.-]+\s*:", "Write key = value."),
    (r"""^[^="'#]*[^\x00-\x7f]""", 'Put a key with other than ASCII letters in "quotes".'),
)


def load(path: str | os.PathLike[str]) -> Settings:
    """Read a site file. One `UsageError` lists all of its mistakes."""
    file = Path(path)
    document = _parse(file)
    if not document:  # Taking it for "all defaults" would undo a site's corrections.
        raise UsageError(f"the site file {file} is empty.")
    _check_version(file, document.pop("version", VERSION))
    mistakes: Mistakes = []
    document = check_shape(document, Settings, mistakes)
    if "request" in document:
        document["request"] = _fill_variables(document["request"], "request", mistakes)
    settings = msgspec.convert(document, Settings)
    for tagger in settings.taggers:
        tagger.model = os.path.normpath(file.absolute().parent / _native(tagger.model))
    mistakes += check_meaning(settings)
    if mistakes:
        count = "a mistake" if len(mistakes) == 1 else f"{len(mistakes)} mistakes"
        lines = [f"{file} has {count}:", *(f"  {key}: {problem}" for key, problem in mistakes)]
        raise UsageError("\n".join(map(printable, lines)))
    return settings


def dump(settings: Settings) -> str:
    """The site file for these settings, without defaults and without credentials."""
    import tomlkit

    start = [re.sub(r"^([^/?#]*//)?[^/?#]*@", r"\1", url) for url in settings.start]
    public = msgspec.to_builtins(msgspec.structs.replace(settings, start=start, request=Credentials()))
    # Sections that are all defaults come out as empty tables.
    public["links"] = {name: choice for name, choice in public.get("links", {}).items() if choice}
    return tomlkit.dumps({"version": VERSION} | {key: value for key, value in public.items() if value != {}})


def _parse(file: Path) -> dict[str, Any]:
    try:
        with file.open("rb") as opened:
            content = opened.read(_LARGEST_BYTES + 1)
    except OSError as error:
        raise UsageError(f"cannot read the site file {file}: {error.strerror}.") from None
    if len(content) > _LARGEST_BYTES:
        raise UsageError(f"{file} is over 1 MiB, too large for a site file.")
    encoding, mark = read_bom(content)
    try:
        text = io.TextIOWrapper(io.BytesIO(content.removeprefix(mark or b"")), encoding or "utf-8").read()
        return tomllib.loads(text)
    except UnicodeDecodeError as error:
        line = content.count(b"\n", 0, error.start) + 1
        raise UsageError(f"{file} is not UTF-8 (line {line}). Save it as UTF-8.") from None
    except ValueError as error:
        raise UsageError(printable(f"{file} is not valid TOML: {error}. {_syntax_hint(text, error)}".strip())) from None
    except RecursionError:
        raise UsageError(f"{file} is nested too deeply for a site file.") from None


def _syntax_hint(text: str, error: ValueError) -> str:
    if re.match("Cannot (overwrite|declare)", str(error)):
        return "Each key and each [section] may appear only once."
    number = re.search(r"at line (\d+)", str(error))
    line = text.split("\n")[int(number[1]) - 1 if number else -1]
    return next((hint for pattern, hint in _SYNTAX_HINTS if re.search(pattern, line[:500])), "")


def _check_version(file: Path, version: object) -> None:
    if type(version) is not int or version < 1:
        raise UsageError(f"{file} has a mistake:\n  version: write version = {VERSION}, or leave it out.")
    if version > VERSION:
        raise UsageError(
            f"{file} is a site file of version {version}, and this program reads version {VERSION}. Upgrade tabletrail."
        )


def _fill_variables(value: Any, key: str, mistakes: Mistakes) -> Any:
    if isinstance(value, dict):
        return {name: _fill_variables(inner, key_of(key, name), mistakes) for name, inner in value.items()}

    def fill(found: re.Match[str]) -> str:
        if found["escaped"]:
            return found[0][1:]
        if not os.environ.get(found["name"]):
            mistakes.append((key, f"the environment variable {found['name']} is not set, or is empty."))
        # A secret read from a file often brings the file's line end along.
        return os.environ.get(found["name"], "").rstrip("\r\n")

    return VARIABLE.sub(fill, value)


def _native(path: str) -> str:
    """A path as this system writes it, so that a file made on Windows works anywhere."""
    return os.path.expanduser(path.replace("\\", "/"))  # noqa: PTH111 (Path.expanduser raises for an unknown user)
