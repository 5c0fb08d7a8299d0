"""Counting the savings of commands that ctx itself ran, against what the calling host's shell would have given."""

import sqlite3

from ctxsieve.conversation.events import AFTER_TOOL, Event
from ctxsieve.conversation.window import ContextWindow, ShownResult
from ctxsieve.core.errors import StoreError
from ctxsieve.core.formatting import byte_size
from ctxsieve.hosts.protocols import shell_baseline
from ctxsieve.memory import log
from ctxsieve.store import savings
from ctxsieve.store.project_store import Store


def record_savings(store: Store, session: str, results: list[tuple[int, bool, str]], reply: str) -> None:
    """`results` has each command's (size, failed, handle). One reply stands for them all."""
    if not store.settings.sieve_enabled:
        return
    host = log.host_of(store, session)
    window = ContextWindow(store, Event(host, AFTER_TOOL, session, "", ""))
    try:
        for index, (size, failed, handle) in enumerate(results):
            shown = ShownResult(savings.SHELL, shell_baseline(host, size, failed))
            shown.size = 0 if index else byte_size(reply)
            shown.handle = handle or None
            window.save(shown)
    except (sqlite3.Error, StoreError) as error:  # the commands have run, so their results must still arrive
        store.log_error("savings", error)
