#!/usr/bin/env python3
"""Score `ctx recall` on questions about past conversations.

All the transcripts are played through the memory hook into one scratch store. Each line of the questions file is
{"question": ..., "must_contain": ...}, the latter a literal fragment of the message that holds the answer.
"""

import argparse
import json
import os
import re
import tempfile
from collections.abc import Iterator
from pathlib import Path

from ctxsieve.conversation import events
from ctxsieve.conversation.context import HookContext
from ctxsieve.conversation.events import Event, Reply
from ctxsieve.core.settings import Settings
from ctxsieve.hosts.claude_code import protocol, transcript
from ctxsieve.memory import hooks, log
from ctxsieve.memory.search import Scope
from ctxsieve.permissions.read_rules import ReadRules
from ctxsieve.store.project_store import Store
from ctxsieve.store.search.engine import Hit
from ctxsieve.workbench.search import recall

HITS = 3


def hook_events(path: Path) -> Iterator[Event]:
    """A conversation's prompts and tool calls, and the Stop event at the end of each turn."""
    answer = ""
    previous = None
    for item in transcript.items(path):
        if item.speaker == "model":
            answer = item.text or answer
        elif item.speaker == "tool":
            answer = ""
        if item.event and item.event.kind in (events.PROMPT, events.AFTER_TOOL):
            if answer and previous:
                yield stop(answer, previous)
            answer = ""
            previous = item.event
            yield item.event
    if answer and previous:
        yield stop(answer, previous)


def stop(answer: str, previous: Event) -> Event:
    (event,) = protocol.decode(protocol.NAME, "Stop", {"cwd": previous.cwd, "last_assistant_message": answer})
    event.time = previous.time
    return event


def load(store: Store, folders: list[Path]) -> None:
    for folder in folders:
        for path in sorted(folder.glob("*.jsonl")):
            for event in hook_events(path):
                event.session = path.stem
                hooks.handle(HookContext(event, store), Reply())


def on_one_line(text: str) -> str:
    return " ".join(text.split())


def messages_in(hit: Hit) -> list[str]:
    """The ids of the prompt and the answer that a hit shows."""
    return [hit.handle, *(name for _, line in hit.lines for name in re.findall(r"\((memory:\d+)\)$", line))]


def score(store: Store, root: str, questions: list[dict[str, str]], verbose: bool) -> None:
    recorded = {
        f"{log.PREFIX}{entry.id}": on_one_line(f"{entry.subject} {entry.text}") for entry in log.select(store, "1")
    }
    found = first = unrecorded = 0
    for question in questions:
        fragment = on_one_line(question["must_contain"])
        right = {name for name, text in recorded.items() if fragment in text}
        result = recall(store, root, ReadRules([], root), question["question"], HITS, Scope())
        names = [name for hit in result.hits for name in messages_in(hit)]
        found += bool(right.intersection(names))
        first += any(right.intersection(messages_in(hit)) for hit in result.hits[:1])
        unrecorded += not right
        if verbose and not right.intersection(names):
            print("missed:" if right else "not recorded:", question["question"])
    print(f"{len(recorded):,} events, {len(questions)} questions, {unrecorded} whose answer was not recorded")
    print(f"first hit: {first} ({first / len(questions):.0%})")
    print(f"first {HITS} hits: {found} ({found / len(questions):.0%})")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folders", nargs="+", type=Path, help="of Claude Code transcripts")
    parser.add_argument("questions", type=Path)
    parser.add_argument("--verbose", action="store_true", help="list the questions that were missed")
    args = parser.parse_args()
    lines = args.questions.read_text(encoding="utf-8").split("\n")
    questions = [json.loads(line) for line in lines if line.strip()]
    settings = Settings()
    settings.memory_keep_days = 36_500  # the transcripts may be old
    with tempfile.TemporaryDirectory() as home:
        os.environ["CTX_HOME"] = home
        with Store.of_project(home, settings) as store:
            load(store, args.folders)
            score(store, home, questions, args.verbose)


if __name__ == "__main__":
    main()
