"""Running git, and reading a checkout's branch and worktree straight from its files."""

import os

from ctxsieve.core import paths

_OPTIONS = (
    *("--no-optional-locks", "--literal-pathspecs", "-c", "core.fsmonitor=false"),
    *("-c", "log.showSignature=false", "-c", "log.showRoot=true"),
)


def run(folder: str, *arguments: str, may_fetch: bool = False, seconds: float | None = None) -> tuple[bytes, str]:
    """Git's output, and its error message if it failed. It takes no lock and starts no file monitor.

    A partial clone downloads what it lacks only with `may_fetch`.
    """
    import subprocess  # which most hooks do not need

    env = None if may_fetch else {**os.environ, "GIT_ALLOW_PROTOCOL": "none"}
    try:
        result = subprocess.run(
            ["git", "-C", folder, *_OPTIONS, *arguments],
            stdin=subprocess.DEVNULL,
            capture_output=True,
            env=env,
            timeout=seconds,
            check=False,
        )
    except (OSError, subprocess.TimeoutExpired) as error:
        return b"", "git is not installed" if isinstance(error, FileNotFoundError) else str(error)
    message = result.stderr.decode(errors="replace").strip().partition("\n")[0].removeprefix("fatal: ")
    return result.stdout, (message or f"exit status {result.returncode}") if result.returncode else ""


def git_folder(root: str) -> str:
    """The checkout's own git folder, which for a worktree or a submodule is elsewhere."""
    path = os.path.join(root, ".git")
    pointer = _first_line(path)
    return os.path.join(root, pointer.removeprefix("gitdir: ")) if pointer.startswith("gitdir: ") else path


def branch_of(root: str) -> str:
    """The branch that is checked out, or '' if there is none."""
    head = _first_line(os.path.join(git_folder(root), "HEAD"))
    return head.removeprefix("ref: refs/heads/") if head.startswith("ref: refs/heads/") else ""


def worktree_of(folder: str) -> str:
    """The root of the linked worktree that `folder` is in, or ''."""
    root = paths.project_root(folder)
    is_linked = os.path.isfile(os.path.join(root, ".git"))
    return root if is_linked and os.path.basename(os.path.dirname(git_folder(root))) == "worktrees" else ""


def _first_line(path: str) -> str:
    try:
        with open(path, encoding="utf-8", errors="replace") as file:
            return file.readline(4096).strip()
    except OSError:
        return ""
