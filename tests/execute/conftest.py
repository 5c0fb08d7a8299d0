import os
import sys
import tempfile

import pytest
from support import need

from ctxsieve.execute.run import Run, RunSpec

# Read before a test gets its scratch home, where rustup's shims would find no toolchain.
RUSTUP_HOME = os.environ.get("RUSTUP_HOME") or os.path.expanduser("~/.rustup")


@pytest.fixture(autouse=True)
def temp(home, tmp_path_factory, monkeypatch):
    """The folder in which runs make their own."""
    folder = home / "temp files"
    folder.mkdir()
    monkeypatch.setenv("TMPDIR", str(folder))
    monkeypatch.setattr(tempfile, "tempdir", str(folder))
    monkeypatch.setenv("GOCACHE", str(tmp_path_factory.getbasetemp() / "go-cache"))
    if os.path.isdir(RUSTUP_HOME):
        monkeypatch.setenv("RUSTUP_HOME", RUSTUP_HOME)
    return folder


@pytest.fixture
def start(project):
    runs = []

    def start(language, code, **options):
        defaults = {"cwd": str(project), "root": str(project), "timeout": 240, "max_bytes": 1 << 30}
        runs.append(Run(RunSpec(language, code, **defaults | options)))
        return runs[-1]

    yield start
    for run in runs:
        run.cancel()


@pytest.fixture
def run(start):
    """Run to the end. The output is in `text`."""

    def run(language, code, **options):
        done = start(language, code, **options)
        done.text = b"".join(done.output()).decode().replace("\r\n", "\n")
        return done

    return run


@pytest.fixture
def only(home, monkeypatch):
    """Leave nothing on PATH but these programs, each under the name that is its key."""

    def only(**programs):
        folder = home / "bin"
        folder.mkdir()
        for name, program in programs.items():
            (folder / name).symlink_to(need(program))
        monkeypatch.setenv("PATH", str(folder))

    return only


@pytest.fixture
def sandbox_program():
    return need("sandbox-exec" if sys.platform == "darwin" else "bwrap")
