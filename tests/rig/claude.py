"""Drives the real Claude Code against the scripted model, and reads what the model was sent."""

import functools
import json
import os
import subprocess
import sys
from pathlib import Path

from support import ROOT, need

RIG = Path(__file__).parent
_OFFLINE = ["unshare", "--net", "sh", "-c", 'ip link set lo up && exec "$@"', "offline"]


@functools.cache
def _offline():
    """A prefix that leaves a command only a loopback of its own, where the system allows that."""
    try:
        works = subprocess.run([*_OFFLINE, "true"], capture_output=True, check=False).returncode == 0
    except OSError:
        works = False
    return _OFFLINE if works else []


class Claude:
    def __init__(self, home):
        installed = sorted(ROOT.glob(".hosts/node_modules/@anthropic-ai/claude-code-*/claude"))
        self.program = need(installed[0] if installed else "Claude Code (`python scripts/dev.py hosts`)")
        self.home = home
        (home / "tmp").mkdir()

    def play(self, *turns, prompt="go", allowed=("Bash",), flags=(), env=None, **script):
        """Run one conversation, and return each call's result as the model first got it."""
        (self.home / "script.json").write_text(json.dumps({"turns": turns, **script}), encoding="utf-8")
        environment = {
            **os.environ,
            "TMPDIR": str(self.home / "tmp"),
            "SHELL": "/bin/bash",
            "ANTHROPIC_API_KEY": "fake-key-for-tests",
            "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
            **(env or {}),
        }
        model = [sys.executable, RIG / "model.py", self.home / "script.json", self.home / "requests"]
        host = [self.program, "-p", prompt, *flags, "--allowedTools", *allowed]
        done = subprocess.run(
            [*_offline(), *model, *host], env=environment, stdin=subprocess.DEVNULL, capture_output=True, check=False
        )
        assert done.returncode == 0, done.stdout + done.stderr
        results = {}
        for request in self.requests():
            for message in request["messages"]:
                for block in message["content"] if isinstance(message["content"], list) else []:
                    if block["type"] == "tool_result":
                        results.setdefault(block["tool_use_id"], _text(block["content"]))
        return results

    def requests(self):
        return [json.loads(path.read_bytes()) for path in sorted((self.home / "requests").glob("*.json"))]


def _text(content):
    return content if isinstance(content, str) else "\n".join(block.get("text", "") for block in content)


def call(call_id, tool, **given):
    return {"id": call_id, "tool": tool, "input": given}


def shell(call_id, command, **more):
    return call(call_id, "Bash", command=command, **more)
