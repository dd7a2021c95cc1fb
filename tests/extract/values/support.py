from tabletrail.extract.values import Evidence, convert, decide


def typed(cells, **context):
    """The type of a column and its converted cells."""
    evidence = Evidence()
    evidence.add(cells)
    column = decide(evidence, **context)
    converted = convert(column, cells)
    assert column.misfits == sum(text is not None for text in converted.misfits or [])
    return column, converted


def read(cells, **context):
    """A column's type and values, with `|` between cells and `~` for null."""
    column, converted = typed(cells.split("|"), **context)
    return column.sql, "|".join("~" if value is None else value for value in converted.values)
