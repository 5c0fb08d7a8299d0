"""Switching the exit trap on and off.

Claude Code lets no hook replace a failing command's output, and loses its end. But it runs a script of ours
before each command, and the shell's output is a regular file. So a trap digests that file as the shell exits
(`exit_trap_rewrite.py`). None of this is documented, hence a self-test first and a check of each result afterwards.
"""

import os

from ctxsieve import __version__
from ctxsieve.core import error_log, files, launcher, paths
from ctxsieve.core.hashing import fingerprint
from ctxsieve.hosts.claude_code.tools import TRAP_EVENT

# The trap opens no descriptor and never calls `exit`, so the command cannot tell that it is there and its
# status stands. It leaves an earlier trap alone, and a command's own trap replaces it. The first line notes
# the inode of the output that the host gave the shell, before the command can redirect it.
_SCRIPT = """\
{{ __ctx_output=$(command -p ls -diL /dev/fd/3) || :; }} 3>&1 2>/dev/null
__ctx_exit() {{
  [ "$1" -eq 0 ] || CTX_HOME={home} {hook} "$1" {session} {project} <<__ctx_end || :
${{__ctx_output:-}}
${{BASH_EXECUTION_STRING:-${{ZSH_EXECUTION_STRING:-}}}}
__ctx_end
}}
if [ -n "${{ZSH_VERSION:-}}" ]; then
  __ctx_zsh() {{ local code=$?; set +x; __ctx_exit $code 2>/dev/null; }}
  eval 'zshexit_functions=(__ctx_zsh ${{zshexit_functions:#__ctx_zsh}})'
elif [ -n "${{BASH_VERSION:-}}" ] && [ -z "$(trap -p EXIT)" ]; then
  trap '{{ __ctx_exit $?; }} 2>/dev/null' EXIT
fi
"""


def script(session: str, project: str, home: str = "") -> str:
    """The shell text that sets the trap. `home` is the CTX_HOME to use, whatever the command exports."""
    import shlex

    hook = launcher.shell_line("hook", "claude-code", TRAP_EVENT)
    quoted = {"session": shlex.quote(session), "project": shlex.quote(project), "home": shlex.quote(home)}
    return _SCRIPT.format(hook=hook, **quoted)


def arm(session: str, project: str) -> None:
    """Have the host set the trap before each of this conversation's commands, if it works here."""
    env_file = os.environ.get("CLAUDE_ENV_FILE")
    if not env_file or not session or not works():
        return
    if is_banned():
        error_log.record("exit trap", "still off for this version of Claude Code, so failing commands get no digest")
        return
    text = script(session, project, paths.data_home() if os.environ.get("CTX_HOME") else "").encode()
    with files.open_private(env_file, "a+b") as file:
        file.seek(0)
        if text not in (before := file.read()):
            file.write(text if before[-1:] in (b"", b"\n") else b"\n" + text)


def works() -> bool:
    """Does the self-test pass with the user's shell? The answer is kept until the shell or ctx changes."""
    import shutil

    wanted = os.environ.get("CLAUDE_CODE_SHELL") or os.environ.get("SHELL", "")
    shell = shutil.which(wanted if os.path.basename(wanted) in ("bash", "zsh") else "bash")
    if os.name == "nt":
        return False
    if not shell:
        error_log.record("exit trap", "left off, since neither bash nor zsh was found")
        return False
    passed = _state_file("passed", f"{shell} {os.path.getmtime(shell)} {launcher.argv()}")
    if not os.path.exists(passed):
        from ctxsieve.hosts.claude_code.exit_trap_probe import find_problem

        if problem := find_problem(shell, script):
            error_log.record("exit trap", f"left off, since its self-test failed with {shell}: {problem}")
            return False
        files.open_private(passed, "wb").close()
    return True


def ban(reason: str) -> None:
    """Keep the trap off for this version of the host, which did not deliver what the trap wrote."""
    files.open_private(_ban_file(), "wb").close()
    error_log.record("exit trap", f"switched off for this version of Claude Code: {reason}")


def is_banned() -> bool:
    return os.path.exists(_ban_file())


def _ban_file() -> str:
    # The host names itself as claude-code_2-1-358_harness to hooks and ..._agent to commands.
    return _state_file("banned", os.environ.get("AI_AGENT", "").rpartition("_")[0])


def _state_file(kind: str, key: str) -> str:
    return os.path.join(paths.data_home(), "exit-trap", f"{kind}-{fingerprint(f'{__version__} {key}'):x}")
