import pytest

from tabletrail import tagging
from tests.extract.tagger.support import book, book_page, learn


@pytest.fixture(scope="session")
def books():
    return learn([(book_page(n), book(n)) for n in range(6)]).tagger


@pytest.fixture
def model(books, tmp_path):
    tagging.save(books, tmp_path / "books.model")
    return tmp_path / "books.model"


@pytest.fixture
def saved(tmp_path):
    """Paths of the twelve books' pages."""
    paths = [tmp_path / f"book {n}.html" for n in range(12)]
    for n, path in enumerate(paths):
        path.write_text(book_page(n), encoding="utf-8")
    return paths
