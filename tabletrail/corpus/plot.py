"""Draws the distribution of table sizes as a heat map. It holds no text from any page."""

from math import log1p
from pathlib import Path

from tabletrail.corpus.counting import Stats
from tabletrail.errors import UsageError
from tabletrail.output.destination import new_file

_WIDTH, _HEIGHT = 58, 28
_LEFT, _TOP, _RIGHT, _BOTTOM = 96, 40, 16, 52
_INK, _PALE, _DEEP = "#1f2933", (232, 241, 250), (8, 69, 148)


def write_plot(stats: Stats, path: Path, overwrite: bool = False) -> None:
    if path.suffix.lower() != ".svg":
        raise UsageError(f"the plot is an SVG picture, so its name must end in .svg, and {path.name} does not.")
    with new_file(path, overwrite) as draft:
        draft.write_text(svg(stats), encoding="utf-8")


def svg(stats: Stats) -> str:
    distribution = stats.distribution
    right, bottom = _LEFT + _WIDTH * len(distribution.columns), _TOP + _HEIGHT * len(distribution.rows)
    most = max(map(max, distribution.tables))
    title = f"{stats.tables:,} tables by size"
    parts = [f"<title>{title}</title>", '<rect width="100%" height="100%" fill="#fff"/>']
    for r, (label, counts) in enumerate(zip(distribution.rows, distribution.tables, strict=True)):
        y = bottom - _HEIGHT * (r + 1)
        parts.append(_text(_LEFT - 8, y + 18, label, 'text-anchor="end"'))
        parts += [_square(_LEFT + _WIDTH * c, y, count, most) for c, count in enumerate(counts)]
    for c, label in enumerate(distribution.columns):
        parts.append(_text(_LEFT + _WIDTH * c + _WIDTH // 2, bottom + 16, label))
    middle = (_TOP + bottom) // 2
    parts += [
        _text((_LEFT + right) // 2, 24, title, 'font-size="15" font-weight="600"'),
        _text((_LEFT + right) // 2, bottom + 40, "Columns"),
        _text(20, middle, "Rows", f'transform="rotate(-90 20 {middle})"'),
    ]
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" role="img" viewBox="0 0 {right + _RIGHT} {bottom + _BOTTOM}" '
        f'font-family="sans-serif" font-size="12" text-anchor="middle" fill="{_INK}">\n'
        + "\n".join(parts)
        + "\n</svg>\n"
    )


def _square(x: int, y: int, count: int, most: int) -> str:
    """The shade is logarithmic, since a few sizes hold most of any corpus."""
    depth = log1p(count) / log1p(most) if count else 0
    shade = "#" + "".join(f"{round(pale + (deep - pale) * depth):02x}" for pale, deep in zip(_PALE, _DEEP, strict=True))
    box = f'<rect x="{x}" y="{y}" width="{_WIDTH - 1}" height="{_HEIGHT - 1}" fill="{shade if count else "#f7f8fa"}"/>'
    ink = f'fill="{"#fff" if depth > 0.6 else _INK}" font-size="11"'
    return box + (_text(x + _WIDTH // 2, y + 18, f"{count:,}", ink) if count else "")


def _text(x: int, y: int, text: str, attributes: str = "") -> str:
    return f'<text x="{x}" y="{y}" {attributes}>{text}</text>'
