"""What can be learnt of a git checkout without starting git."""

from __future__ import annotations

import os

from ctxsieve.core import paths


def git_folder(root: str) -> str:
    """The checkout's own git folder, which for a worktree or a submodule is elsewhere."""
    path = os.path.join(root, ".git")
    pointer = _line(path)
    return os.path.join(root, pointer.removeprefix("gitdir: ")) if pointer.startswith("gitdir: ") else path


def branch_of(root: str) -> str:
    """The branch that is checked out, or '' if there is none."""
    head = _line(os.path.join(git_folder(root), "HEAD"))
    return head.removeprefix("ref: refs/heads/") if head.startswith("ref: refs/heads/") else ""


def worktree_of(folder: str) -> str:
    """The root of the linked worktree that `folder` is in, or ''."""
    root = paths.project_root(folder)
    is_linked = os.path.isfile(os.path.join(root, ".git"))
    return root if is_linked and os.path.basename(os.path.dirname(git_folder(root))) == "worktrees" else ""


def _line(path: str) -> str:
    try:
        with open(path, encoding="utf-8", errors="replace") as file:
            return file.readline(4096).strip()
    except OSError:
        return ""
