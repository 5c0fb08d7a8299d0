"""The shipped parts of history: policy.js, run by node, decides, and stubs.py writes the stubs. Nothing is stored."""

import json
import subprocess
from collections import defaultdict
from functools import cache
from pathlib import Path

from conversation import Call, Json

from ctxsieve.history import request
from ctxsieve.history.request import Step
from ctxsieve.history.stubs import Stubs

POLICY = Path(request.__file__).with_name("policy.js")
HANDLE = "ctx:u4f7k2q"  # as long as a real one
WRITING_TOOLS = ("Write", "Edit", "MultiEdit")


@cache
def stubs_for(project: str) -> Stubs:
    return Stubs(project, has_tool=True)


class Sweeper:
    def __init__(self) -> None:
        source = "\n".join(path.read_text(encoding="utf-8") for path in (POLICY, Path(__file__).with_name("host.js")))
        self._node = subprocess.Popen(["node", "-e", source], stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        self.start_anew()

    def close(self) -> None:
        self._node.communicate()

    def start_anew(self) -> None:
        self.calls: dict[str, Call] = {}
        self._last_writes: dict[str, int] = {}  # for each file, how many calls had been made by then
        self._numbers: dict[str, int] = {}
        self._changes: Json = {"startsAnew": True, "added": []}  # what node has not heard of yet

    def add(self, role: str, text: str, calls: list[Call], result_share: float = 1) -> None:
        """A message, with its calls' results cut to `result_share`. Claude Code does not show thinking to a module."""
        shown = []
        for call in calls:
            neutral = dict(call.neutral)
            if "result" in neutral:
                neutral["result"] = neutral["result"][: round(len(neutral["result"]) * result_share)]
            shown.append(neutral)
            self.calls[neutral["id"]] = call
            self._numbers[neutral["id"]] = len(self.calls)
            if neutral["tool"] in WRITING_TOOLS:
                self._last_writes[neutral["input"].get("file_path", "")] = len(self.calls)
        self._changes["added"].append({"role": role, "text": text, "thinking": [], "calls": shown})

    def sweep(self, moments: list[str], has_hourly_cache: bool) -> list[tuple[Step, Json]]:
        """Each step with its replacement, if a sweep is due at one of these moments."""
        question = self._changes | {"moments": moments, "hasHourlyCache": has_hourly_cache}
        self._node.stdin.write(json.dumps(question).encode() + b"\n")
        self._node.stdin.flush()
        self._changes = {"added": []}
        answer = json.loads(self._node.stdout.readline())
        if not answer:
            return []
        steps = request.read(answer).steps
        replacements = self._changes["replacements"] = self._replacements(steps)
        return [(step, replacements[step.id]) for step in steps]

    def _replacements(self, steps: list[Step]) -> dict[str, Json]:
        """What `carry_out` in sweep.py gives."""
        found: dict[str, Json] = {}
        lists = defaultdict(list)
        for step in steps:
            stubs = stubs_for(self.calls[step.id].project)
            has_changed = self._last_writes.get(step.input.get("file_path"), 0) > self._numbers[step.id]
            bodies = {path: stubs.of_body(text, HANDLE, has_changed) for path, text in step.bodies.items()}
            found[step.id] = {"bodies": bodies}
            if step.listed_in:
                lists[step.listed_in].append((step, HANDLE, has_changed))
            if step.listed_in == step.id:  # the last of its list
                found[step.id]["result"] = stubs.of_list(lists[step.id])
            elif step.listed_in:
                found[step.id] = {"isRemoved": True}
            elif step.stubs_result:
                found[step.id]["result"] = stubs.of_result(step, HANDLE, has_changed)
        with_results = [replacement for replacement in found.values() if "result" in replacement]
        if with_results:
            with_results[-1]["result"] += f"\n{stubs.explanation()}"
        return found
