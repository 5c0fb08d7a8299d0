"""What the exit trap runs: put a digest in the file in which the host captures a failing command's output.

It writes only to its own standard output, and only once that is proved to be the host's capture file for a
foreground command of this conversation. Wherever it is unsure, it does nothing.
"""

import os
import stat
import sys

from ctxsieve.conversation import events, pending_calls, shown_texts
from ctxsieve.conversation.context import HookContext
from ctxsieve.conversation.events import ToolCall
from ctxsieve.conversation.window import ShownResult
from ctxsieve.core import error_log, hook_deadline
from ctxsieve.core.lazy_regex import lazy
from ctxsieve.core.settings import load as load_settings
from ctxsieve.hosts.claude_code import exit_trap, protocol
from ctxsieve.hosts.claude_code.tools import MAX_FAILURE_BYTES
from ctxsieve.sieve.hooks import output
from ctxsieve.store import savings
from ctxsieve.store.project_store import Store

_STDOUT = 1
_NO_DIGEST = "a failing command got no digest, since"
_EVAL = lazy(r"""&& eval ((?:'[^']*'|"(?:[^"\\]|\\[\s\S])*"|\\[\s\S]|[^\s'"\\])++)(?: \\?< /dev/null)? && pwd -P >""")


def rewrite(exit_code: int, session: str, project: str, trap_input: str) -> None:
    """`trap_input` is the inode of the output that the shell started with, and then the script that it ran."""
    opened = os.fstat(_STDOUT)
    size = opened.st_size
    settings = load_settings(project)
    is_small = stat.S_ISREG(opened.st_mode) and size <= settings.sieve_small_bytes
    if not (settings.sieve_enabled and settings.sieve_exit_trap) or is_small or exit_trap.is_banned():
        return
    is_first_output = trap_input.split(maxsplit=1)[:1] == [str(opened.st_ino)]
    path = _capture_file(opened)
    if not (path or is_first_output):
        return  # the command has sent its output elsewhere
    command = _command(trap_input)
    if command is None:
        error_log.record("exit trap", f"{_NO_DIGEST} Claude Code ran it in a way that ctx does not know")
        return
    hook_deadline.allow_for(size)
    with Store.of_project(project, settings, hook_deadline.LOCK_WAIT) as store:
        announced = store.exists and pending_calls.find(store, session, command)
        if not announced:
            return
        # After `--continue`, the folder is named after a new id that no hook is told.
        if not path or not (is_first_output or path.split("/")[-3] == session):
            error_log.record("exit trap", f"{_NO_DIGEST} its output was not in a file known to be Claude Code's")
            return
        event = protocol.new_event(events.AFTER_TOOL, session, os.getcwd(), project)
        call_id, event.agent = announced
        event.call = ToolCall(events.SHELL, call_id=call_id, command=command)
        event.result.overflow_file = path
        event.result.exit_code = exit_code
        event.result.failed = True
        event.limits.max_bytes = MAX_FAILURE_BYTES
        context = HookContext(event, store)
        shown_result = ShownResult(savings.SHELL, protocol.shell_baseline(event.host, size, failed=True))
        shown_result.is_follow_up = context.window.is_asked_again()
        digest = output.shorten(context, shown_result, "")
        if digest is None or shown_result.handle is None:
            return
        hook_deadline.cancel()
        if os.fstat(_STDOUT).st_size != size:
            error_log.record("exit trap", "left an output alone, since a child of the command was still writing")
            return
        os.ftruncate(_STDOUT, 0)
        os.write(_STDOUT, digest.encode(errors="replace") + b"\n")
        pending_calls.note_rewritten(store, call_id, shown_result.handle)
        output.remember(context, shown_result, digest)
        event.limits.baseline = shown_result.baseline
        shown_texts.record(store, event, shown_texts.REPLACED, digest)


def _capture_file(opened: os.stat_result) -> str | None:
    """The path of standard output, if it is `claude-UID/PROJECT/SESSION/tasks/ID.output`, open as the host opens it."""
    if sys.platform == "win32":
        return None
    import fcntl

    if not stat.S_ISREG(opened.st_mode) or opened.st_nlink != 1 or opened.st_uid != os.geteuid():
        return None
    if not fcntl.fcntl(_STDOUT, fcntl.F_GETFL) & os.O_APPEND:
        return None
    try:
        if sys.platform == "darwin":
            path = os.fsdecode(fcntl.fcntl(_STDOUT, fcntl.F_GETPATH, bytes(1024)).rstrip(b"\0"))
        else:
            path = os.readlink(f"/proc/self/fd/{_STDOUT}")
        root, _, _, tasks, name = path.split("/")[-5:]
        is_hosts = root.startswith("claude") and tasks == "tasks" and name.endswith(".output")
        return path if is_hosts and os.path.samestat(opened, os.stat(path)) else None
    except (OSError, ValueError):
        return None


def _command(shell_script: str) -> str | None:
    """The agent's own command line, which the host hands to `eval` as one quoted word."""
    import shlex

    found = _EVAL.search(shell_script)
    return shlex.split(found[1])[0] if found else None
