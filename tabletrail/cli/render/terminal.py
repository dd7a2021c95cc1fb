"""Tables and progress for people to read. Text from pages is never read as markup."""

import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager

from rich.console import Console
from rich.table import Table
from rich.text import Text

from tabletrail.base.wording import printable

_LOG_SECONDS = 10


def console(*, stderr: bool = False) -> Console:
    made = Console(stderr=stderr, markup=False, emoji=False, highlight=False, soft_wrap=True)
    if not made.is_terminal:
        made.width = 1000
    return made


def grid(title: str, headers: Sequence[str], rows: Sequence[Sequence[str]], numbers: Sequence[int] = ()) -> Table:
    table = Table(title=title or None, title_justify="left", title_style="bold cyan", box=None, pad_edge=False)
    for index, header in enumerate(headers):
        table.add_column(header, justify="right" if index in numbers else "left", overflow="fold")
    for row in rows:
        table.add_row(*(Text(printable(cell)) for cell in row))
    return table


@contextmanager
def moving_line(opening: str) -> Iterator[Callable[[Text], None]]:
    """One moving line on a terminal; in a log, a line now and then."""
    out, logged = console(stderr=True), time.monotonic()

    def show(line: Text) -> None:
        nonlocal logged
        if out.is_terminal:
            status.update(line)
        elif (now := time.monotonic()) - logged >= _LOG_SECONDS:
            logged = now
            out.print(line)

    with out.status(opening) as status:
        yield show
