"""Drives a real host against the scripted model, and reads what the model was sent."""

import functools
import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from rig import apis
from support import ROOT, need

RIG = Path(__file__).parent
KEY = "fake-key-for-tests"
IN_CI = ("claude-code", "codex", "gemini-cli", "opencode", "pi")
_OFFLINE = ["unshare", "--net", "sh", "-c", 'ip link set lo up && exec "$@"', "offline"]


@functools.cache
def _offline():
    """A prefix that leaves a command only a loopback of its own, where the system allows that."""
    try:
        works = subprocess.run([*_OFFLINE, "true"], capture_output=True, check=False).returncode == 0
    except OSError:
        works = False
    return _OFFLINE if works else []


def installed(name, pattern):
    """A file of the host's npm package. Without it the test is skipped; in CI, for CI's hosts, it fails."""
    if found := sorted((ROOT / ".hosts" / name / "node_modules").glob(pattern)):
        return found[0]
    stop = pytest.fail if os.environ.get("CTX_TEST_EVERYTHING") and name in IN_CI else pytest.skip
    return stop(f"{name} is not installed (`python scripts/dev.py hosts {name}`)")


def recent_node():
    """Most hosts need Node 22 or later. `.ci/runtimes` puts one on PATH under another name."""
    return os.path.realpath(shutil.which("node-recent") or need("node"))


class RealHost:
    def __init__(self, home):
        self.home = home
        (home / "tmp").mkdir(exist_ok=True)

    def run(self, command, turns, env=None, **script):
        """Run one conversation, and return each call's result as the model first got it."""
        (self.home / "script.json").write_text(json.dumps({"turns": turns, **script}), encoding="utf-8")
        usual = {"TMPDIR": str(self.home / "tmp"), "SHELL": "/bin/bash", "TERM": "dumb", "PWD": os.getcwd()}
        model = [sys.executable, RIG / "model.py", self.home / "script.json", self.home / "requests"]
        done = subprocess.run(
            [*_offline(), *model, *command],
            env={**os.environ, **usual, **(env or {})},
            stdin=subprocess.DEVNULL,
            capture_output=True,
            check=False,
        )
        assert done.returncode == 0, done.stdout + done.stderr
        results = {}
        for request in self.requests():
            for call_id, text in apis.results(request):
                results.setdefault(call_id, text)
        return results

    def requests(self):
        return [json.loads(path.read_bytes()) for path in sorted((self.home / "requests").glob("*.json"))]

    def main_requests(self):
        """Those that offer tools, as opposed to asking for a title or a summary."""
        return [request for request in self.requests() if apis.tools(request)]

    def sent(self, number=-1):
        """One of those as text, to look for words in."""
        return json.dumps(self.main_requests()[number], ensure_ascii=False)


def call(call_id, tool, **tool_input):
    return {"id": call_id, "tool": tool, "input": tool_input}
