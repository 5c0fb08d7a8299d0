"""Invented Claude Code transcripts, whose usage follows the rules of the prompt cache."""

import json
import random
from collections import Counter
from datetime import UTC, datetime

MODEL = "claude-opus-4-5"
START = datetime(2026, 3, 2, 12, tzinfo=UTC).timestamp()
PREFIX = 20_000


class Transcript:
    def __init__(self, session="s1", cwd="/work/shop", model=MODEL, start=START, hourly=False, agent=""):
        self.session, self.model, self.time, self.hourly = session, model, start, hourly
        self.records = []
        self.sums = Counter()
        self._fields = {"sessionId": session, "cwd": str(cwd), "isSidechain": bool(agent), "agentId": agent}
        self._size = PREFIX
        self._cached = self._last_request = 0

    def add(self, kind, **fields):
        self.time += 1
        stamp = datetime.fromtimestamp(self.time, UTC).isoformat()
        self.records.append({"type": kind, "timestamp": stamp, **self._fields, **fields})

    def load(self, **sizes):
        tools = [{"name": name, "description": "x" * size} for name, size in sizes.items()]
        self.add("api-request-shape", shape={"tools": tools})

    def prompt(self, text, after=0):
        self.time += after
        self._size += len(text) // 3
        self.add("user", message={"role": "user", "content": text})

    def reply(self, *blocks):
        """As the host writes it: a line for each block, with the output counted so far."""
        read = self._cached if self.time - self._last_request < (3600 if self.hourly else 300) else 0
        written = self._size - read - 2
        output = len(json.dumps(blocks)) // 3
        usage = {"input_tokens": 2, "cache_read_input_tokens": read, "cache_creation_input_tokens": written}
        usage["cache_creation"] = {"ephemeral_1h_input_tokens": written if self.hourly else 0}
        number = f"{self.session}{self._fields['agentId']}-{len(self.records)}"
        for block in blocks:
            so_far = usage | {"output_tokens": output if block is blocks[-1] else 1}
            message = {"id": f"msg_{number}", "model": self.model, "content": [block], "usage": so_far}
            self.add("assistant", requestId=f"req_{number}", message=message)
        self.sums.update(requests=1, input_tokens=2, cache_read_tokens=read, cache_write_tokens=written)
        self.sums.update(output_tokens=output)
        self._cached, self._last_request = self._size - 2, self.time
        self._size += output

    def answer(self, text="Done."):
        self.reply({"type": "text", "text": text})

    def call(self, tool, tokens, **tool_input):
        call_id = f"{self.session}-call-{len(self.records)}"
        use = {"type": "tool_use", "id": call_id, "name": tool, "input": tool_input}
        self.reply({"type": "text", "text": "Next."}, use)
        self._size += tokens + 80
        self.add(
            "user", message={"content": [{"type": "tool_result", "tool_use_id": call_id, "content": "ab " * tokens}]}
        )

    def compact(self, size, is_summary=True):
        self.add("system", subtype="compact_boundary")
        if is_summary:
            self.add("user", isCompactSummary=True, message={"content": "A summary."})
        self._size, self._cached = PREFIX + size, PREFIX // 2

    def work(self, prompts, calls, tokens, pause=0):
        for number in range(prompts):
            self.prompt(f"Do step {number} of the refunds.", after=pause)
            for each in range(calls):
                self.call("Read", tokens, file_path=f"src/part_{number}_{each}.py")
            self.answer()
        return self

    def save(self, folder):
        agent = self._fields["agentId"]
        path = folder / (f"{self.session}/subagents/agent-{agent}.jsonl" if agent else f"{self.session}.jsonl")
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text("".join(json.dumps(record) + "\n" for record in self.records), encoding="utf-8")
        return path


_TASKS = [
    "Add partial refunds to the checkout",
    "Why is the nightly import so slow?",
    "Move the invoices to the new tax rules",
    "The cart total is wrong when a coupon is used",
]
_CALLS = [
    *(("Read", 3500, {"file_path": f"shop/{name}.py"}) for name in ("checkout", "orders", "tax", "invoices", "cart")),
    ("Bash", 1800, {"command": "pytest -x tests"}),
    ("Bash", 900, {"command": "git diff"}),
    ("Grep", 1100, {"pattern": "refund"}),
    *[("Edit", 60, {"file_path": "shop/checkout.py", "new_string": "x = 1\n" * 200})] * 4,
]


def fortnight(folder, cwd):
    """Two weeks of varied work on a shop, with pauses, summaries and sweeps."""
    chance = random.Random(4)
    for number, day in enumerate([0, 1, 1.1, 2, 3, 4, 7, 8, 8.1, 9, 10, 11]):
        talk = Transcript(f"{chance.getrandbits(32):08x}", cwd, start=START + day * 86_400)
        talk.load(Read=2000, mcp__tracker__search=9000, mcp__tracker__create=7000)
        for turn in range(chance.randrange(4, 22)):
            talk.prompt(_TASKS[number % len(_TASKS)], after=chance.choice([20, 40, 90, 120, 700]))
            for tool, tokens, tool_input in chance.choices(_CALLS, k=chance.randrange(3, 13)):
                talk.call(tool, round(tokens * chance.lognormvariate(0, 0.7)), **tool_input)
            talk.answer("The change is in place, and the tests pass. " * 25)
            if turn in (7, 15):
                talk.compact(*((6000, True) if turn == 7 else (22_000, False)))
        talk.save(folder)
