"""Whether a path may be read: the user's `Read(...)` rules, and the project's boundary."""

import os
import sys
from collections.abc import Callable, Iterable
from functools import partial

from ctxsieve.core.errors import CtxError
from ctxsieve.core.lazy_regex import lazy
from ctxsieve.permissions import loading
from ctxsieve.permissions.loading import Rule

_DRIVE = lazy(r"^/*([A-Za-z]):[/\\]")
_SPECIAL = lazy(r"[*?[\]\\]")
_PLAIN_FOLDERS = lazy(r"(?:[^*?[\\/]*/(?=.))*")
_IGNORES_CASE = sys.platform in ("win32", "darwin")


class PathRule:
    """A rule's gitignore pattern, compiled to match absolute paths."""

    def __init__(self, rule: Rule, root: str) -> None:
        from ctxsieve.core.globs import compile_globs

        self.kind = rule.kind
        self.text = rule.text
        pattern = rule.pattern or "//**"
        if _DRIVE.match(pattern):
            pattern = "/" + portable(pattern)
        folder, rest = _anchored(pattern, rule.base, root)
        folders = {os.path.abspath(folder), _resolved(folder, root, rule.kind)} if folder else {"/"}
        lines = [_escaped(portable(folder)).rstrip("/") + "/" + rest for folder in folders]
        # To deny or ask, a pattern with no folder in it names a file wherever it is.
        names = [pattern] if rule.kind != "allow" and "/" not in pattern.removeprefix("**/") else []
        try:
            self._paths, self._names = (compile_globs(map(_case_folded, part)) for part in (lines, names))
        except ValueError as error:
            raise CtxError(f"cannot understand the rule {rule.text}: {error}. Correct its pattern.") from error

    def covers(self, path: str) -> bool:
        return self._paths.match_file(path) or self._names.match_file(path.rpartition("/")[2])


class ReadRules:
    """Rules from settings files, each given with the folder that its `/path` patterns start from.

    The files are read afresh at each question, so a new rule applies at once. A question raises CtxError
    if the rules cannot be read.
    """

    def __init__(self, sources: Iterable[tuple[str, str]], root: str) -> None:
        self._sources = list(sources)
        self._root = root

    def denial(self, path: str) -> str | None:
        """The deny rule that forbids reading `path`, if any."""
        return _rule_text(self.restrictions(("deny",)), path)

    def checker(self) -> Callable[[str], str | None]:
        """Like `denial`, for many paths: the files are read once, and ask rules count too."""
        return partial(_rule_text, self.restrictions())

    def restrictions(self, kinds: tuple[str, ...] = ("deny", "ask")) -> list[PathRule]:
        return [PathRule(rule, self._root) for rule in loading.load(self._sources, "Read", kinds)]

    def allows(self, real_path: str) -> bool:
        rules = loading.load(self._sources, "Read", ("allow",))
        return any(PathRule(rule, self._root).covers(_matchable(real_path)) for rule in rules)


def readable_path(path: str, root: str, rules: ReadRules) -> str:
    """The real absolute path of a file or folder argument, which need not exist. Raises CtxError if it is denied."""
    if "\0" in path:
        raise CtxError(f"{path!r} is not a path: it holds a NUL character.")
    requested = os.path.join(root, os.path.expanduser(path))
    if rule := first_covering(rules.restrictions(), requested):
        if rule.kind == "deny":
            raise CtxError(f"reading {path} is denied by the rule {rule.text}.")
        raise CtxError(f"reading {path} needs approval under the ask rule {rule.text}. Use the host's own read tool.")
    real = os.path.realpath(requested)
    if _is_within(real, os.path.realpath(root)) or rules.allows(real):
        return real
    pattern = "/" + _escaped(portable(real)).rstrip("/") + ("/**" if os.path.isdir(real) else "")
    where = "is" if real == os.path.abspath(requested) else f"leads to {real},"
    raise CtxError(
        f"{path} {where} outside the project {root}. To permit it, the user can add Read({pattern}) "
        "to permissions.allow in their settings."
    )


def first_covering(rules: list[PathRule], path: str) -> PathRule | None:
    """The first of `rules` that covers `path`, as given or with its symlinks resolved."""
    if not rules:
        return None
    forms = [_matchable(form) for form in {os.path.abspath(path), os.path.realpath(path)}]
    return next((rule for rule in rules if any(map(rule.covers, forms))), None)


def _rule_text(rules: list[PathRule], path: str) -> str | None:
    return rule.text if (rule := first_covering(rules, path)) else None


def portable(path: str) -> str:
    """An absolute path as rules spell it: `C:\\Users` is `/c/Users`."""
    if drive := _DRIVE.match(path):
        return f"/{drive[1].lower()}/" + path[drive.end() :].replace("\\", "/")
    return "/" + path.replace(os.sep, "/").lstrip("/")


def _escaped(path: str) -> str:
    """A pattern that matches just `path`."""
    return _SPECIAL.sub(r"\\\g<0>", path)


def _anchored(pattern: str, base: str, root: str) -> tuple[str, str]:
    """The deepest folder that `pattern` names outright, and the pattern for what lies in it."""
    if pattern.startswith("//") and os.name == "nt":
        drive, _, rest = pattern[2:].partition("/")
        if len(drive) != 1 or not drive.isalpha():
            return "", pattern[2:]  # on any drive or share
        return _anchored("/" + (rest or "**"), f"{drive}:\\", root)
    anchors = (("//", os.sep), ("~/", os.path.expanduser("~")), ("/", base), ("./", root), ("", root))
    prefix, folder = next(anchor for anchor in anchors if pattern.startswith(anchor[0]))
    rest = pattern.removeprefix(prefix) or "**"
    if not prefix and "/" not in rest.rstrip("/"):
        return folder, "**/" + rest
    plain = found[0] if (found := _PLAIN_FOLDERS.match(rest)) else ""
    return os.path.join(folder, plain), rest.removeprefix(plain)


def _resolved(folder: str, root: str, kind: str) -> str:
    """Where `folder` really is. A link inside the project does not carry an allow rule out of it."""
    inside = os.path.join(os.path.abspath(folder), "").startswith(os.path.join(os.path.abspath(root), ""))
    return os.path.abspath(folder) if kind == "allow" and inside else os.path.realpath(folder)


def _matchable(path: str) -> str:
    return _case_folded(portable(path).rstrip("/") + ("/" if os.path.isdir(path) else ""))


def _case_folded(text: str) -> str:
    return text.lower() if _IGNORES_CASE else text


def _is_within(path: str, folder: str) -> bool:
    path, folder = (os.path.join(os.path.normcase(name), "") for name in (path, folder))
    return path.startswith(folder)
