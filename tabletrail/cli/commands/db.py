import shlex
from typing import TYPE_CHECKING

import click

from tabletrail.cli.options import db_option

if TYPE_CHECKING:
    from tabletrail.store.server.cluster import Cluster


@click.group(invoke_without_command=True)
@db_option
@click.pass_context
def db(context: click.Context, db: str | None) -> None:
    """Show the state of the database, and how to connect other tools to it."""
    if context.invoked_subcommand:
        if db is not None:
            raise click.UsageError(f"`db {context.invoked_subcommand}` is for the private cluster, and takes no --db.")
        return
    from tabletrail.store.server.connection import describe, named_server, private_cluster

    server = named_server(db)
    facts = {"Server": describe(server)} | _contents(server) if server else _cluster_facts(private_cluster())
    for label, fact in facts.items():
        click.echo(f"{label:<8} {fact}")


@db.command()
def url() -> None:
    """Start the private cluster if need be, and print its URL."""
    from tabletrail.store.server.connection import private_cluster

    click.echo(private_cluster().start())


@db.command()
def stop() -> None:
    """Stop the private cluster. The next command that needs it starts it again."""
    from tabletrail.store.server.connection import private_cluster

    stopped = private_cluster().stop()
    click.echo("Stopped the private cluster." if stopped else "The private cluster is not running.", err=True)


def _cluster_facts(cluster: "Cluster") -> dict[str, str]:
    facts = {"Server": "tabletrail's private cluster", "Data": str(cluster.data)}
    major = cluster.major()
    if major is None:
        return facts | {"State": "not made yet; the first crawl, or `tabletrail db url`, makes it"}
    if cluster.pid() is None:
        return facts | {"State": f"stopped (PostgreSQL {major}); any command, or `tabletrail db url`, starts it"}
    url = cluster.start()
    return facts | _contents(url) | {"URL": url, "Connect": f"psql {shlex.quote(url)}", "Log": str(cluster.log)}


def _contents(url: str) -> dict[str, str]:
    from tabletrail.store.server.connection import connect, server_version
    from tabletrail.store.sites import all_sites

    with connect(url) as connection:
        return {
            "State": f"running (PostgreSQL {server_version(connection)})",
            "Sites": ", ".join(site.name for site in all_sites(connection)) or "none yet",
        }


COMMANDS = [db]
