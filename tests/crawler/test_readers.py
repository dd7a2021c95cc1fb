from pathlib import Path

import pytest

from tabletrail.config.settings import Settings
from tabletrail.crawler import readers


@pytest.mark.parametrize("module", ["extract/values/machine.py", "extract/lists/finder.py", "graph/links/follow.py"])
def test_pages_are_read_again_when_any_code_that_reads_them_changes(module, monkeypatch):
    monkeypatch.setattr(readers, "_reader_digest", readers._reader_digest.__wrapped__)
    before, read_bytes = readers.fingerprint(Settings()), Path.read_bytes
    monkeypatch.setattr(Path, "read_bytes", lambda path: b"" if path.match(module) else read_bytes(path))
    assert readers.fingerprint(Settings()) != before
