"""The exit trap's self-test: a real shell, set up as the host sets it up, with a store of its own."""

import os
import shlex
import subprocess
import tempfile
from collections.abc import Callable

from ctxsieve.conversation import events, pending_calls
from ctxsieve.conversation.events import Event, ToolCall
from ctxsieve.core import paths
from ctxsieve.core.settings import Settings
from ctxsieve.sieve.request import MARK
from ctxsieve.store.project_store import Store

_SESSION = "self-test"
_NOISE = 'i=0; while [ $i -lt 900 ]; do echo "step $i is fine"; i=$((i+1)); done; echo "FAILED at last"'


def find_problem(shell: str, script: Callable[[str, str, str], str]) -> str | None:
    """What goes wrong with the trap in `shell`, or None."""
    with tempfile.TemporaryDirectory() as scratch:
        folder = os.path.realpath(scratch)
        prelude = script(_SESSION, folder, folder)
        try:
            status, seen = _run(shell, prelude, folder, f"exec 9>lock; {_NOISE}; exit 3")
            if status != 3 or not seen.startswith(f"{MARK}exit 3") or "FAILED at last" not in seen:
                return f"a failing command gave status {status} and {seen[:80]!r}"
            status, seen = _run(shell, prelude, folder, f"exec >>own.output 2>&1; {_NOISE}; false")
            with open(os.path.join(folder, "own.output"), encoding="utf-8") as file:
                if status != 1 or seen or file.read().count("\n") != 901 or os.path.getsize(f"{folder}/lock"):
                    return "a command's own file was touched"
        except (OSError, subprocess.TimeoutExpired) as error:
            return str(error)
    return None


def _run(shell: str, prelude: str, folder: str, command: str) -> tuple[int, str]:
    event = Event("", events.BEFORE_TOOL, _SESSION, folder, folder)
    event.has_ctx_tools = True
    event.call = ToolCall(events.SHELL, call_id=command[:12], command=command)
    name = os.path.basename(paths.project_folder(paths.project_root(folder)))
    with Store(os.path.join(folder, "projects", name), Settings()) as store:
        pending_calls.announce(store, event)
    tasks = os.path.join(folder, "claude-0", "project", _SESSION, "tasks")
    os.makedirs(tasks, exist_ok=True)
    with open(os.path.join(tasks, f"{len(os.listdir(tasks))}.output"), "a+", encoding="utf-8") as capture:
        line = f"{prelude}: && eval {shlex.quote(command)} && pwd -P >| /dev/null"
        environment = {"PATH": os.defpath, "HOME": os.path.expanduser("~"), "ZDOTDIR": folder}
        status = subprocess.call(
            [shell, "-c", line],
            stdin=subprocess.DEVNULL,
            stdout=capture,
            stderr=capture,
            cwd=folder,
            env=environment,
            timeout=5,
        )
        capture.seek(0)
        return status, capture.read()
