"""Checks of what ctx needs from this machine: SQLite, its settings and store, runtimes, the sandbox."""

from __future__ import annotations

import os
import platform
import sqlite3
import tempfile
import time
from collections import Counter
from collections.abc import Iterator
from contextlib import closing

from ctxsieve import __version__
from ctxsieve.core import faults, paths
from ctxsieve.core.errors import CtxError
from ctxsieve.core.settings import Settings, switched_off
from ctxsieve.core.units import counted, human_size, shorten
from ctxsieve.execute import launch, sandbox
from ctxsieve.execute.runtimes import RUNTIMES
from ctxsieve.hosts.project import Project
from ctxsieve.store.project import Store
from ctxsieve.upkeep.findings import FAIL, OK, WARN, Finding

_FAULT_DAYS, _FAULTS_SHOWN = 7, 6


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
    yield from _store(project, settings)
    yield from _runtimes()
    yield _sandbox(project, settings)
    yield from _faults()


def _sqlite() -> Finding:
    try:
        with closing(sqlite3.connect(":memory:")) as db:
            db.execute("CREATE VIRTUAL TABLE probe USING fts5 (text, tokenize = 'porter')")
    except sqlite3.Error as error:
        fix = "install ctx with another Python, such as `uv tool install --managed-python`"
        return Finding(FAIL, f"SQLite {sqlite3.sqlite_version} cannot search ({error})", fix)
    return Finding(OK, f"SQLite {sqlite3.sqlite_version} with FTS5")


def _store(project: Project, settings: Settings) -> Iterator[Finding]:
    store = Store.of_project(project.root, settings, wait=3)
    folder = store.layout.folder
    try:
        with store:
            verdict = store.db.execute("PRAGMA quick_check(1)").fetchone()[0]
            store.db.execute("BEGIN IMMEDIATE")
            store.db.rollback()
        with tempfile.TemporaryFile(dir=folder, buffering=0) as file:
            file.write(bytes(65_536))
    except (CtxError, OSError) as error:
        fix = "run `ctx upgrade`" if "newer" in str(error) else "free the disk, end what locks it, or set CTX_HOME"
        yield Finding(FAIL, f"Store: {error}", fix)
        return
    for notice in store.notices:
        yield Finding(WARN, f"Store: {notice}", "none is needed")
    if verdict != "ok":
        yield Finding(FAIL, f"Store: {store.layout.database} is damaged ({shorten(verdict, 120)})", "run `ctx purge`")
        return
    size = sum(os.path.getsize(os.path.join(top, name)) for top, _, names in os.walk(folder) for name in names)
    yield Finding(OK, f"Store: {human_size(size)} in {folder}")


def _runtimes() -> Iterator[Finding]:
    found = [name for name in RUNTIMES if launch.is_runnable(name)]
    yield Finding(OK, f"Runtimes: {', '.join(found) or 'none'}")
    if missing := [name for name in RUNTIMES if name not in found]:
        fixes = "; ".join(f"{name}: {RUNTIMES[name].install}" for name in missing)
        yield Finding(WARN, f"No runtime for {', '.join(missing)}", f"only if you want to run them. {fixes}")


def _sandbox(project: Project, settings: Settings) -> Finding:
    is_on = settings.execute_sandbox or not settings.execute_network
    try:
        with tempfile.TemporaryDirectory() as folder:
            sandbox.prefix(project.root, os.path.realpath(folder), settings.execute_network)
    except CtxError as error:
        if not is_on:
            return Finding(OK, "Sandbox: off, and not available here")
        cause, _, fix = str(error).partition(": ")[2].partition(". ")
        return Finding(FAIL, f"Sandbox: on, but {cause}", fix)
    return Finding(OK, "Sandbox: on" if is_on else "Sandbox: off; `execute.sandbox = true` would work here")


def _faults() -> Iterator[Finding]:
    oldest = time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime(time.time() - _FAULT_DAYS * 86_400))
    entries = [entry for entry in faults.entries() if entry[0] >= oldest]
    counts = Counter((where, text) for _, where, text in entries)
    latest = {(where, text): stamp for stamp, where, text in entries}
    for where, text in sorted(latest, key=latest.__getitem__, reverse=True)[:_FAULTS_SHOWN]:
        times = f"{counted(counts[where, text], 'fault')}, the last at {latest[where, text]}"
        fix = f"see {faults.log_file()}; delete it once the cause is gone"
        yield Finding(WARN, f"{where}: {times}: {shorten(text, 200)}", fix)
    if not entries:
        yield Finding(OK, f"No faults in {_FAULT_DAYS} days, in {paths.data_home()}")
