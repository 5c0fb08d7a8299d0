"""The commands that a host's files hold for ctx, and running them as the host would."""

import json
import os
import subprocess
import threading
import tomllib
from collections.abc import Iterator

from ctxsieve.core import jsonc, launcher
from ctxsieve.core.formatting import shorten
from ctxsieve.execute import programs
from ctxsieve.hooks import heartbeat
from ctxsieve.hosts.js_plugins import shim

Command = str | tuple[str, ...]  # a line for a shell, or the words themselves
_TIMEOUT = 45  # seconds
_INITIALIZE = {
    "protocolVersion": "2025-06-18",
    "capabilities": {},
    "clientInfo": {"name": "ctx doctor", "version": "1"},
}


def commands(file: str, text: str, host: str) -> list[Command]:
    if command := shim.command_in(text):
        return [command]
    return [*dict.fromkeys(_commands_in(parse_settings(file, text), host))]


def parse_settings(file: str, text: str) -> dict[str, object]:
    """The settings in a TOML or JSON file. Other files have none."""
    if file.endswith(".toml"):
        return tomllib.loads(text)
    is_json = file.endswith((".json", ".jsonc")) and jsonc.without_comments(text).strip()
    return found if is_json and isinstance(found := jsonc.loads(text), dict) else {}


def _commands_in(value: object, host: str) -> Iterator[Command]:
    if isinstance(value, str) and launcher.is_ours(value, host):
        yield value
    elif isinstance(value, list):
        for item in value:
            yield from _commands_in(item, host)
    elif isinstance(value, dict) and (words := launcher.server_words(value)):
        yield words
    elif isinstance(value, dict):
        # A hook may hold a line for each system, and only this system's is run.
        skipped = ["powershell", "windows"]
        if os.name == "nt":
            skipped = ["bash", "command"] if "powershell" in value else []
        yield from _commands_in([item for key, item in value.items() if key not in skipped], host)


def is_server(command: Command) -> bool:
    return not isinstance(command, str) and command[-1] == "mcp"


def failure_of(command: Command, folder: str) -> str:
    """Why the command does not work, or ''."""
    try:
        return _probe_server(command, folder) if is_server(command) else _probe_hook(command, folder)
    except (OSError, subprocess.TimeoutExpired) as error:
        return str(error)


def _probe_hook(command: Command, folder: str) -> str:
    argv = _for_shell(command) if isinstance(command, str) else command
    done = subprocess.run(argv, input=heartbeat.PROBE, capture_output=True, cwd=folder, timeout=_TIMEOUT, check=False)
    printed = (done.stdout + done.stderr).decode(errors="replace").strip()
    if not printed:
        return "it did not answer"
    return "" if printed == heartbeat.ANSWER else f"it printed {shorten(printed, 150)!r}"


def _for_shell(line: str) -> list[str] | str:
    """The shell is told by the line's form, which is one of those in `core/launcher.py`."""
    posix_shell = programs.find("bash") if os.name == "nt" else "/bin/sh"
    if line.endswith("|| exit 0"):
        return f'cmd /d /s /c "{line}"'
    if line.startswith("& "):
        line = f"[Console]::In.ReadToEnd() | {line}"
    elif posix_shell and not line.startswith("try {"):
        return [posix_shell, "-c", line]
    return [programs.find("pwsh") or "powershell", "-NoProfile", "-NonInteractive", "-Command", line]


def _probe_server(command: Command, folder: str) -> str:
    pipe = subprocess.PIPE
    with subprocess.Popen(command, stdin=pipe, stdout=pipe, stderr=subprocess.DEVNULL, cwd=folder, bufsize=0) as server:
        assert server.stdin and server.stdout
        timer = threading.Timer(_TIMEOUT, server.kill)
        timer.start()
        try:
            request = {"jsonrpc": "2.0", "id": 1, "method": "initialize", "params": _INITIALIZE}
            server.stdin.write(json.dumps(request).encode() + b"\n")
            return "" if b'"serverInfo"' in server.stdout.readline() else "it did not answer"
        finally:
            timer.cancel()
            server.kill()
