"""Types a column as a whole: gather `Evidence` from its cells, `decide` its type, then `convert` the cells."""

from tabletrail.extract.values.conversion import Converted, convert, to_python
from tabletrail.extract.values.decision import decide
from tabletrail.extract.values.evidence import Evidence
from tabletrail.extract.values.model import ColumnType

__all__ = ["ColumnType", "Converted", "Evidence", "convert", "decide", "to_python"]
