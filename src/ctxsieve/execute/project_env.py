"""What a script can use of the project: its virtual environment and its JavaScript modules."""

import os
import sys

from ctxsieve.core.paths import ancestors

VENV_PROGRAMS = "Scripts" if os.name == "nt" else "bin"


def _up_to_root(cwd: str, root: str) -> list[str]:
    """The folders from `cwd` up to the project's root; just `cwd` if it lies outside."""
    above = ancestors(cwd)
    return above[: above.index(root) + 1] if root in above else [cwd]


def virtual_environment(cwd: str, root: str) -> str | None:
    candidates = (
        os.path.join(folder, name) for folder in [*_up_to_root(cwd, root), root] for name in (".venv", "venv")
    )
    return next((path for path in candidates if os.path.isfile(os.path.join(path, "pyvenv.cfg"))), None)


def node_modules(cwd: str, root: str) -> list[str]:
    """The node_modules folders in reach, nearest first."""
    candidates = (os.path.join(folder, "node_modules") for folder in [*_up_to_root(cwd, root), *ancestors(root)])
    return [path for path in dict.fromkeys(candidates) if os.path.isdir(path)]


def mirror(cwd: str, root: str, folder: str) -> str:
    """Make a stand-in for `cwd` out of links under `folder`, and return it.

    JavaScript resolves imports from the script's own folder. From the stand-in, they resolve as they would from `cwd`.
    """
    chain = _up_to_root(cwd, root)
    inside = {os.path.join(level, "node_modules") for level in chain}
    if outer := [path for path in node_modules(cwd, root) if path not in inside]:
        _link(outer[0], os.path.join(folder, "node_modules"))
    top = os.path.join(folder, "project")
    stand_ins = [os.path.normpath(os.path.join(top, os.path.relpath(level, chain[-1]))) for level in chain]
    os.makedirs(stand_ins[0])
    for level, stand_in in zip(chain, stand_ins, strict=True):
        for name in os.listdir(level):
            if not name.lower().startswith(("ctx-script.", "ctx-prelude.")):
                _link(os.path.join(level, name), os.path.join(stand_in, name))
    return stand_ins[0]


def _link(target: str, path: str) -> None:
    try:
        if sys.platform == "win32" and os.path.isdir(target):
            import _winapi

            _winapi.CreateJunction(target, path)  # unlike a symlink, it needs no privilege
        else:
            os.symlink(target, path)
    except OSError:
        pass  # the name is taken by the next level, or the system allows no link: only that import is affected
