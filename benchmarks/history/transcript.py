"""Reading a Claude Code transcript, and fitting the sizes of its blocks to the usage that it records."""

import json
import re
from datetime import datetime
from itertools import pairwise
from pathlib import Path

from conversation import FRAMING_TOKENS, Block, Call, Conversation, Json, Turn, tokens
from evidence import Evidence, flatten

MIN_TURNS = 10
MAX_PREFIX = 65_000  # above this, the recording starts in mid-conversation
MAX_FIT = 1.2  # any more growth is put down to reminders, attachments and images

# Old versions of the host ended each Read result with this, and policy.js leaves a result with a reminder alone.
# Today's host does not add it, so it is taken out of the conversation, with ctx and without.
MALWARE_NOTE = re.compile(r"\n*<system-reminder>\s*Whenever you read a file.*?</system-reminder>\n*", re.DOTALL)
EXIT_CODE = re.compile(r"Exit code (\d+)")


def load(path: Path) -> Conversation | None:
    """None if the transcript is too short, or does not start at the beginning."""
    reader = Reader()
    for record in records(path):
        reader.take(record)
    turns = reader.turns
    if len(turns) < MIN_TURNS:
        return None
    lifetime = 3600 if reader.written_hourly > reader.written / 2 else 300
    for before, turn in pairwise(turns):
        fit(before, turn, lifetime)
    prefix = turns[0].context - sum(block.tokens for block in turns[0].arrived)
    for turn in turns:
        turn.arrived = [block for block in turn.arrived if block.kind != "note"]
    return Conversation(turns, prefix, lifetime) if 0 < prefix <= MAX_PREFIX else None


def fit(before: Turn, turn: Turn, lifetime: int) -> None:
    """Make the blocks between two requests add up to the growth that the API reported."""
    blocks = before.reply + turn.arrived
    estimate = sum(block.estimate for block in blocks)
    if turn.follows_summary or not estimate:
        return
    turn.misses_cache = turn.time - before.time <= lifetime and turn.read < 0.8 * min(before.context, turn.context)
    growth = turn.context - before.context
    if growth <= 0:  # the host dropped something, or the user rewound
        return
    for block in blocks:
        block.fit = min(growth / estimate, MAX_FIT)
    if growth > estimate * MAX_FIT:
        turn.arrived.append(Block("host", growth - estimate * MAX_FIT))


def records(path: Path) -> list[Json]:
    """The main agent's records, with one record for each reply."""
    found: list[Json] = []
    replies: dict[str, Json] = {}
    seen: set[str] = set()
    for line in path.read_text(encoding="utf-8", errors="replace").split("\n"):
        try:
            record = json.loads(line)
        except ValueError:
            continue
        if record.get("isSidechain") or "uuid" not in record or record["uuid"] in seen:
            continue
        seen.add(record["uuid"])
        if record.get("type") == "assistant":
            message = record["message"]
            if message.get("model") == "<synthetic>" or not message.get("usage"):
                continue
            first = replies.setdefault(message["id"], record)
            if first is not record:
                first["message"]["content"] += message["content"]
                continue
        found.append(record)
    return found


def blocks_of(content: object) -> list[Json]:
    return content if isinstance(content, list) else [{"type": "text", "text": content or ""}]


def text_of(content: object) -> str:
    return "\n".join(block["text"] for block in blocks_of(content) if block["type"] == "text")


class Reader:
    def __init__(self) -> None:
        self.turns: list[Turn] = []
        self.written = self.written_hourly = 0  # to the cache, in tokens
        self._evidence = Evidence()
        self._calls: dict[str, Call] = {}
        self._project = ""
        self._arrived: list[Block] = []
        self._time, self._is_prompted, self._follows_summary = 0.0, False, False

    def take(self, record: Json) -> None:
        self._project = self._project or record.get("cwd", "")
        if record.get("subtype") == "compact_boundary":
            self._follows_summary = True
        elif record.get("type") == "assistant":
            self._take_reply(record["message"]["content"], record["message"]["usage"])
        elif record.get("type") == "user" and not record.get("isCompactSummary"):
            self._time = datetime.fromisoformat(record["timestamp"]).timestamp()
            content = record["message"]["content"]
            if text := text_of(content).strip():
                self._arrived.append(self._prose("prompt", text))
                self._is_prompted |= not record.get("isMeta")
            for block in blocks_of(content):
                if block["type"] == "tool_result":
                    self._take_result(block, has_company=bool(text))

    def _take_reply(self, content: list[Json], usage: Json) -> None:
        read, written = usage.get("cache_read_input_tokens") or 0, usage.get("cache_creation_input_tokens") or 0
        self.written += written
        self.written_hourly += (usage.get("cache_creation") or {}).get("ephemeral_1h_input_tokens", 0)
        context = usage["input_tokens"] + read + written
        inputs = [block["input"] for block in content if block["type"] == "tool_use"]
        needs = self._evidence.needs(text_of(content), inputs)
        turn = Turn(self._time, self._arrived, self._is_prompted, self._follows_summary, read, context, needs)
        self.turns.append(turn)
        self._arrived, self._is_prompted, self._follows_summary = [], False, False
        for block in content:
            if block["type"] == "text":
                turn.reply.append(self._prose("text", block["text"]))
            elif block["type"] == "thinking":
                turn.reply.append(Block("thinking", tokens(block["thinking"], "thinking")))
            elif block["type"] == "tool_use":
                call = Call({"id": block["id"], "tool": block["name"], "input": block["input"]}, self._project)
                call.input = self._part_of(call, "input", flatten(block["input"]))
                self._calls[block["id"]] = call
                turn.reply.append(call.input)

    def _take_result(self, block: Json, has_company: bool) -> None:
        recorded = text_of(block.get("content"))
        call = self._calls.get(block["tool_use_id"])
        if not call:
            self._arrived.append(Block("host", tokens(recorded, "result") + FRAMING_TOKENS))
            return
        text = MALWARE_NOTE.sub("", recorded)
        has_image = any(part["type"] != "text" for part in blocks_of(block.get("content")))
        call.neutral |= {"result": text, "isError": bool(block.get("is_error")), "mustStay": has_image or has_company}
        if call.neutral["tool"] == "Bash":
            status = EXIT_CODE.match(text)
            call.neutral["exitCode"] = int(status[1]) if status else 0
        call.result = self._part_of(call, "result", text)
        self._arrived += [call.result, Block("note", tokens(recorded, "note") - tokens(text, "note"))]

    def _prose(self, kind: str, text: str) -> Block:
        self._evidence.add_prose(text)
        return Block(kind, tokens(text, kind), text)

    def _part_of(self, call: Call, kind: str, text: str) -> Block:
        block = Block(kind, tokens(text, kind) + FRAMING_TOKENS, call=call)
        self._evidence.add_block(block, text)
        return block
