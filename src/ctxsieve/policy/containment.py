"""File arguments stay inside the project, unless a `Read(...)` rule allows them."""

from __future__ import annotations

import os

from ctxsieve.core.errors import CtxError
from ctxsieve.policy.read_rules import ReadRules, escaped, first_covering, portable


def readable_path(path: str, root: str, rules: ReadRules) -> str:
    """The real absolute path of a file or folder argument, which need not exist. Raises CtxError if it is barred."""
    if "\0" in path:
        raise CtxError(f"{path!r} is not a path: it holds a NUL character.")
    given = os.path.join(root, os.path.expanduser(path))
    if rule := first_covering(rules.restrictions(), given):
        if rule.kind == "deny":
            raise CtxError(f"reading {path} is denied by the rule {rule.text}.")
        raise CtxError(f"reading {path} needs approval under the ask rule {rule.text}. Use the host's own read tool.")
    real = os.path.realpath(given)
    if _is_within(real, os.path.realpath(root)) or rules.allows(real):
        return real
    pattern = "/" + escaped(portable(real)).rstrip("/") + "/**" * os.path.isdir(real)
    where = "is" if real == os.path.abspath(given) else f"leads to {real},"
    raise CtxError(
        f"{path} {where} outside the project {root}. To permit it, the user can add Read({pattern}) "
        "to permissions.allow in their settings."
    )


def _is_within(path: str, folder: str) -> bool:
    path, folder = (os.path.join(os.path.normcase(name), "") for name in (path, folder))
    return path.startswith(folder)
