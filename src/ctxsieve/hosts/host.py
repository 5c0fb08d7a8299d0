"""A host as a record."""

from __future__ import annotations

import os
import shutil
from collections.abc import Callable
from dataclasses import dataclass

from ctxsieve.hosts.install.wiring import Wiring

SERVER_NAME = "ctx"


@dataclass(frozen=True)
class Abilities:
    """What ctx does in a host, each in a few words for the manual's table. Empty means that it cannot."""

    sieve: str = ""
    folding: str = ""
    capture: str = ""
    restore: str = ""
    pointers: str = ""


@dataclass(frozen=True)
class Host:
    """A callable that takes a folder takes the project's for project scope, and None for user scope."""

    name: str
    title: str
    run_on: str  # the version that the tests drive; '' if all that is known is from docs
    programs: tuple[str, ...]
    folder: Callable[[], str]  # its own in the user's home, by which it is found
    wirings: Callable[[str | None], list[Wiring]]  # none, if it has no such scope
    can: Abilities
    steps: Callable[[str | None], list[str]] = lambda _: []  # what the user must still do
    status_line_file: Callable[[str | None], str] | None = None

    def is_present(self) -> bool:
        return any(map(shutil.which, self.programs)) or os.path.isdir(self.folder())


def in_home(*parts: str, variable: str = "") -> str:
    """A folder in the user's home, unless the environment variable moves it."""
    return os.environ.get(variable) or os.path.join(os.path.expanduser("~"), *parts)
