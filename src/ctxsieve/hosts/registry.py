"""The hosts that ctx can be installed into."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass

from ctxsieve.hosts.claude_code import wiring as claude_code
from ctxsieve.hosts.installer import Wiring


@dataclass(frozen=True)
class Host:
    """The callables that take a folder take the project's for project scope, and None for user scope."""

    is_present: Callable[[], bool]
    wirings: Callable[[str | None], list[Wiring]]
    advice: Callable[[str | None], list[str]]


HOSTS = {claude_code.NAME: Host(claude_code.is_present, claude_code.wirings, claude_code.advice)}
