"""The real Claude Code."""

import json
import os
import sys

from rig.host import KEY, RIG, RealHost, call, installed

_ENV = {
    "ANTHROPIC_API_KEY": KEY,
    "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
    "CLAUDE_CODE_MCP_STARTUP_WAIT_MS": "60000",  # or on a busy machine the first request goes out without ctx's tools
}
WITH_POWERSHELL = {"CLAUDE_CODE_USE_POWERSHELL_TOOL": "1"}


class Claude(RealHost):
    def __init__(self, home):
        super().__init__(home)
        self.program = installed("claude-code", "@anthropic-ai/claude-code-*/claude")

    def play(self, *turns, prompt="go", allowed=("Bash",), flags=(), env=None, **script):
        command = [self.program, "-p", prompt, *flags, "--allowedTools", *allowed]
        return self.run(command, turns, _ENV | (env or {}), **script)

    def play_in_terminal(self, *turns, prompt, steps, allowed):
        """`steps` are those of `terminal.py`."""
        file = self.home / ".claude.json"
        answered = {
            "hasCompletedOnboarding": True,
            "customApiKeyResponses": {"approved": [KEY[-20:]]},
            "projects": {os.getcwd(): {"hasTrustDialogAccepted": True}},
        }
        file.write_text(json.dumps(json.loads(file.read_bytes()) | answered), encoding="utf-8")
        program = [self.program, prompt, "--permission-mode", "default", "--allowedTools", *allowed]
        return self.run([sys.executable, RIG / "terminal.py", json.dumps(steps), *program], turns, _ENV)


def powershell(call_id, command):
    """Outside Windows, the host offers this tool only with `WITH_POWERSHELL` in its environment."""
    return call(call_id, "PowerShell", command=command)


def shell(call_id, command, **more):
    return call(call_id, "Bash", command=command, **more)
