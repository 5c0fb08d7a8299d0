"""The commands that a host's files hold for ctx, and running them as the host would."""

from __future__ import annotations

import json
import os
import re
import subprocess
import threading
import tomllib
from collections.abc import Iterator

from ctxsieve.core import jsonc, launcher
from ctxsieve.core.formatting import shorten
from ctxsieve.execute import programs
from ctxsieve.hooks import heartbeat
from ctxsieve.hosts.spec import SERVER_NAME

Command = str | tuple[str, ...]  # a line for a shell, or the words themselves
_SECONDS = 45
_IN_A_SHIM = re.compile(r"^const CTX = (\[.*\]);", re.MULTILINE)
_HELLO = {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": "ctx doctor", "version": "1"}}


def commands(file: str, text: str, host: str) -> list[Command]:
    if found := _IN_A_SHIM.search(text):
        return [tuple(json.loads(found[1]))]
    return [*dict.fromkeys(_within(_parsed(file, text), host))]


def switched_off(file: str, text: str) -> Iterator[str]:
    """The settings in a file that keep the host from running ctx's hooks or its server."""
    settings = _parsed(file, text)
    if settings.get("disableAllHooks") is True:
        yield "disableAllHooks is true, so no hook runs"
    if isinstance(hooks := settings.get("hooksConfig"), dict) and hooks.get("enabled") is False:
        yield "hooksConfig.enabled is false, so no hook runs"
    for table in settings.values():
        server = table.get(SERVER_NAME) if isinstance(table, dict) else None
        if isinstance(server, dict) and (server.get("enabled") is False or server.get("disabled") is True):
            yield f'the server "{SERVER_NAME}" is switched off, so the agent has none of its tools'


def has_sandbox(file: str, text: str) -> bool:
    return isinstance(sandbox := _parsed(file, text).get("sandbox"), dict) and sandbox.get("enabled") is True


def _parsed(file: str, text: str) -> dict[str, object]:
    if file.endswith(".toml"):
        return tomllib.loads(text)
    is_json = file.endswith((".json", ".jsonc")) and jsonc.without_comments(text).strip()
    return found if is_json and isinstance(found := jsonc.loads(text), dict) else {}


def _within(value: object, host: str) -> Iterator[Command]:
    if isinstance(value, str) and launcher.is_ours(value, host):
        yield value
    elif isinstance(value, dict) and (words := launcher.server_words(value)):
        yield words
    elif isinstance(value, (dict, list)):
        # A host may hold a line for each system.
        has_own = isinstance(value, dict) and "powershell" in value
        unused = ("bash", "command") * has_own if os.name == "nt" else ("powershell", "windows")
        for key, inner in value.items() if isinstance(value, dict) else enumerate(value):
            yield from _within(inner, host) if key not in unused else ()


def is_server(command: Command) -> bool:
    return not isinstance(command, str) and command[-1] == "mcp"


def complaint(command: Command, folder: str) -> str:
    """Why the command does not work, or ''."""
    try:
        return _of_server(command, folder) if is_server(command) else _of_hook(command, folder)
    except (OSError, subprocess.TimeoutExpired) as error:
        return str(error)


def _of_hook(command: Command, folder: str) -> str:
    done = subprocess.run(
        _for_shell(command) if isinstance(command, str) else command,
        input=heartbeat.PROBE,
        capture_output=True,
        cwd=folder,
        timeout=_SECONDS,
        check=False,
    )
    printed = (done.stdout + done.stderr).decode(errors="replace").strip()
    return (
        ""
        if printed == heartbeat.ANSWER
        else f"it printed {shorten(printed, 150)!r}"
        if printed
        else "it did not answer"
    )


def _for_shell(line: str) -> list[str] | str:
    if line.startswith("try {"):
        return ["powershell", "-NoProfile", "-Command", line]
    if line.endswith("|| exit 0"):
        return f'cmd /d /s /c "{line}"'
    return [(os.name == "nt" and programs.find("bash")) or "/bin/sh", "-c", line]


def _of_server(command: Command, folder: str) -> str:
    pipe = subprocess.PIPE
    with subprocess.Popen(command, stdin=pipe, stdout=pipe, stderr=subprocess.DEVNULL, cwd=folder, bufsize=0) as server:
        assert server.stdin and server.stdout
        (timer := threading.Timer(_SECONDS, server.kill)).start()
        try:
            request = {"jsonrpc": "2.0", "id": 1, "method": "initialize", "params": _HELLO}
            server.stdin.write(json.dumps(request).encode() + b"\n")
            return "" if b'"serverInfo"' in server.stdout.readline() else "it did not answer"
        finally:
            timer.cancel()
            server.kill()
