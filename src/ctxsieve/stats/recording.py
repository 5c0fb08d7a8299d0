"""Booking the commands that ctx itself ran, against what the host's shell would have given."""

from __future__ import annotations

import sqlite3

from ctxsieve.conversation.events import AFTER_TOOL, Event
from ctxsieve.conversation.window import ContextWindow, ShownResult
from ctxsieve.core.errors import StoreError
from ctxsieve.core.formatting import byte_size
from ctxsieve.hosts.claude_code import tools
from ctxsieve.hosts.codex import protocol
from ctxsieve.hosts.copilot_cli.protocol import NAME, shell_baseline
from ctxsieve.store import savings
from ctxsieve.store.project_store import Store

_BASELINES = {protocol.NAME: protocol.shell_baseline, NAME: shell_baseline}


def record_savings(store: Store, session: str, results: list[tuple[int, bool, str]], reply: str) -> None:
    """One reply stands for each (size, failed, handle). A host that is not known counts as Claude Code."""
    window = ContextWindow(store, Event(AFTER_TOOL, session, "", "", ""))
    hosts = store.try_rows("SELECT host FROM events WHERE session = ? LIMIT 1", session)
    baseline = _BASELINES.get(hosts[0]["host"]) if hosts else None
    try:
        for place, (size, failed, handle) in enumerate(results if store.settings.sieve_enabled else ()):
            record = ShownResult(savings.SHELL, baseline(size) if baseline else tools.shell_baseline(size, failed))
            record.size, record.handle = 0 if place else byte_size(reply), handle or None
            window.save(record)
    except (sqlite3.Error, StoreError) as error:  # the commands have run, so their results must still arrive
        store.log_error("accounts", error)
