"""The hosts that have hooks, and what each one's `protocol.py` provides."""

from __future__ import annotations

import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, Protocol

    from ctxsieve.conversation.events import Event, Reply

    Json = dict[str, Any]

    class HostProtocol(Protocol):
        """A module may also define `around(context, reply, handle)`, which is called in place of
        `handle(context, reply)` for each event, to do work of its own before and after the jobs."""

        def decode(self, host: str, event_name: str, payload: Json) -> list[Event]:
            """The events in a payload, oldest first. `event_name` is from the command line, and may be empty."""

        def encode(self, payload: Json, event: Event, reply: Reply) -> Json | str:
            """The document to print, given the last event and the reply to them all. If empty, nothing is printed."""

        def shell_baseline(self, host: str, size: int, failed: bool) -> int:
            """How much of `size` bytes of a command's output the model gets without ctx."""


# Each host's name, and the folder of its protocol.
PROTOCOLS = {
    "claude-code": "claude_code",
    "codex": "codex",
    "copilot-cli": "copilot_cli",
    "gemini-cli": "gemini",
    "qwen-code": "qwen",
    "kimi": "kimi",
    **dict.fromkeys(["opencode", "kilo", "pi", "omp", "openclaw"], "js_plugins"),
    "cursor": "cursor",
    "vscode-copilot": "copilot_editors",
    "antigravity-cli": "antigravity",
    "kiro": "kiro",
    "windsurf": "windsurf",
}


def load(host: str) -> HostProtocol:
    name = f"ctxsieve.hosts.{PROTOCOLS[host]}.protocol"
    __import__(name)  # importlib would take a hook time to load
    return sys.modules[name]


def shell_baseline(host: str, size: int, failed: bool) -> int:
    """A host that is not known, or has no hooks, counts as Claude Code."""
    host = host if host in PROTOCOLS else "claude-code"
    return load(host).shell_baseline(host, size, failed)
