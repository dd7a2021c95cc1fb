"""Decides what a table is: data or not, its layout, a label for each row, and which cells are headers."""

from tabletrail.extract.structure.analysis import analyse
from tabletrail.extract.structure.model import Structure
from tabletrail.extract.structure.screen import rules_out

__all__ = ["Structure", "analyse", "rules_out"]
