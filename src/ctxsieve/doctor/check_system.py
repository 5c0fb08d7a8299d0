"""Checks of what ctx needs from this machine: SQLite, its settings, runtimes, the sandbox."""

import os
import platform
import sqlite3
import tempfile
from collections.abc import Iterator
from contextlib import closing

from ctxsieve import __version__
from ctxsieve.core import paths
from ctxsieve.core.errors import CtxError
from ctxsieve.core.settings import PROJECT_FILE, Settings, switched_off
from ctxsieve.doctor import check_store
from ctxsieve.doctor.finding import FAIL, OK, WARN, Finding
from ctxsieve.execute import launch, sandbox
from ctxsieve.execute.runtimes import RUNTIMES
from ctxsieve.hosts.claude_code.config import UNREADABLE_RULES
from ctxsieve.project import Project
from ctxsieve.store.layout import list_folder


def check(project: Project) -> Iterator[Finding]:
    yield Finding(OK, f"ctxsieve {__version__} on Python {platform.python_version()}, in {project.root}")
    if switched_off():
        yield Finding(WARN, "CTX_OFF is set, so hooks do nothing", "unset it")
    yield _sqlite()
    try:
        settings = project.settings()
        project.read_rules().restrictions()
    except CtxError as error:
        settings = Settings()
        yield Finding(FAIL, f"Settings: {error}", "correct that file")
    yield Finding(OK, f"Permission rules: ctx's tools obey Claude Code's settings, but cannot see {UNREADABLE_RULES}")
    yield from _misnamed(os.path.join(project.root, PROJECT_FILE))
    yield from _misnamed(paths.user_config_file())
    yield from _runtimes()
    yield _sandbox(project, settings)
    yield from check_store.check(project.root, settings)


def _misnamed(file: str) -> Iterator[Finding]:
    """A settings file with nearly the right name, such as Config.toml, or config.toml.txt as Notepad saves it."""
    folder, name = os.path.split(file)
    for other in () if os.path.exists(file) else list_folder(folder):
        if other.name.lower() in (name, f"{name}.txt"):
            yield Finding(WARN, f"Settings: {other.path} is not read", f"name it {name}")


def _sqlite() -> Finding:
    try:
        with closing(sqlite3.connect(":memory:")) as db:
            db.execute("CREATE VIRTUAL TABLE probe USING fts5 (text, tokenize = 'porter')")
            db.execute("CREATE TABLE other (number)")
            db.execute("DELETE FROM other RETURNING number")
    except sqlite3.Error as error:
        fix = "install ctx with another Python, such as `uv tool install --managed-python`"
        text = f"SQLite {sqlite3.sqlite_version} will not do; ctx needs 3.35 or later, with FTS5 ({error})"
        return Finding(FAIL, text, fix)
    return Finding(OK, f"SQLite {sqlite3.sqlite_version} with FTS5")


def _runtimes() -> Iterator[Finding]:
    found = [name for name in RUNTIMES if launch.is_runnable(name)]
    yield Finding(OK, f"Runtimes: {', '.join(found) or 'none'}")
    if missing := [name for name in RUNTIMES if name not in found]:
        fixes = "; ".join(f"{name}: {RUNTIMES[name].install}" for name in missing)
        yield Finding(WARN, f"No runtime for {', '.join(missing)}", f"only if you want to run them. {fixes}")


def _sandbox(project: Project, settings: Settings) -> Finding:
    is_on = settings.is_sandboxed
    try:
        with tempfile.TemporaryDirectory() as folder:
            sandbox.prefix(project.root, os.path.realpath(folder), settings.execute_network)
    except CtxError as error:
        if not is_on:
            return Finding(OK, "Sandbox: off, and not available here")
        cause, _, fix = str(error).partition(": ")[2].partition(". ")
        return Finding(FAIL, f"Sandbox: on, but {cause}", fix)
    return Finding(OK, "Sandbox: on" if is_on else "Sandbox: off; `execute.sandbox = true` would work here")
