"""The line in `.gitattributes` that makes git keep both sides' entries when two branches append to the ledger."""

import json
import os
import re

from ctxsieve.blueprint.paths import BlueprintPaths
from ctxsieve.core import files, git
from ctxsieve.core.errors import CtxError


def attributes_file(blueprint: BlueprintPaths) -> str:
    return os.path.join(blueprint.root, ".gitattributes")


def set_up(blueprint: BlueprintPaths) -> bool:
    """Add the line unless the ledger is merged that way already. Did the file change? Raises CtxError."""
    ledger = os.path.relpath(os.path.realpath(blueprint.ledger), blueprint.root).replace(os.sep, "/")
    rule = f"{_pattern(ledger)} merge=union"
    driver = _merge_driver(blueprint.root, ledger)
    if driver == "union":
        return False
    if driver not in ("", "unspecified"):
        raise CtxError(f"git's attributes say how to merge the ledger ({driver}); `{rule}` would avoid conflicts")
    path = attributes_file(blueprint)
    try:
        return _add_line(path, os.fsencode(rule))
    except (CtxError, OSError) as error:
        raise CtxError(f"{path} was left alone: {error}. To avoid conflicts in the ledger, add `{rule}`") from error


def _pattern(name: str) -> str:
    """A pattern that matches only this file."""
    pattern = "/" + re.sub(r"[\\*?\[]", r"\\\g<0>", name)
    return json.dumps(pattern, ensure_ascii=False) if " " in pattern else pattern


def _merge_driver(root: str, name: str) -> str:
    """The file's `merge` attribute, or '' outside a repository. This user's own attributes file helps nobody else."""
    answer, error = git.run(root, "-c", f"core.attributesFile={os.devnull}", "check-attr", "merge", "--", name)
    return "" if error else answer.decode(errors="replace").rpartition(": ")[2].strip()


def _add_line(path: str, line: bytes) -> bool:
    if os.path.islink(path):
        raise CtxError("it is a link, which git does not follow")
    with open(path, "a+b") as file:  # a new file gets the user's usual mode
        file.seek(0)
        present = file.read()
    if b"\0" in present:
        raise CtxError("git cannot read it until it is saved as UTF-8")
    if line in present.splitlines():
        return False
    end = b"\r\n" if b"\r\n" in present else b"\n"
    if present and not present.endswith(b"\n"):
        present += end
    files.replace_file(path, present + line + end)
    return True
