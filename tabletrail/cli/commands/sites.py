import click

from tabletrail.cli.options import db_option, name_option
from tabletrail.cli.render.rows import format_option, print_rows


@click.command()
@name_option
@db_option
@click.option("--mermaid", is_flag=True, help="Print a Mermaid diagram instead.")
def schema(name: str | None, db: str | None, mermaid: bool) -> None:
    """Print a site's tables, keys and views as SQL."""
    from tabletrail.base.wording import printable
    from tabletrail.schema.sql import ddl, diagram
    from tabletrail.store.server.connection import connect, resolve
    from tabletrail.store.sites import find_site

    with connect(resolve(db)) as connection:
        site = find_site(connection, name)
    text = diagram.mermaid(site.published()) if mermaid else ddl.script(site.name, site.published())
    click.echo("\n".join(map(printable, text.rstrip().split("\n"))))


@click.command()
@db_option
@format_option
def sites(db: str | None, form: str) -> None:
    """List the sites in the database."""
    from tabletrail.store.runs import list_runs
    from tabletrail.store.server.connection import connect, resolve
    from tabletrail.store.sites import all_sites

    rows = []
    with connect(resolve(db)) as connection:
        for site in all_sites(connection):
            relations = site.plan.relations if site.plan else []
            latest = [(run.started_at.replace(microsecond=0), run.status) for run in list_runs(connection, site, 1)]
            size = len(relations), sum(relation.rows for relation in relations)
            rows.append((site.name, site.kind, *size, *next(iter(latest), (None, None)), " ".join(site.settings.start)))
    columns = ["name", "kind", "relations", "rows", "last_run", "status", "start"]
    print_rows(form, columns, rows, if_none="There is no site yet. To make one: tabletrail crawl URL")


@click.command()
@click.option("--name", metavar="NAME", required=True, help="The site.")
@db_option
@click.option("--yes", is_flag=True, help="Do not ask.")
def drop(name: str, db: str | None, yes: bool) -> None:
    """Delete a site: its schema with all that is in it, its pages and its history."""
    from tabletrail.store.server.connection import connect, resolve
    from tabletrail.store.sites import drop_site, find_site, locked

    with connect(resolve(db)) as connection:
        site = find_site(connection, name)
        if not yes:
            click.confirm(f"Delete {name}, its history, and any views of yours that read it?", abort=True, err=True)
        with locked(connection, name):
            drop_site(connection, find_site(connection, site.name))
    click.echo(f"Dropped {name}.", err=True)


COMMANDS = [sites, schema, drop]
