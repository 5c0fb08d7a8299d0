"""A prompt that came before the code index was ready. It gets its pointers with a tool result instead.

The prompt waits in a file, with secrets masked, so that other hooks can check for it without opening a database.
"""

import json
import os
import time

from ctxsieve.conversation.events import Event
from ctxsieve.core import files, paths

_MAX_SECONDS = 120  # after this the agent has found its own way


def _path(event: Event) -> str:
    return os.path.join(paths.project_folder(paths.project_root(event.project)), "code.owed")


def exists(event: Event) -> bool:
    return os.path.exists(_path(event))


def save(event: Event) -> None:
    from ctxsieve.core.redaction import redact_speech

    prompt = [event.session, event.time, redact_speech(event.user_text), event.rule_files]
    files.replace_file(_path(event), json.dumps(prompt).encode())


def forget(event: Event) -> None:
    files.try_remove(_path(event))


def take(event: Event) -> Event | None:
    """The prompt that this agent is owed pointers for."""
    try:
        with open(_path(event), "rb") as file:
            session, when, text, rule_files = json.load(file)
    except OSError:
        return None
    except ValueError:
        forget(event)
        return None
    is_current = 0 <= time.time() - when < _MAX_SECONDS
    if is_current and (session != event.session or event.agent or not event.can_inject):
        return None
    forget(event)
    prompt = Event(event.host, event.kind, session, event.cwd, event.project)
    prompt.time, prompt.user_text = when, text
    prompt.rule_files = [(file, base) for file, base in rule_files]
    return prompt if is_current else None
