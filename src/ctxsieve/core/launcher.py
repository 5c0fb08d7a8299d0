"""How a host starts ctx."""

import os
import sys

# Starts a few milliseconds sooner than `-m ctxsieve`, which loads runpy.
ENTRY = "from ctxsieve.__main__ import main; main()"
# This interpreter, so that no PATH is needed; -E and -P keep PYTHONPATH and the project's modules out.
PYTHON = (sys.executable, "-E", "-P")

# A line for each shell. It runs the command, and succeeds whatever becomes of that.
POSIX = "{posix} 2>/dev/null || true"
CMD = "{cmd} 2>nul || exit 0"
POWERSHELL = "try {{ & {powershell} }} catch {{}}; exit 0"
# For a host that pipes the payload into the line. Nothing can be piped into `try` itself.
PIPED_POWERSHELL = "& {{ try {{ $input | & {powershell} 2>$null }} catch {{}} }}; exit 0"
# For a host that uses Git Bash if there is one, and PowerShell if not. Each shell takes the other's half for a comment:
# PowerShell what is between <# and #>, and Bash what follows a #.
EITHER = "echo `# <#` >/dev/null; " + POSIX + " #> >$null; try {{ & {powershell} 2>$null }} catch {{}}; exit 0"


def argv(*arguments: str) -> list[str]:
    return [*PYTHON, "-c", ENTRY, *arguments]


def shell_line(*arguments: str) -> str:
    """The same for a POSIX shell, which on Windows is Git Bash."""
    return _posix_line(argv(*arguments))


def for_agent() -> str:
    """How an agent runs ctx in its shell: by name if that finds this very installation, or else by its full path."""
    name = "ctx.exe" if os.name == "nt" else "ctx"
    script = os.path.join(os.path.dirname(sys.executable), name)
    on_path = (os.path.join(folder, name) for folder in os.get_exec_path())
    if not os.path.isfile(script):
        return _posix_line([*PYTHON, "-m", "ctxsieve"])
    is_found = os.path.realpath(next(filter(os.path.isfile, on_path), "")) == os.path.realpath(script)
    return "ctx" if is_found else _posix_line([script])


def hook_line(host: str, event: str = "", on_windows: str = POSIX) -> str:
    """A hook's command, for the shell that the host uses here. It succeeds in silence even if ctx has been deleted."""
    words = argv("hook", host, event) if event else argv("hook", host)
    return line_for(on_windows if os.name == "nt" else POSIX, words)


def status_line() -> str:
    return line_for(EITHER if os.name == "nt" else POSIX, argv("statusline"))


def line_for(shell: str, words: list[str]) -> str:
    for_cmd = (word if word.replace("-", "").isalnum() else f'"{word}"' for word in words)
    # PowerShell takes curly quotes for quotes too.
    for_powershell = ("'" + "".join(c + c if c in "'‘’" else c for c in word) + "'" for word in words)
    return shell.format(posix=_posix_line(words), cmd=" ".join(for_cmd), powershell=" ".join(for_powershell))


def _posix_line(words: list[str]) -> str:
    import shlex

    program, *arguments = words
    return shlex.join([program.replace("\\", "/") if os.name == "nt" else program, *arguments])


def is_ours(command: object, host: str) -> bool:
    """Is this configured command ctx's hook for `host`, from whichever installation?"""
    if not isinstance(command, str):
        return False
    program, found, _ = (command.replace("'", "").replace('"', "") + " ").partition(f" hook {host} ")
    name = program.replace("\\", "/").rpartition("/")[2]
    return bool(found) and (program.endswith((ENTRY, " -m ctxsieve")) or name in ("ctx", "ctx.exe"))


def server_words(entry: dict[str, object]) -> tuple[str, ...]:
    """The command of an MCP server's entry if it is ctx's, from whichever installation; else nothing."""
    parts = (entry.get("command"), entry.get("args", []))
    words = tuple(str(word) for part in parts for word in (part if isinstance(part, list) else [part]))
    is_named = words[1:] == ("mcp",) and os.path.basename(words[0]) in ("ctx", "ctx.exe")
    return words if is_named or words[-2:] == (ENTRY, "mcp") else ()


def is_temporary() -> bool:
    """Is this a throwaway environment, as of `uvx` or `pipx run`? Both tag their cache, wherever it has been moved."""
    from ctxsieve.core.paths import ancestors

    above = ancestors(os.path.realpath(sys.prefix))[1:]  # a lasting environment may have a tag of its own
    return any(os.path.isfile(os.path.join(folder, "CACHEDIR.TAG")) for folder in above)
