"""Which trained table models to use."""

import os
from functools import cache
from pathlib import Path

from tabletrail.extract.tables.structure import trained

VARIABLE = "TABLETRAIL_MODELS"


def table_models() -> trained.Models:
    """Those in the folder that TABLETRAIL_MODELS names, else the shipped ones. Each process loads them once."""
    return _loaded(os.environ.get(VARIABLE, ""))


@cache
def _loaded(folder: str) -> trained.Models:
    return trained.load(Path(folder).expanduser() if folder else trained.SHIPPED)
