"""The usage in a set of transcripts, with each request counted once, added up in several ways."""

import gc
import heapq
import os
import time
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

from ctxsieve.conversation.private_text import without_private
from ctxsieve.conversation.recording import Recording, Request, Usage
from ctxsieve.core.errors import CtxError
from ctxsieve.core.formatting import counted, printable, shorten
from ctxsieve.core.redaction import redact_speech
from ctxsieve.hosts import recordings
from ctxsieve.stats.prices import UNKNOWN, Prices, Rates
from ctxsieve.stats.spend import Amount, CallCost, Spend

_MAX_BYTES_PER_OUTPUT_TOKEN = 10  # real text has 3 to 5


@dataclass(slots=True)
class Total:
    requests: int = 0
    usage: Usage = field(default_factory=Usage)
    dollars: float = 0.0
    unpriced: int = 0  # the requests that `dollars` leaves out

    @property
    def tokens(self) -> int:
        return self.usage.context + self.usage.output

    def add(self, request: Request, rates: Rates) -> None:
        usage = request.usage
        self.requests += 1
        self.usage.input += usage.input
        self.usage.cache_read += usage.cache_read
        self.usage.cache_write += usage.cache_write
        self.usage.output += usage.output
        self.dollars += rates.of(usage)
        self.unpriced += rates is UNKNOWN


@dataclass
class Conversation:
    host: str
    id: str
    agents: list[Spend] = field(default_factory=list)
    transcript: Path | None = None  # the main agent's
    updated: float = 0.0

    @cached_property
    def main(self) -> Spend:
        return max(self.agents, key=lambda spend: (not spend.recording.agent, len(spend.steps)))

    @property
    def project(self) -> str:
        return self.main.recording.project

    @property
    def title(self) -> str:
        return shorten(printable(redact_speech(without_private(self.main.recording.first_prompt))), 80)

    @property
    def paid(self) -> list[tuple[Request, Rates]]:
        return [pair for spend in self.agents for pair in spend.paid]

    @cached_property
    def total(self) -> Total:
        return _total(self.paid)


@dataclass(frozen=True)
class Selection:
    since: float = 0.0  # only requests from then on
    last: int | None = None  # only so many conversations
    project: str = ""  # only conversations in this folder or below it
    conversation: str = ""  # only those whose id starts so

    def includes(self, recording: Recording) -> bool:
        is_inside = not self.project or Path(os.path.realpath(recording.project or os.sep)).is_relative_to(self.project)
        return is_inside and recording.id.startswith(self.conversation)


def transcripts(named: Sequence[Path], warn: Callable[[str], None]) -> list[tuple[str, Path]]:
    """Each transcript with its host, oldest first: those in the named files and folders, or else all of the user's."""
    found = []
    for path in named:
        for file in recordings.files_in(path) if path.is_dir() else [path]:
            try:
                if host := recordings.host_of(file):
                    found.append((host, file))
                else:
                    warn(f"{file} is not a transcript of a host that ctx can read")
            except OSError as error:
                warn(f"passed over {file}: {error.strerror}")
    if not named:
        found = [(host, file) for host in recordings.FOLDERS for file in recordings.reader_of(host).find()]
    existing = [(host, file) for host, file in dict.fromkeys(found) if file.is_file()]
    return sorted(existing, key=lambda pair: pair[1].stat().st_mtime)


