"""The site file: `Settings` in TOML."""

import io
import os
import re
import tomllib
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import msgspec
from w3lib.encoding import read_bom

from tabletrail.base.files import read_start
from tabletrail.base.wording import printable
from tabletrail.config.corrections import Document, difference, merged, to_settings, without_credentials
from tabletrail.config.settings import Settings
from tabletrail.config.sitefile.meaning import VARIABLE, check_meaning
from tabletrail.config.sitefile.shape import Mistakes, check_shape, key_of
from tabletrail.errors import UsageError

SiteFile = str | os.PathLike[str] | Mapping[str, Any]
"""The path of one, or what one would hold."""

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


def read(site_file: SiteFile) -> Document:
    """What a site file says. One `UsageError` lists all of its mistakes."""
    if isinstance(site_file, Mapping):
        return check(site_file, "site_file")
    file = Path(site_file)
    content = read_start(file, _LARGEST_BYTES, f"the site file {file}")
    return check(parse(content, str(file)), str(file), file.parent)


def parse(content: bytes, name: str) -> Document:
    """The TOML of a site file, not yet checked. Messages call it `name`."""
    if len(content) > _LARGEST_BYTES:
        raise UsageError(f"{name} is over 1 MiB, too large for a site file.")
    encoding, mark = read_bom(content)
    try:
        text = io.TextIOWrapper(io.BytesIO(content.removeprefix(mark or b"")), encoding or "utf-8").read()
        document = tomllib.loads(text)
    except UnicodeDecodeError as error:
        line = content.count(b"\n", 0, error.start) + 1
        raise UsageError(f"{name} is not UTF-8 (line {line}). Save it as UTF-8.") from None
    except ValueError as error:
        raise UsageError(printable(f"{name} is not valid TOML: {error}. {_syntax_hint(text, error)}".strip())) from None
    except RecursionError:
        raise UsageError(f"{name} is nested too deeply for a site file.") from None
    if not document:  # Taking it for "all defaults" would undo a site's corrections.
        raise UsageError(f"{name} is empty.")
    return document


def check(given: Mapping[str, Any], name: str, folder: Path = Path()) -> Document:
    """The document in its plain form, with variables filled in and with models' paths taken from `folder`."""
    document = merged({}, given)
    _check_version(name, document.pop("version", VERSION))
    mistakes: Mistakes = []
    document = check_shape(document, Settings, mistakes)
    if "request" in document:
        document["request"] = _fill_variables(document["request"], "request", mistakes)
    for tagger in document.get("taggers", []):
        if "model" not in tagger and not tagger.get("content"):
            mistakes.append(("taggers.model", "is missing."))
        elif "model" in tagger:
            tagger["model"] = os.path.normpath(folder.absolute() / _native(tagger["model"]))
    mistakes += check_meaning(to_settings(document))
    if mistakes:
        count = "a mistake" if len(mistakes) == 1 else f"{len(mistakes)} mistakes"
        lines = [f"{name} has {count}:", *(f"  {key}: {problem}" for key, problem in mistakes)]
        raise UsageError("\n".join(map(printable, lines)))
    return document


def dump(settings: Settings) -> str:
    """The site file for these settings, without defaults."""
    return to_toml(msgspec.to_builtins(settings))


def to_toml(document: Document) -> str:
    """Without credentials, and without sections that say nothing."""
    import tomlkit

    public = difference(without_credentials(document), {})
    return tomlkit.dumps(
        {"version": VERSION} | {key: public[key] for key in Settings.__struct_fields__ if key in public}
    )


def _syntax_hint(text: str, error: ValueError) -> str:
    if re.match("Cannot (overwrite|declare)", str(error)):
        return "Each key and each [section] may appear only once."
    number = re.search(r"at line (\d+)", str(error))
    line = text.split("\n")[int(number[1]) - 1 if number else -1]
    return next((hint for pattern, hint in _SYNTAX_HINTS if re.search(pattern, line[:500])), "")


def _check_version(name: str, version: object) -> None:
    if type(version) is not int or version < 1:
        raise UsageError(f"{name} has a mistake:\n  version: write version = {VERSION}, or leave it out.")
    if version > VERSION:
        raise UsageError(
            f"{name} is a site file of version {version}, and this program reads version {VERSION}. Upgrade tabletrail."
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
