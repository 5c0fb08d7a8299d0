"""Reading results from hosts that document neither their limits nor, always, a command's status."""

from __future__ import annotations

import os

from ctxsieve.core.units import byte_size
from ctxsieve.hooks import events
from ctxsieve.hooks.events import Event, Tool
from ctxsieve.hosts.codecs import common

# No more of a result than this is taken to have reached the model.
_ROOM = 20_000


def set_text(tool: Tool, text: str) -> None:
    """Not a READ's, whose numbering is unknown."""
    if text and tool.kind != events.READ:
        common.set_result(tool, text, _ROOM, min(byte_size(text), _ROOM))


def set_folder(event: Event, given: dict[str, object]) -> None:
    """A command that passes in one folder says nothing of its failure in another."""
    if folder := common.first(given, "working_directory", "cwd"):
        event.cwd = os.path.join(event.project, folder)


def set_status(tool: Tool, code: object = None) -> None:
    """Without a code, a command is a mere attempt: it neither opens an error nor closes one."""
    if type(code) is int and code >= 0:
        tool.exit_code, tool.failed = code, code > 0
    else:
        tool.is_interrupted = tool.kind == events.SHELL
