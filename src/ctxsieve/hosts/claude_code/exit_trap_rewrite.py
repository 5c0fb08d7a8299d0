"""What the exit trap runs: put a digest in the file in which the host captures a failing command's output.

It writes only to its own standard output, and only once that is proved to be the host's capture file for a
foreground command of this conversation. Wherever it is unsure, it does nothing.
"""

from __future__ import annotations

import os
import stat
import sys

from ctxsieve.conversation import events, pending_calls
from ctxsieve.conversation.events import Event, Tool
from ctxsieve.conversation.window import ContextWindow, ShownResult
from ctxsieve.core import error_log, hook_deadline, settings
from ctxsieve.core.lazy_regex import lazy
from ctxsieve.hosts.claude_code import exit_trap
from ctxsieve.hosts.claude_code.tools import MAX_FAILURE_BYTES, shell_baseline
from ctxsieve.sieve.hooks import output
from ctxsieve.sieve.hooks.output import shorten
from ctxsieve.store import savings
from ctxsieve.store.project_store import Store

_STDOUT = 1
_EVAL = lazy(r"""&& eval ((?:'[^']*'|"(?:[^"\\]|\\[\s\S])*"|\\[\s\S]|[^\s'"\\])++)(?: \\?< /dev/null)? && pwd -P >""")


def rewrite(exit_code: int, session: str, project: str, shell_script: str) -> None:
    before = os.fstat(_STDOUT)
    chosen = settings.load(project)
    if not (chosen.sieve_enabled and chosen.sieve_exit_trap) or before.st_size <= chosen.sieve_small_bytes:
        return
    path, command = _capture_file(session), _command(shell_script)
    if not path or command is None or exit_trap.is_banned():
        return
    hook_deadline.allow_for(before.st_size)
    with Store.of_project(project, chosen, hook_deadline.LOCK_WAIT) as store:
        announced = store.exists and pending_calls.find(store, session, command)
        if not announced:
            return
        event = Event(events.AFTER_TOOL, session, announced[1], os.getcwd(), project)
        tool = event.tool = Tool(events.SHELL, announced[0], command)
        tool.spill, tool.exit_code, tool.failed, tool.max_bytes = path, exit_code, True, MAX_FAILURE_BYTES
        view, record = (
            ContextWindow(store, event),
            ShownResult(savings.SHELL, shell_baseline(before.st_size, failed=True)),
        )
        record.is_follow_up = view.is_asked_again()
        shown = shorten(view, record, "")
        if shown is None or record.handle is None:
            return
        hook_deadline.cancel()
        if os.fstat(_STDOUT).st_size != before.st_size:
            error_log.record("exit trap", "left an output alone, since a child of the command was still writing")
            return
        os.ftruncate(_STDOUT, 0)
        os.write(_STDOUT, shown.encode(errors="replace") + b"\n")
        pending_calls.note_rewritten(store, tool.call_id, record.handle)
        output.remember(view, record, shown)


def _capture_file(session: str) -> str | None:
    """The path of standard output, if it is `claude-UID/PROJECT/SESSION/tasks/ID.output`, open as the host opens it."""
    if sys.platform == "win32":
        return None
    import fcntl

    opened = os.fstat(_STDOUT)
    if not stat.S_ISREG(opened.st_mode) or opened.st_nlink != 1 or opened.st_uid != os.geteuid():
        return None
    if not fcntl.fcntl(_STDOUT, fcntl.F_GETFL) & os.O_APPEND:
        return None
    try:
        if sys.platform == "darwin":
            path = os.fsdecode(fcntl.fcntl(_STDOUT, fcntl.F_GETPATH, bytes(1024)).rstrip(b"\0"))
        else:
            path = os.readlink(f"/proc/self/fd/{_STDOUT}")
        root, _, owner, tasks, name = path.split("/")[-5:]
        placed = root.startswith("claude") and (owner, tasks) == (session, "tasks") and name.endswith(".output")
        return path if placed and os.path.samestat(opened, os.stat(path)) else None
    except (OSError, ValueError):
        return None


def _command(shell_script: str) -> str | None:
    """The agent's own command line, which the host hands to `eval` as one quoted word."""
    import shlex

    found = _EVAL.search(shell_script)
    return shlex.split(found[1])[0] if found else None
