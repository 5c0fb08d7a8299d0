"""Changing a host's setting on the user's word, and undoing that later. A journal keeps what each one replaced."""

import json
import os
from dataclasses import asdict, dataclass, replace

from ctxsieve.core import files, paths
from ctxsieve.core.errors import CtxError
from ctxsieve.core.text import decode
from ctxsieve.installer import apply, edits, plan
from ctxsieve.installer.json_edit import JsonText
from ctxsieve.installer.plan import Change

_OWNER = "tune"


@dataclass(frozen=True)
class Tuning:
    """One value in a JSON file. If it is a list, its items are added to those that are there."""

    file: str
    path: list[str]
    value: object
    previous: object = None

    def add(self, document: JsonText) -> None:
        if not isinstance(self.value, list):
            document.put(self.path, self.value)
            return
        for item in self.value:
            if item not in document.get(self.path, list):
                document.append(self.path, item)

    def remove(self, document: JsonText) -> None:
        """A value that the user has changed since is theirs, and stays."""
        if isinstance(self.value, list):
            for item in self.value:
                if item in (present := document.get(self.path, list)):
                    document.remove([*self.path, present.index(item)])
        elif _value_at(document, self.path) == self.value:
            if self.previous is None:
                document.remove(self.path)
            else:
                document.put(self.path, self.previous)


def current(file: str, path: list[str]) -> object:
    """The value in a file, or None."""
    try:
        return _value_at(JsonText(decode(plan.content_of(file) or b"").strip() or "{}"), path)
    except (ValueError, RecursionError) as error:
        raise CtxError(f"{file} is not valid ({error}); nothing was changed. Fix it first") from error


def planned(tuning: Tuning) -> Change:
    (change,) = plan.install([_edit(tuning)], plan.TUNINGS)
    return change


def make(tuning: Tuning, change: Change) -> str | None:
    """Returns the file's backup, if it got one. The journal comes first, since an entry too many does no harm."""
    previous = current(tuning.file, tuning.path)
    if isinstance(tuning.value, list) and isinstance(previous, list):
        entry = replace(tuning, value=[item for item in tuning.value if item not in previous])
    else:
        entry = replace(tuning, previous=previous)
    files.replace_file(_journal_file(), json.dumps([asdict(each) for each in (*_journal(), entry)]).encode())
    return apply.apply([change], in_project=False).get(tuning.file)


def planned_undo() -> list[Change]:
    return plan.uninstall([_edit(tuning) for tuning in reversed(_journal())], [], plan.TUNINGS)


def forget() -> None:
    """Call this once the planned undo has been made."""
    files.remove(_journal_file())


def _edit(tuning: Tuning) -> plan.HostEdit:
    return _OWNER, edits.in_json(tuning.file, tuning.add, tuning.remove)


def _value_at(document: JsonText, path: list[str]) -> object:
    return document.get(path[:-1], dict).get(path[-1])


def _journal_file() -> str:
    return os.path.join(paths.data_home(), plan.TUNINGS, "journal.json")


def _journal() -> list[Tuning]:
    try:
        return [Tuning(**fields) for fields in json.loads(plan.content_of(_journal_file()) or b"[]")]
    except (ValueError, TypeError) as error:
        raise CtxError(f"{_journal_file()} is damaged; undo its changes by hand, and delete it") from error
