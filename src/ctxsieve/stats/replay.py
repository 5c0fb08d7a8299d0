"""What the sieve would have saved on past conversations: the real engine, run on a store that is thrown away.

The recorded agent never had to fetch anything back. So where it went on to use a name or edit a line that ctx
would have hidden, a follow-up is charged.
"""

from __future__ import annotations

import os
import re
import tempfile
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field

from ctxsieve.conversation import events
from ctxsieve.conversation.context import HookContext
from ctxsieve.conversation.events import Reply, ToolCall
from ctxsieve.core.formatting import byte_size
from ctxsieve.core.settings import Settings
from ctxsieve.hooks import dispatch
from ctxsieve.hosts.claude_code.transcript import TranscriptItem
from ctxsieve.sieve.folding.markers import FOLDED, LEFT_OUT, numbered_size
from ctxsieve.sieve.hooks import output
from ctxsieve.stats.totals import Counters, Totals
from ctxsieve.store import savings
from ctxsieve.store.project_store import Store

_SOURCES = {**output.SOURCES, events.READ: savings.READS}
_OTHER_TOOLS = "other tools"
_NAME = re.compile(r"\b(?=\w*(?:[a-z][A-Z]|[^\W_]_[^\W_]|\d{4}))\w{6,80}\b", re.ASCII)
_LINE_NUMBER = re.compile(r"\A\s*+\d++[\t:→-]")
_HIDDEN_BY_CTX = re.compile(rf"\[ctx\] lines \d+-\d+ (?:{FOLDED}|{LEFT_OUT};)")  # not an outline of what the host cut
_LINES_AROUND = 25


@dataclass
class Replay:
    conversations: int = 0
    context: Counter[str] = field(default_factory=Counter)  # bytes by where they came from
    totals: Totals = field(default_factory=Totals)
    shares: dict[str, float] = field(default_factory=dict)  # what is left of each shortened result, by its call's id

    def add(self, items: Iterable[TranscriptItem], settings: Settings) -> bool:
        """Add one conversation. False if there was none in the items."""
        before = self.context.total()
        with _scratch_home() as scratch, Store(scratch, settings) as store:
            store.db.execute("PRAGMA synchronous = OFF")
            hidden = _Hidden()
            for entry in items:
                self._play(entry, store, hidden)
        if self.context.total() == before:
            return False
        self.conversations += 1
        return True

    def _play(self, entry: TranscriptItem, store: Store, hidden: _Hidden) -> None:
        event = entry.event
        if event and event.kind == events.START:
            hidden.clear()
            self._charge(savings.INJECTED, savings.fixed_bytes(event.defers_tools) if event.is_new else 0)
        if entry.speaker == "model":
            self._charge(savings.FOLLOW_UPS, hidden.fetch(entry.text, entry.edited))
        reply = Reply()
        if event and not event.result.host_said_unchanged:
            dispatch.handle(HookContext(event, store), reply)
        result = reply.result
        if entry.speaker == "tool":
            self._count_result(entry, result, hidden)
        elif entry.speaker:
            self.context[f"{entry.speaker}'s text"] += byte_size(entry.text)
        hidden.show(entry.text if result is None else result)
        if result is not None:
            hidden.hide(entry.text)

    def _count_result(self, entry: TranscriptItem, result: str | None, hidden: _Hidden) -> None:
        call = entry.event.call if entry.event else ToolCall()
        source = _SOURCES.get(call.kind, _OTHER_TOOLS)
        size = byte_size(entry.text)
        shown = size if result is None else byte_size(result)
        if entry.event and call.kind == events.READ and entry.event.result.text and result is not None:
            # In proportion, since versions of the host have numbered lines in different widths.
            first = entry.event.result.first_line
            recorded = numbered_size(entry.event.result.text.split("\n"), first)
            shown = size * numbered_size(result.split("\n"), first) // recorded
        self.context[source] += size
        if 0 < size != shown:
            self.shares[entry.call_id] = shown / size
        self.totals.add("", source, Counters(1, shown != size, size, shown))
        if call.kind == events.READ and not call.is_ranged:
            hidden.folded[call.path] = size if _HIDDEN_BY_CTX.search(result or "") else 0
        elif call.kind == events.WRITE and (unread := hidden.folded.pop(call.path, 0)):
            self._charge(savings.FOLLOW_UPS, unread + byte_size(call.new_text))  # the guard: read it, write again

    def _charge(self, source: str, size: int) -> None:
        if size:
            self.totals.add("", source, Counters(1, 0, 0, size))


@contextmanager
def _scratch_home() -> Iterator[str]:
    """Besides a store, the engine writes the error log in ctx's home."""
    real = os.environ.get("CTX_HOME", "")
    with tempfile.TemporaryDirectory() as scratch:
        os.environ["CTX_HOME"] = scratch
        try:
            yield scratch
        finally:
            os.environ["CTX_HOME"] = real


def _evidence(line: str) -> list[str]:
    bare = _LINE_NUMBER.sub("", line, 1).strip()
    return [*_NAME.findall(line[:2000]), *([bare] if len(bare) >= 12 else [])]


class _Hidden:
    """Names and lines that the recorded agent had in its context, and would not have had with ctx."""

    def __init__(self) -> None:
        self.clear()

    def clear(self) -> None:
        self.folded: dict[str, int] = {}  # the size of each file whose last whole read was folded
        self._visible: set[str] = set()
        self._places: dict[str, tuple[list[str], int]] = {}

    def show(self, shown: str) -> None:
        self._visible.update(item for line in shown.split("\n") for item in _evidence(line))

    def hide(self, recorded: str) -> None:
        lines = recorded.split("\n")
        self._places.update((item, (lines, index)) for index, line in enumerate(lines) for item in _evidence(line))

    def fetch(self, said: str, edited: str) -> int:
        """The bytes of the follow-up that this turn would have needed, or 0."""
        size = 0
        for item in [*_NAME.findall(said), *(line.strip() for line in edited.split("\n"))]:
            if item in self._places and item not in self._visible:
                lines, index = self._places[item]
                around = "\n".join(lines[max(0, index - _LINES_AROUND) : index + _LINES_AROUND + 1])
                self.show(around)
                size += byte_size(around)
        return size + savings.CALL_BYTES if size else 0
