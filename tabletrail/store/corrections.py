"""Each site's corrections. A change adds a revision, and the latest revision counts."""

import msgspec

from tabletrail.config.corrections import Corrections, difference, without_credentials
from tabletrail.config.sitefile import VERSION
from tabletrail.store.server.connection import Connection
from tabletrail.store.sites import StoredSite


def load_corrections(connection: Connection, site: StoredSite) -> Corrections:
    """Read as text, since some connections load the numbers in JSON as decimals."""
    query = "SELECT kept::text, site_file::text FROM _tabletrail.correction WHERE site_id = %s ORDER BY revision DESC"
    return Corrections(*map(msgspec.json.decode, connection.execute(f"{query} LIMIT 1", [site.id]).fetchone() or ()))


def save_corrections(connection: Connection, site: StoredSite, corrections: Corrections) -> None:
    """Call this with the site locked. Credentials are left out, and so is the name, which the site itself holds."""
    kept, site_file = (
        difference(without_credentials(layer), {"name": layer.get("name")})
        for layer in (corrections.kept, corrections.site_file)
    )
    if Corrections(kept, site_file) != load_corrections(connection, site):
        connection.execute(
            """INSERT INTO _tabletrail.correction (site_id, revision, version, kept, site_file)
            SELECT %(site)s, coalesce(max(revision), 0) + 1, %(version)s, %(kept)s, %(site_file)s
            FROM _tabletrail.correction WHERE site_id = %(site)s""",
            {"site": site.id, "version": VERSION, "kept": _json(kept), "site_file": _json(site_file)},
        )


def _json(document: object) -> str:
    return msgspec.json.encode(document).decode()
