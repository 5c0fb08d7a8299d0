import os
from functools import partialmethod
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings
from support import Ctx

settings.register_profile(
    "quick", max_examples=60, derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("quick")

if os.name == "nt":  # a test's files hold the line ends that it wrote
    Path.write_text = partialmethod(Path.write_text, newline="")

_KEPT = {"PATH", "SYSTEMROOT", "TEMP", "TMP", "TMPDIR", "COMSPEC", "PATHEXT", "CTX_TEST_EVERYTHING", "CTX_TEST_WINE"}


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    """Every test gets a scratch home, an environment that holds next to nothing, and an empty project."""
    for name in set(os.environ) - _KEPT:
        if not name.startswith("PYTEST_"):
            monkeypatch.delenv(name)
    folder = tmp_path.resolve() / "home"
    (folder / "project" / ".git").mkdir(parents=True)
    for name in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(name, str(folder))
    monkeypatch.setenv("CTX_HOME", str(folder / "ctx-data"))
    monkeypatch.setenv("LANG", "C.UTF-8")
    monkeypatch.chdir(folder / "project")
    return folder


@pytest.fixture
def project(home):
    return home / "project"


@pytest.fixture
def data(home):
    return home / "ctx-data"


@pytest.fixture
def folding(data):
    """The user has switched folding on."""
    data.mkdir(exist_ok=True)
    (data / "config.toml").write_text("[sieve]\nfold = true\n", encoding="utf-8")


@pytest.fixture
def ctx():
    return Ctx()
