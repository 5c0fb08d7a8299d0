"""The user's `Read(...)` deny rules, which also bind the tools that give stored file text back."""

from __future__ import annotations

import json
import os
from collections.abc import Iterable

from ctxsieve.core.decoding import decode
from ctxsieve.core.errors import CtxError


class ReadRules:
    """Rules from settings files, each given with the folder that its `/path` patterns start from.

    The files are read afresh at each question, so a new rule binds at once.
    """

    def __init__(self, sources: Iterable[tuple[str, str]], root: str) -> None:
        self._sources, self._root = list(sources), root

    def denial(self, path: str) -> str | None:
        """The rule that forbids reading `path`, if any. Raises CtxError if the rules cannot be read."""
        for file, base in self._sources:
            for rule in _deny_rules(file):
                if rule == "Read" or (rule.startswith("Read(") and self._matches(rule[5:-1], base, path)):
                    return rule
        return None

    def _matches(self, pattern: str, base: str, path: str) -> bool:
        from pathspec import GitIgnoreSpec

        anchors = (
            ("//", os.path.abspath(os.sep)),
            ("~/", os.path.expanduser("~")),
            ("/", base),
            ("./", self._root),
        )
        folder = self._root
        for prefix, anchor in anchors:
            if pattern.startswith(prefix):
                folder, pattern = anchor, "/" + pattern.removeprefix(prefix)
                break
        spec = GitIgnoreSpec.from_lines([pattern])
        for resolve in (os.path.abspath, os.path.realpath):
            inside, file = os.path.join(resolve(folder), ""), resolve(path)
            if file.startswith(inside) and spec.match_file(file.removeprefix(inside)):
                return True
        # A pattern with no folder in it names a file wherever it is.
        return "/" not in pattern.removeprefix("**/") and spec.match_file(os.path.basename(path))


def _deny_rules(file: str) -> list[str]:
    try:
        with open(file, "rb") as stream:
            rules = json.loads(decode(stream.read()) or "{}").get("permissions", {}).get("deny", [])
        return [rule.strip() for rule in rules]
    except (FileNotFoundError, NotADirectoryError):
        return []
    except (OSError, ValueError, AttributeError, TypeError) as error:
        raise CtxError(f"cannot check the Read rules in {file}: {error}") from error
