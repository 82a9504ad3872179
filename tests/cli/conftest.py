import io
import sys

import pytest

from shopclerk.cli import main


@pytest.fixture
def home(start, tmp_path, monkeypatch):
    monkeypatch.setenv("SHOPCLERK_HOME", str(tmp_path / "home"))
    return tmp_path / "home"


@pytest.fixture
def shopclerk(home, capsys, monkeypatch):
    def run(*arguments, typed=""):
        monkeypatch.setattr(sys, "stdin", io.StringIO(typed))
        with pytest.raises(SystemExit) as ended:
            main([str(argument) for argument in arguments])
        return ended.value.code, *capsys.readouterr()

    return run


@pytest.fixture
def configure(monkeypatch):
    """Sets the variables that the commands read."""

    def configure(**settings):
        for name, value in settings.items():
            monkeypatch.setenv(f"SHOPCLERK_{name.upper()}", str(value or ""))

    return configure
