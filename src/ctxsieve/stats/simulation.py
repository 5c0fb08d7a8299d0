"""What recorded conversations would have cost with other settings, by a model of the prompt cache.

The agent is taken to do the same work. History's policy is followed by sizes alone; a test keeps its numbers equal to
those in `history/policy.js`.
"""

import math
import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from ctxsieve.conversation import recording
from ctxsieve.stats import contents
from ctxsieve.stats.audit import Conversation
from ctxsieve.stats.contents import Content
from ctxsieve.stats.spend import MISSES, ONE_HOUR, Spend, Step

LIST_AFTER_TURNS = 15
LARGE_TOKENS = 200
STUB_TOKENS = 40
LINE_TOKENS = 21
MIN_FREED_IF_COLD = 5_000
MIN_FREED = 10_000
MIN_FREED_SHARE_OF_FULL_WINDOW = 0.3
REWRITTEN_PREFIX_TOKENS = 15_000
CACHE_READ, CACHE_WRITE, HOURLY_CACHE_WRITE = 0.1, 1.25, 2  # the policy's own idea of prices
_PROTECTED_TOOL = re.compile(r"(?i)(task|agent|subagent|skill|ask|question|toolsearch|tool_search)|.*plan_?mode")

# Measured on recorded conversations.
_SYSTEM_SHARE = 0.6  # of the prefix: what stays cached when the messages change
_SUMMARY_TOKENS = 3_400
_RESTORED_TOKENS = 12_600  # the summary, and the files that the host attaches to it
_FOLLOW_UPS_OF_SUMMARY = 3
_FOLLOW_UPS_OF_SWEEP = 1
_FOLLOW_UP_TOKENS = 900


@dataclass(frozen=True)
class Setup:
    """By default, everything is as it was recorded."""

    limit: float = math.inf  # the host summarises a window of more tokens
    lifetime: int = 0  # of the cache, in seconds
    keep_turns: int = 0  # with history on
    prefix_change: Mapping[str, float] = field(default_factory=dict)  # in tokens, by conversation
    result_shares: Mapping[str, float] = field(default_factory=dict)  # what the sieve leaves, by the call's id


@dataclass
class Outcome:
    tokens: float = 0.0
    dollars: float = 0.0
    summaries: int = 0  # beyond those recorded
    sweeps: int = 0


@dataclass
class Saving:
    """Negative for a loss."""

    tokens: float
    dollars: float
    summaries: int  # more than before
    sweeps: int
    conversations: int
    requests: int
    before: Outcome

    @property
    def share(self) -> float:
        """Of the bill, or of the tokens if there are no prices."""
        return self.dollars / self.before.dollars if self.before.dollars else self.tokens / self.before.tokens

    def charge_requests(self, count: int) -> None:
        self.tokens -= count * self.before.tokens / self.requests
        self.dollars -= count * self.before.dollars / self.requests


def saving(conversations: Sequence[Conversation], old: Setup, new: Setup) -> Saving | None:
    """Both sides are simulated, so that the model's own error cancels out. None if there is no usage."""
    before, after = _run(conversations, old), _run(conversations, new)
    if not before.tokens:
        return None
    saved = (before.tokens - after.tokens, before.dollars - after.dollars)
    counts = (len(conversations), sum(each.total.requests for each in conversations))
    return Saving(*saved, after.summaries - before.summaries, after.sweeps - before.sweeps, *counts, before)


def _run(conversations: Sequence[Conversation], setup: Setup) -> Outcome:
    outcome = Outcome()
    for conversation in conversations:
        for spend in conversation.agents:
            _Simulation(spend, setup, outcome).run()
    return outcome


