"""All the tuning of Python's garbage collector and of the allocator."""

import atexit
import gc
from collections.abc import Iterator
from contextlib import contextmanager

_PAGES_WORTH_COLLECTING = 5_000


@contextmanager
def without_collection() -> Iterator[None]:
    """For work that makes very many objects, and little garbage that reference counting would miss."""
    enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if enabled:
            gc.enable()


def skip_last_collection() -> None:
    """For a command, whose memory goes back to the system anyway. Python would first look through all of it."""
    atexit.register(gc.freeze)


def free_walk(pages: int) -> None:
    """A walk's pages refer to each other, so they would stay in memory beside those of the build that follows."""
    if pages > _PAGES_WORTH_COLLECTING:
        gc.collect()


def tune_for_many_pages() -> None:
    """For a process that has done its importing, and will now read one page after another."""
    # What was imported lives for good, and a page's objects mostly die by reference counting.
    gc.freeze()
    gc.set_threshold(20_000)
    gc.enable()
    # Once glibc has freed a block this large, it reuses one page's memory for the next (mallopt(3), M_MMAP_THRESHOLD).
    bytes(16 * 2**20)
