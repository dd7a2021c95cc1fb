from types import SimpleNamespace

from click.testing import CliRunner

from tabletrail.base import system
from tabletrail.cli import main


def test_windows_is_refused_at_once(monkeypatch):
    monkeypatch.setattr(system, "os", SimpleNamespace(name="nt"))
    result = CliRunner().invoke(main, ["crawl"])
    assert result.exit_code == 2
    assert "WSL" in result.output