class _Simulation:
    def __init__(self, spend: Spend, setup: Setup, outcome: Outcome) -> None:
        self._spend, self._setup, self._outcome = spend, setup, outcome
        self._lifetime = setup.lifetime or spend.lifetime
        self._held: dict[Content, float] = {}
        self._size = self._cached = self._system = 0.0

    def run(self) -> None:
        arriving: dict[int, list[Content]] = defaultdict(list)
        leaving: dict[int, list[Content]] = defaultdict(list)
        for content in self._spend.contents:
            arriving[content.first].append(content)
            leaving[content.end].append(content)
        for index, step in enumerate(self._spend.steps):
            for content in arriving[index]:
                self._add(content)
            for content in leaving[index]:
                self._size -= self._held.pop(content, 0.0)
            if step.request.follows == recording.SUMMARY:
                self._drop_all_before(index)
            self._take(step, index)

    def _add(self, content: Content) -> None:
        tokens = content.tokens
        if content.rest_of:
            tokens *= self._held.get(content.rest_of, 0.0) / content.rest_of.tokens
        elif content.cause == contents.PREFIX:
            tokens = max(0.0, tokens + self._setup.prefix_change.get(self._spend.recording.id, 0.0))
            self._system = tokens * _SYSTEM_SHARE
        elif content.part and content.part.kind == recording.RESULT:
            tokens *= self._setup.result_shares.get(content.part.call_id, 1.0)
        self._held[content] = tokens
        self._size += tokens

    def _take(self, step: Step, index: int) -> None:
        request = step.request
        is_cold = step.pause > self._lifetime
        if not index:
            self._cached = self._size * request.usage.cache_read / request.usage.context
        elif is_cold or step.miss == MISSES or request.follows:  # other conversations may keep the system prompt warm
            self._cached = min(request.usage.cache_read, self._system)
        if self._setup.keep_turns and any(part.kind == recording.PROMPT for part in request.arrived):
            self._sweep(step, index, "cold" if is_cold else "warm")
        if self._setup.keep_turns and self._size > self._setup.limit:
            self._sweep(step, index, "full")
        if self._size > self._setup.limit and self._size - self._system / _SYSTEM_SHARE > 2 * _RESTORED_TOKENS:
            self._summarise(step, index)
        self._pay(step, request.usage.output)

    def _write_price(self, step: Step) -> float:
        if not step.request.usage.cache_write:  # the provider caches without a fee
            return step.rates.input
        return step.rates.hourly_write if self._lifetime == ONE_HOUR else step.rates.cache_write

    def _pay(self, step: Step, output: float) -> None:
        cached = min(self._cached, self._size) if self._spend.uses_cache else 0.0
        if step.is_counted:
            self._outcome.tokens += self._size + output
            self._outcome.dollars += cached * step.rates.cache_read + (self._size - cached) * self._write_price(step)
            self._outcome.dollars += output * step.rates.output
        self._cached = self._size

    def _follow_up(self, step: Step, index: int, count: int) -> None:
        """The agent asks again for some of what has gone."""
        for _ in range(count):
            self._pay(step, 0)
            self._add(Content(contents.RESULTS_OF, _FOLLOW_UP_TOKENS, index, -1, recording.Part(recording.RESULT, 0)))

    def _summarise(self, step: Step, index: int) -> None:
        self._pay(step, _SUMMARY_TOKENS)
        self._drop_all_before(index)
        self._add(Content(contents.SUMMARIES, _RESTORED_TOKENS, index, -1))
        self._cached = min(self._cached, self._system)
        self._outcome.summaries += step.is_counted
        self._follow_up(step, index, _FOLLOW_UPS_OF_SUMMARY)

    def _drop_all_before(self, index: int) -> None:
        self._held = {
            each: size for each, size in self._held.items() if each.first == index or each.cause == contents.PREFIX
        }
        self._size = sum(self._held.values())

    def _sweep(self, step: Step, index: int, moment: str) -> None:
        sizes = {content: self._swept_size(content, index) for content in self._held}
        freed = self._size - sum(sizes.values())
        history = self._size - self._system / _SYSTEM_SHARE
        if freed < (MIN_FREED_IF_COLD if moment == "cold" else MIN_FREED):
            return
        if moment == "full" and freed < MIN_FREED_SHARE_OF_FULL_WINDOW * history:
            return
        if moment == "warm":
            turns = self._setup.keep_turns - 1
            carried = sum(
                (self._held[each] - size) * max(0, index - each.first - turns) for each, size in sizes.items()
            )
            price = (HOURLY_CACHE_WRITE if self._lifetime == ONE_HOUR else CACHE_WRITE) - CACHE_READ
            if carried * CACHE_READ < (history - freed + REWRITTEN_PREFIX_TOKENS) * price:
                return
        self._held = sizes
        self._size -= freed
        self._cached = min(self._cached, self._system)
        self._outcome.sweeps += step.is_counted
        self._follow_up(step, index, _FOLLOW_UPS_OF_SWEEP)

    def _swept_size(self, content: Content, index: int) -> float:
        size, part, age = self._held[content], content.part, index - content.first
        if content.cause == contents.THINKING:
            return 0.0
        is_tool_traffic = part and part.kind in (recording.CALL, recording.RESULT)
        if not (part and is_tool_traffic) or age < self._setup.keep_turns or _PROTECTED_TOOL.match(part.tool):
            return size
        if age >= LIST_AFTER_TURNS:
            return min(size, LINE_TOKENS / 2)  # a call and its result share a line
        return 2 * STUB_TOKENS if size > LARGE_TOKENS else size  # with its framing
