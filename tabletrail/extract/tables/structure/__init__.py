"""Decides what a table is: data or not, its layout, a label for each row, and which cells are headers."""

from tabletrail.extract.tables.structure.analysis import analyse, as_decided
from tabletrail.extract.tables.structure.model import Structure
from tabletrail.extract.tables.structure.screen import rules_out
from tabletrail.extract.tables.structure.trained import Models

__all__ = ["Models", "Structure", "analyse", "as_decided", "rules_out"]