class Audit:
    def __init__(
        self, files: Iterable[tuple[str, Path]], prices: Prices, selection: Selection, warn: Callable[[str], None]
    ) -> None:
        gc.disable()  # it would walk the growing records again and again, and they have no cycles
        try:
            found = [(file, recording) for host, file in files for recording in _read(host, file, warn)]
            self.conversations = _conversations(found, prices, selection)  # latest first
        finally:
            gc.enable()
        self._paid = [pair for conversation in self.conversations for pair in conversation.paid]
        self.total = _total(self._paid)

    @property
    def is_priced(self) -> bool:
        """Do nearly all requests have a price? If not, things are compared by their tokens."""
        return self.total.dollars > 0 and self.total.unpriced * 10 <= self.total.requests

    def share_of(self, part: Total | Amount) -> float:
        return part.dollars / self.total.dollars if self.is_priced else part.tokens / max(1, self.total.tokens)

    def by_day(self) -> dict[str, Total]:
        days: dict[tuple[int, ...], Total] = defaultdict(Total)
        for request, rates in self._paid:
            days[time.localtime(request.time)[:3] if request.time > 0 else ()].add(request, rates)
        return {"{}-{:02}-{:02}".format(*day) if day else "unknown": days[day] for day in sorted(days)}

    def by_project(self) -> dict[str, Total]:
        projects: dict[str, list[tuple[Request, Rates]]] = defaultdict(list)
        for conversation in self.conversations:
            projects[conversation.project or "unknown"] += conversation.paid
        totals = {project: _total(paid) for project, paid in projects.items() if paid}
        return dict(sorted(totals.items(), key=lambda item: -self.share_of(item[1])))

    def by_cost(self) -> list[Conversation]:
        with_usage = [each for each in self.conversations if each.total.requests]
        return sorted(with_usage, key=lambda each: -self.share_of(each.total))

    def by_cause(self) -> dict[str, Amount]:
        causes: dict[str, Amount] = defaultdict(Amount)
        for conversation in self.conversations:
            for spend in conversation.agents:
                for cause, amount in spend.causes.items():
                    causes[cause].add(amount.tokens, amount.dollars)
        in_order = sorted(causes.items(), key=lambda item: -self.share_of(item[1]))
        return {cause: amount for cause, amount in in_order if amount.tokens >= 0.5}

    def costliest_calls(self, count: int) -> list[tuple[CallCost, Conversation]]:
        """A call's cost is its size times the requests that carried it."""
        calls = ((call, each) for each in self.conversations for spend in each.agents for call in spend.calls.values())
        largest = heapq.nlargest(count, calls, key=lambda pair: pair[0].size * pair[0].requests)
        return [pair for pair in largest if pair[0].requests]

    def unpriced_models(self) -> Counter[str]:
        return Counter(request.model or "unnamed" for request, rates in self._paid if rates is UNKNOWN)

    def undercounted_replies(self) -> int:
        """Some hosts record the count from the start of a streamed reply, which is too low for its text."""
        sizes = ((request.usage.output, sum(part.size for part in request.reply)) for request, _ in self._paid)
        return sum(size > 200 and size > _MAX_BYTES_PER_OUTPUT_TOKEN * tokens for tokens, size in sizes)


def _total(paid: Iterable[tuple[Request, Rates]]) -> Total:
    total = Total()
    for request, rates in paid:
        total.add(request, rates)
    return total


def _read(host: str, file: Path, warn: Callable[[str], None]) -> list[Recording]:
    try:
        found = list(recordings.reader_of(host).read(file))
    except (OSError, CtxError) as error:
        warn(f"passed over {file}: {error}")
        return []
    if damaged := sum(recording.damaged_lines for recording in found):
        warn(f"passed over {counted(damaged, 'damaged line')} in {file}")
    return found


def _conversations(found: list[tuple[Path, Recording]], prices: Prices, selection: Selection) -> list[Conversation]:
    """Of a request's copies, the one with the most tokens is paid for, or else the one in the oldest file."""
    originals: dict[tuple[str, str], Request] = {}
    for _, recording in found:
        for request in recording.requests:
            known = originals.setdefault((recording.host, request.id), request)
            if known.usage.context + known.usage.output < request.usage.context + request.usage.output:
                originals[recording.host, request.id] = request
    paid = {id(request) for request in originals.values() if request.time >= selection.since}
    conversations: dict[tuple[str, str], Conversation] = {}
    for file, recording in found:
        has_content = recording.requests or recording.first_prompt
        updated = max((request.time for request in recording.requests), default=0.0)
        if not (has_content and updated >= selection.since and selection.includes(recording)):
            continue
        conversation = conversations.setdefault(
            (recording.host, recording.id), Conversation(recording.host, recording.id)
        )
        conversation.agents.append(Spend(recording, prices, paid))
        conversation.updated = max(conversation.updated, updated)
        if not recording.agent:
            conversation.transcript = file
    return sorted(conversations.values(), key=lambda each: each.updated)[::-1][: selection.last]
