"""Replaying a conversation against a model of the prompt cache. The bill's unit is one token of plain input."""

import math
from collections import Counter, defaultdict
from dataclasses import dataclass

from conversation import BYTES_PER_TOKEN, FRAMING_TOKENS, Block, Call, Conversation, Need, Turn, tokens
from evidence import EXCERPT_LINES
from sweeper import HANDLE, Sweeper

READ_PRICE = 0.1
WRITE_PRICES = {300: 1.25, 3600: 2.0}  # by the cache's lifetime
OUTPUT_PRICE = 5.0

# Measured on the recordings.
SYSTEM_SHARE = 0.6  # of the prefix: what stays cached when the messages change
SUMMARY_TOKENS = 3_400
RESTORED_TOKENS = 12_600  # the summary, and the files that the host attaches to it
FOLLOW_UP_CALL_TOKENS = 70


@dataclass(frozen=True)
class Setup:
    sweeper: Sweeper | None = None
    result_share: float = 1  # what the sieve leaves of each result
    added_prefix_bytes: int = 0


def filler(size: float) -> str:
    """Text of so many tokens, for what the recording does not have."""
    return "x" * round(size * BYTES_PER_TOKEN["result"])


class Simulation:
    def __init__(self, conversation: Conversation, setup: Setup, limit: int) -> None:
        """The host summarises a context of more than `limit` tokens."""
        self._conversation, self._setup, self._limit = conversation, setup, limit
        self._prefix = conversation.prefix + setup.added_prefix_bytes / BYTES_PER_TOKEN["input"]
        self._system = conversation.prefix * SYSTEM_SHARE + (self._prefix - conversation.prefix)
        self._excerpts: dict[Block, list[tuple[Block, int]]] = defaultdict(list)  # of a block, and around which line
        self._cached = 0.0
        self._totals: Counter[str] = Counter()
        self._start_anew()

    def run(self) -> Counter[str]:
        last_time = -math.inf
        for turn in self._conversation.turns:
            has_expired = turn.time - last_time > self._conversation.lifetime
            last_time = turn.time
            if has_expired or turn.misses_cache:  # other conversations may have kept the system prompt warm
                self._cached = min(turn.read, self._system)
            self._add(turn.arrived)
            if turn.is_prompted:  # the module looks when the agent stops, and again when the cache expires
                self._sweep(["warm", "cold"] if has_expired else ["warm"])
            self._show_prompts(turn)
            if self._context > self._limit:
                self._sweep(["full"])
            if self._context > self._limit:
                self._summarise(turn)
            self._follow_up(turn)
            self._request(sum(block.tokens for block in turn.reply))
            self._add(turn.reply)
            prose = "".join(block.text for block in turn.reply)
            self._show("assistant", prose, turn.reply, self._setup.result_share)
            self._totals["turns"] += 1
        return self._totals

    def _start_anew(self) -> None:
        self._sizes: dict[Block, float] = {}  # the context after the prefix
        self._whole: set[Block] = set()  # those of its blocks that no sweep has changed
        self._context = self._prefix
        if self._setup.sweeper:
            self._setup.sweeper.start_anew()

    def _add(self, blocks: list[Block]) -> None:
        for block in blocks:
            size = block.tokens
            if block.kind == "result":
                size -= (1 - self._setup.result_share) * (block.estimate - FRAMING_TOKENS) * block.fit
            self._sizes[block] = size
            self._whole.add(block)
            self._context += size

    def _resize(self, block: Block, size: float) -> None:
        if block in self._sizes:  # a summary may have come between a call and its result
            self._context += size - self._sizes[block]
            self._sizes[block] = size
            self._whole.discard(block)

    def _show(self, role: str, text: str, blocks: list[Block], result_share: float = 1) -> None:
        """Tell the policy of a message, whose calls are those of `blocks`."""
        if self._setup.sweeper:
            self._setup.sweeper.add(role, text, [block.call for block in blocks if block.call], result_share)

    def _show_prompts(self, turn: Turn) -> None:
        for block in turn.arrived:
            if block.kind == "prompt":
                self._show("user", block.text, [])

    def _request(self, output: float) -> None:
        self._pay(WRITE_PRICES[self._conversation.lifetime], output)
        self._cached = self._context

    def _pay(self, uncached_price: float, output: float) -> None:
        cached = min(self._cached, self._context)
        self._totals["bill"] += cached * READ_PRICE + (self._context - cached) * uncached_price + output * OUTPUT_PRICE

    def _sweep(self, moments: list[str]) -> None:
        sweeper = self._setup.sweeper
        changes = sweeper and sweeper.sweep(moments, self._conversation.lifetime == 3600)
        if not changes:
            return
        for step, replacement in changes:
            call = sweeper.calls[step.id]
            if replacement.get("isRemoved"):
                self._resize(call.input, 0)
                self._resize(call.result, 0)
                continue
            if "result" in replacement:
                self._resize(call.result, tokens(replacement["result"], "result") + FRAMING_TOKENS)
            for path, stub in replacement["bodies"].items():
                freed = tokens(step.bodies[path], "input") * call.input.fit - tokens(stub, "input")
                self._resize(call.input, self._sizes.get(call.input, 0) - freed)
        for block in [block for block in self._whole if block.kind == "thinking"]:
            self._resize(block, 0)
        self._cached = min(self._cached, self._system)
        self._totals["sweeps"] += 1

    def _summarise(self, turn: Turn) -> None:
        """What has just arrived is kept, since the agent has not seen it yet."""
        self._pay(1, SUMMARY_TOKENS)  # this request is not written to the cache
        self._totals["summaries"] += 1
        self._cached = min(self._cached, self._system)
        self._start_anew()
        self._add([Block("host", RESTORED_TOKENS), *turn.arrived])
        self._show("user", filler(SUMMARY_TOKENS), [])
        self._show("assistant", "", turn.arrived, self._setup.result_share)
        self._show_prompts(turn)

    def _is_in_view(self, need: Need) -> bool:
        if not self._whole.isdisjoint(need.holders):
            return True
        excerpts = self._excerpts.get(need.holders[0], [])
        return any(excerpt in self._whole and abs(line - need.line) <= EXCERPT_LINES for excerpt, line in excerpts)

    def _follow_up(self, turn: Turn) -> None:
        """Fetch, in one more request, an excerpt for each thing that the reply used and no longer had."""
        inputs = []
        for need in turn.needs:
            if self._is_in_view(need):
                continue
            if not inputs:
                self._request(FOLLOW_UP_CALL_TOKENS)
                self._totals["extra turns"] += 1
            neutral = {"id": f"fetch-{self._totals['fetches']}", "tool": "ctx_show", "input": {"handle": HANDLE}}
            call = Call(neutral | {"result": filler(need.excerpt_tokens)}, project="")
            call.input = Block("input", 0 if inputs else FOLLOW_UP_CALL_TOKENS, call=call)
            call.result = Block("excerpt", need.excerpt_tokens + FRAMING_TOKENS, call=call)
            self._add([call.input, call.result])
            self._excerpts[need.holders[0]].append((call.result, need.line))
            self._totals["fetches"] += 1
            inputs.append(call.input)
        if inputs:
            self._show("assistant", "", inputs)
