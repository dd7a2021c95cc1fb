"""Reads and changes a site's corrections. A change takes effect in the next crawl or build."""

from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

from tabletrail.config import sitefile
from tabletrail.config.corrections import Corrections, Document, difference, merged, without_credentials
from tabletrail.errors import UsageError
from tabletrail.store.corrections import load_corrections, save_corrections
from tabletrail.store.server.connection import Connection
from tabletrail.store.sites import StoredSite, locked


def read(connection: Connection, site: StoredSite) -> Document:
    """The corrections, in the structure of a site file."""
    return {"name": site.name} | difference(load_corrections(connection, site).document, {})


def change(connection: Connection, site: StoredSite, changes: Mapping[str, Any]) -> None:
    """Sets the given keys and leaves the others. None removes a key."""
    if "request" in changes:
        raise UsageError("Credentials are never stored. Give [request] in a site file, or use the environment.")
    _save(connection, site, lambda old: sitefile.check(merged(old, changes), "the change"))


def replace(connection: Connection, site: StoredSite, document: Document) -> None:
    _save(connection, site, lambda old: checked(document, old))


def checked(given: Document, old: Document) -> Document:
    """Corrections from elsewhere, in their plain form. They may not make this machine read a secret or a file."""
    if "request" in given:
        raise UsageError("Credentials are never stored. Remove [request] from the file.")
    taggers = given.get("taggers", [])
    for tagger in taggers if isinstance(taggers, list) else [taggers]:
        if isinstance(tagger, dict) and "model" in tagger and tagger not in old.get("taggers", []):
            raise UsageError("An uploaded file cannot attach other taggers, since their models are files elsewhere.")
    return sitefile.check(given, "the site file")


def _save(connection: Connection, site: StoredSite, revise: Callable[[Document], Document]) -> None:
    with locked(connection, site.as_kind("crawl").name):
        old = load_corrections(connection, site)
        new = without_credentials(revise(old.document))
        if new.pop("name", site.name) != site.name:
            raise UsageError(f'A site cannot be renamed. Write name = "{site.name}", or leave the name out.')
        new["start"] = new.get("start") or old.document.get("start", [])
        overruled = difference(old.site_file, new)
        if overruled and site.site_file and Path(site.site_file).exists():
            raise UsageError(f"The site file {site.site_file} sets {', '.join(_keys(overruled))}. Change it there.")
        site_file = difference(old.site_file, overruled)
        save_corrections(connection, site, Corrections(difference(new, site_file) | {"start": new["start"]}, site_file))


def _keys(document: Document) -> list[str]:
    """Dotted, as in `relations.ships.name`."""
    keys = []
    for key, value in document.items():
        keys += [f"{key}.{inner}" for inner in _keys(value)] if isinstance(value, dict) else [key]
    return keys
