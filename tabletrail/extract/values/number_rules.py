"""Types a column of numbers: whether they are numbers at all, how they are written, and in what unit."""

from collections import defaultdict
from collections.abc import Callable

from msgspec.structs import replace

from tabletrail.extract.values import headers, locales, separators
from tabletrail.extract.values.model import ANY, REFUSALS, CellForm, ColumnType, Context, Forms, having, only_under


def why_codes(forms: Forms, numbers: Forms, no_decimals: str, header: str) -> str:
    """Why a column that reads as numbers holds codes, if it does. `no_decimals` is what `dotted` says."""
    if any(form.unit for form in numbers):
        return ""
    total = sum(numbers.values())
    cells_with: dict[str, int] = defaultdict(int)
    for form, count in numbers.items():
        for trait in form.traits:
            cells_with[trait] += count
    if cells_with["short scale"] == total and not headers.names_count(header):
        return "a cell such as 5k may be an amount or a name"
    kinds = {form.kind: count for form, count in forms.items()}
    plain, dotted = cells_with["plain"], cells_with["like a version"]
    coded = headers.names_code(header) or (cells_with["long"] == total and headers.may_name_code(header))
    if coded and not cells_with["minus"] and not cells_with["separator ,"]:
        return "the header names a code"
    if "digit_code" in kinds and (plain + dotted == total or 50 * kinds["digit_code"] >= total):
        return "codes: some have a leading zero or too many digits for an amount"
    if plain == total:
        return "codes: some have letters" if 50 * kinds.get("letter_code", 0) >= total else no_decimals
    if headers.names_version(header):
        return "the header names a version"
    is_labelled = 50 * kinds.get("version", 0) >= total or headers.names_dotted_label(header)
    if dotted and plain + dotted == total and is_labelled:
        return "versions or section numbers"
    has_commas = cells_with["separator ,"] or cells_with["grouped"] or only_under(numbers, ",")
    if has_commas and (50 * kinds.get("number_list", 0) >= total or headers.names_list(header)):
        return "lists of numbers, such as 3,9,41"
    return no_decimals if plain + cells_with["dotted"] == total else ""


def propose(numbers: Forms, context: Context) -> ColumnType:
    """The type that reads the most of these numbers without a guess."""
    sign, reason = separators.choose(numbers, context)
    column = ColumnType(
        "numeric",
        reason=reason,
        ambiguous=sign is None,
        conventions=(ANY, sign) if sign else (ANY,),
        refused=_refused(numbers, context),
    )
    has_decimals = any(column.convention(form) in form.fractional for form in numbers)
    return column if has_decimals else replace(column, sql="bigint")


def with_units(column: ColumnType, numbers: Forms) -> ColumnType:
    fitting = [form for form in numbers if column.convention(form) is not None]
    # Zero needs no unit, and accounts put the currency on their first and last lines only.
    units = {form.unit for form in fitting if form.unit or "zero" not in form.traits}
    if len(units) == 2 and all("money" in form.traits for form in fitting if form.unit):
        units.discard("")
    return replace(column, mixed_units=True) if len(units) > 1 else replace(column, unit=min(units, default=""))


def _refused(numbers: Forms, context: Context) -> tuple[str, ...]:
    """The spellings that have another likely meaning in this column."""
    present = frozenset().union(*[form.traits for form in numbers])
    if present.isdisjoint(REFUSALS):
        return ()
    language = locales.base_language(context.locale or context.language)
    bare = [form for form in numbers if not form.unit and form.traits.isdisjoint(("zero", "scaled"))]
    doubts: dict[str, Callable[[], bool]] = {
        "bracketed": lambda: not _brackets_negate(numbers, context.header),
        "two triples": lambda: not _spaces_group(numbers, context),
        "billion": lambda: language not in ("", "en"),  # A million millions in French and German.
        "m for million": lambda: bool(bare),
        "out of": lambda: not _are_scores(numbers, context.header),
        "short scale": lambda: not headers.names_count(context.header),
        "decade": lambda: having(numbers, "decade") == sum(n for form, n in numbers.items() if form.unit == "s"),
        "scaled": lambda: _scale_may_carry_over(numbers, bare),
        "△": lambda: _is_arrow("△", numbers) or not (language in ("ja", "ko") or headers.is_cjk(context.header)),
        "▲": lambda: _is_arrow("▲", numbers) or language != "ja",
    }
    return tuple(trait for trait, doubtful in doubts.items() if trait in present and doubtful())


def _are_scores(numbers: Forms, header: str) -> bool:
    """7/10 is a score where all cells are out of ten, and one has decimals or the header says so."""
    is_shown = any(form.fractional for form in numbers) or headers.names_rating(header)
    return is_shown and len({form.unit for form in numbers}) == 1


def _scale_may_carry_over(numbers: Forms, bare: list[CellForm]) -> bool:
    """Below "$1.2 million", a bare 3.4 is likely millions too."""
    with_unit = any(form.unit and "scaled" in form.traits for form in numbers)
    return any(with_unit or form.fractional == form.conventions for form in bare)


def _is_arrow(triangle: str, numbers: Forms) -> bool:
    """Japanese accounts write minus as a triangle, and then write it in no other way."""
    return any(having(numbers, sign) for sign in ("minus", "△", "▲") if sign != triangle)


def _brackets_negate(numbers: Forms, header: str) -> bool:
    """Outside accounts, brackets hold years, ranks, last season's figures and standard errors."""
    if having(numbers, "minus"):
        return False
    if having(numbers, "money") or headers.names_account(header):
        return True
    bracketed = [form for form in numbers if "bracketed" in form.traits]
    others = [form for form in numbers if "bracketed" not in form.traits]
    if any("year" in form.traits for form in bracketed) or {f.unit for f in bracketed} - {f.unit for f in others}:
        return False
    return any(form.unit == "%" or form.traits & {"grouped", "separator ,"} for form in others)


def _spaces_group(numbers: Forms, context: Context) -> bool:
    if having(numbers, "spaced") > having(numbers, "two triples"):
        return True
    if having(numbers, "grouped") or having(numbers, "ungrouped") or having(numbers, "separator ,"):
        return False
    return separators.language_separators(context)[0] != "." or headers.names_count(context.header)
