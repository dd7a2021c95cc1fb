"""`train` and `evaluate`: the models that decide what a table is."""

import sys
from pathlib import Path

import click

_FOLDER = click.Path(exists=True, file_okay=False, path_type=Path)
_folders = click.argument("folders", metavar="FOLDER...", nargs=-1, required=True, type=_FOLDER)
_seed = click.option(
    "--seed",
    default=0,
    type=click.IntRange(0, 2**32 - 1),
    metavar="N",
    show_default=True,
    help="The same tables and seed give the same result.",
)


def _report(message: str) -> None:
    click.echo(message, err=True)


@click.command()
@_folders
@click.option(
    "--out", required=True, type=click.Path(file_okay=False, path_type=Path), help="The folder for the models."
)
@click.option(
    "--generated",
    metavar="N",
    type=click.IntRange(200),
    help="How many generated tables to learn from as well. Default: as many as the shipped models did.",
)
@_seed
def train(folders: tuple[Path, ...], out: Path, generated: int | None, seed: int) -> None:
    """Train the table models on folders of labelled tables.

    Only tables whose split is "train", or not given, are used. Set TABLETRAIL_MODELS to the new folder, and every
    command will use the models in it.
    """
    from tabletrail.config.models import VARIABLE
    from tabletrail.extract.tables.structure import trained
    from tabletrail.training import examples, training

    tables = examples.load(folders, "train")
    trained.save(training.train(tables, seed=seed, generated=generated or training.GENERATED, report=_report), out)
    _report(f"Trained on {len(tables):,} labelled tables. To use the models, set {VARIABLE}={out.resolve()}")


@click.command()
@_folders
@click.option("--models", type=_FOLDER, help="Default: $TABLETRAIL_MODELS, else the shipped models.")
@click.option("--split", metavar="NAME", help='The tables to measure on. Default: "check", or "train" with --folds.')
@click.option("--folds", metavar="N", type=click.IntRange(2, 20), help="Cross-validate by group, training N times.")
@click.option("--compare", is_flag=True, help="Also measure the CRF alone, k-means and the coral reef.")
@click.option("--json", "as_json", is_flag=True, help="Print JSON.")
def evaluate(
    folders: tuple[Path, ...], models: Path | None, split: str | None, folds: int | None, compare: bool, as_json: bool
) -> None:
    """Measure the table models on folders of labelled tables."""
    from msgspec.structs import astuple

    from tabletrail.config.models import table_models
    from tabletrail.extract.tables.structure import trained
    from tabletrail.output import formats
    from tabletrail.training import evaluation, examples

    if folds and models:
        raise click.UsageError("--folds trains its own models, so it cannot be used with --models")
    tables = examples.load(folders, split or ("train" if folds else "check"))
    if folds:
        trials = evaluation.cross_validation(tables, folds, _report)
    else:
        trials = iter([(trained.load(models) if models else table_models(), tables)])
    rows = [
        [round(value, 3) if isinstance(value, float) else value for value in astuple(scores)]
        for scores in evaluation.measure(trials, compare=compare)
    ]
    (formats.write_json if as_json else formats.write_table)(
        sys.stdout, list(evaluation.Scores.__struct_fields__), rows
    )


COMMANDS = [train, evaluate]
