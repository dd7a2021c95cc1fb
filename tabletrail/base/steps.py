"""Work that pauses between its steps, so that a step can be done for many pages before the next step begins.

The step's code then stays in the processor's caches, which makes reading several per cent quicker.
"""

from collections.abc import Generator
from typing import TypeVar

T = TypeVar("T")

Steps = Generator[None, None, T]
"""Yields after each step, and returns the result."""


def finished(steps: Steps[T]) -> T:
    while True:
        try:
            next(steps)
        except StopIteration as end:
            result: T = end.value
            return result
