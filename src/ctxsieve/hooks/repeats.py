"""Which calls were shortened. Making one again, with no edit in between, asks for the whole result."""

from __future__ import annotations

import time

from ctxsieve.core.hashing import fingerprint
from ctxsieve.policy.shell import Command
from ctxsieve.store.project import Store

_WRITERS = frozenset(["mv", "cp", "rm", "tee", "patch", "touch", "ln", "chmod", "black", "rustfmt"])
_WRITING_WORDS = frozenset(
    "apply checkout restore reset revert stash merge rebase pull switch cherry-pick install uninstall add "  # noqa: SIM905
    "fmt format generate --fix --write --in-place".split()
)


def was_shortened(store: Store, session: str, agent: str, identity: str) -> bool:
    """Was this call's last result shortened? Asking clears the mark."""
    query = "DELETE FROM shortened_calls WHERE session = ? AND agent = ? AND call = ?"
    return store.exists and store.db.execute(query, (session, agent, fingerprint(identity))).rowcount > 0


def note_shortened(store: Store, session: str, agent: str, identity: str) -> None:
    row = (session, agent, fingerprint(identity), time.time())
    store.db.execute("INSERT OR REPLACE INTO shortened_calls VALUES (?, ?, ?, ?)", row)


def note_edit(store: Store, session: str) -> None:
    if store.exists:
        store.db.execute("DELETE FROM shortened_calls WHERE session = ?", (session,))


def edits(commands: list[Command]) -> bool:
    """Does a command line plainly change files?"""
    return any(
        command.program in _WRITERS
        or (command.program in ("sed", "perl") and any(word[:2] in ("-i", "-p") for word in command.words))
        or not _WRITING_WORDS.isdisjoint(command.words[1:4])
        or any(not path.startswith(("/dev/", "/tmp/")) for path in command.writes)
        for command in commands
    )
