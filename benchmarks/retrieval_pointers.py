"""How many of the pointers that the prompt hook injects does the agent go on to open?

python benchmarks/retrieval_pointers.py CLONE TRANSCRIPT...

Each Claude Code transcript is replayed through the hook, in a checkout of CLONE as it was when that day began.
A pointer counts as opened if the recorded agent, which never saw it, later read or edited the file.
"""

import json
import os
import re
import subprocess
import sys
import tempfile
from collections import defaultdict
from contextlib import suppress
from pathlib import Path

from ctxsieve.finder.index import background, build
from ctxsieve.hooks import runner
from ctxsieve.project import Project

FILE_TOOLS = ("Read", "Edit", "MultiEdit", "Write")


def git(*arguments):
    return subprocess.run(["git", *arguments], capture_output=True, text=True, check=True).stdout.strip()


def steps_of(transcript):
    """The day, and the main agent's steps as pairs of a kind and a text."""
    records = []
    for line in transcript.read_bytes().splitlines():
        with suppress(ValueError):  # a few lines are damaged
            records.append(json.loads(line))
    steps = []
    for record in records:
        content = (record.get("message") or {}).get("content") or []
        blocks = [{"type": "text", "text": content}] if isinstance(content, str) else content
        if record.get("isSidechain") or record.get("isMeta") or record.get("isCompactSummary"):
            continue
        if record.get("subtype") == "compact_boundary":
            steps.append(("compaction", ""))
        elif record.get("type") == "user" and not any(block["type"] == "tool_result" for block in blocks):
            steps.append(("prompt", "\n".join(block.get("text", "") for block in blocks)))
        else:
            steps += [("open", b["input"].get("file_path", "")) for b in blocks if b.get("name") in FILE_TOOLS]
    return next(record["timestamp"][:10] for record in records if "timestamp" in record), steps


def hook(session, name, **fields):
    payload = {"hook_event_name": name, "session_id": session, "cwd": os.getcwd(), **fields}
    return runner.run("claude-code", "", json.dumps(payload).encode())


def replay(session, steps, tracked, tally):
    hook(session, "SessionStart", source="startup")
    moment = "first"
    for number, (kind, text) in enumerate(steps):
        if kind == "compaction":
            hook(session, "PreCompact")
            moment = "first"
        elif kind == "open":
            path = os.path.abspath(max((name for name in tracked if text.endswith(f"/{name}")), key=len, default="x"))
            file = {"filePath": path, "content": "x", "numLines": 1, "startLine": 1, "totalLines": 1}
            call = {"tool_name": "Read", "tool_input": {"file_path": path}, "tool_use_id": f"t{number}"}
            hook(session, "PostToolUse", **call, tool_response={"type": "text", "file": file})
            moment = "later"
        else:
            reply = json.loads(hook(session, "UserPromptSubmit", prompt=text) or "{}")
            said = reply.get("hookSpecificOutput", {}).get("additionalContext", "").partition("Likely code")[2]
            paths = [path for path in re.findall(r"(?m)^[^\s:]+", said) if path in tracked]
            later = [opened for step, opened in steps[number:] if step == "open"]
            for row in (tally[moment], tally["all"]):
                row["prompts"] += 1
                row["answered"] += bool(paths)
                for path in paths:
                    is_named = os.path.basename(path) in text
                    row["named by the prompt" if is_named else "pointers"] += 1
                    row["opened"] += not is_named and any(opened.endswith(f"/{path}") for opened in later)


def main(clone, *transcripts):
    conversations = sorted(steps_of(Path(transcript)) for transcript in transcripts)
    tally = defaultdict(lambda: defaultdict(int))
    background.start = lambda folder: None  # the index is brought up to date below
    with tempfile.TemporaryDirectory() as scratch:
        os.environ.update(HOME=scratch, CTX_HOME=f"{scratch}/data")
        git("clone", "-q", "--shared", "--no-checkout", clone, f"{scratch}/project")
        os.chdir(f"{scratch}/project")
        tip = git("rev-parse", "HEAD")
        for number, (day, steps) in enumerate(conversations):
            commit = git("rev-list", "-1", "--first-parent", f"--before={day}T00:00:00Z", tip)
            git("checkout", "-qf", commit)
            build.refresh(Project().index_location())
            replay(f"s{number}", steps, set(git("ls-files").split("\n")), tally)
    for moment, row in sorted(tally.items()):
        print(f"{moment:6} {row['opened'] / max(1, row['pointers']):.0%} opened", dict(row))


if __name__ == "__main__":
    main(*sys.argv[1:])
