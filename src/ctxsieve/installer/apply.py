"""Making planned changes: each file backed up and replaced in one step, and all of them or none."""

from __future__ import annotations

import os
import stat
import time
from contextlib import ExitStack, suppress

from ctxsieve.core import files, paths
from ctxsieve.core.errors import CtxError
from ctxsieve.installer import plan
from ctxsieve.installer.plan import Change, Receipt, content_of


def apply(changes: list[Change], in_project: bool) -> dict[str, str | None]:
    """Each file that was changed, with its new backup if it got one. After a failure, all are as they were."""
    writer, backups = _Writer(in_project), {}
    with writer.undo:
        for change in changes:
            try:
                if change.before != change.after:
                    backups[change.file] = writer.make(change)
                writer.keep_receipt(change, backups.get(change.file))
            except OSError as error:
                place = f" ({os.path.dirname(error.filename)})" if error.filename else ""
                raise CtxError(f"cannot change {change.file}: {error.strerror}{place}; nothing was changed") from error
        writer.undo.pop_all()
    for change in changes:
        if change.after is None and change.file in backups:
            _remove_empty_folders(os.path.dirname(change.file))
    return backups


class _Writer:
    def __init__(self, in_project: bool) -> None:
        self._in_project = in_project
        self.undo = ExitStack()

    def make(self, change: Change) -> str | None:
        """Returns the backup's path, if the file held anything that has none yet."""
        if content_of(change.file) != change.before:
            raise CtxError(f"{change.file} changed meanwhile; nothing was changed. Run the command again")
        backup = None
        if change.before is None:
            self._make_place(change.file)
        elif not os.stat(change.file).st_mode & stat.S_IWUSR:
            raise CtxError(f"{change.file} is read-only; nothing was changed")
        elif not plan.load(change.file).is_of(change.before):
            files.replace_file(backup := self._backup_name(change.file), change.before)
            self.undo.callback(_drop_backup, backup, change)
        self._set(change.file, change.after)
        return backup

    def keep_receipt(self, change: Change, backup: str | None) -> None:
        old = plan.load(change.file)
        is_untouched = old.is_of(change.before)
        # A file that someone else has edited, and of which no backup was just made, must never be put back whole.
        written = plan.hash_of(change.after or b"") if is_untouched or change.before != change.after else ""
        new = Receipt(written, old.backup if is_untouched else backup, change.hosts)
        self._set(plan.place_of(change.file), new.encoded(change.file) if change.hosts else None)

    def _set(self, path: str, content: bytes | None) -> None:
        if (before := content_of(path)) != content:
            mode = None if before is None else stat.S_IMODE(os.stat(path).st_mode)
            _put(path, content)
            self.undo.callback(_put_back, path, before, mode)

    def _make_place(self, file: str) -> None:
        """Note the folders that a new file needs. In a project, they and the file get the user's usual mode."""
        folder = os.path.dirname(file)
        for each in paths.ancestors(folder):
            if not os.path.isdir(each):
                self._set(plan.place_of(each), b"")
        self.undo.callback(_remove_empty_folders, folder)
        if self._in_project:
            os.makedirs(folder, exist_ok=True)
            open(file, "ab").close()
            self.undo.callback(_put_back, file, None, None)

    def _backup_name(self, file: str) -> str:
        """Beside the file; but not inside a project, where it would be litter."""
        stem = os.path.join(paths.data_home(), "backups", os.path.basename(file)) if self._in_project else file
        name = stamped = f"{stem}.ctx-backup-{time.strftime('%Y%m%d-%H%M%S')}"
        count = 1
        while os.path.lexists(name):
            count += 1
            name = f"{stamped}-{count}"
        return name


def _put(path: str, content: bytes | None) -> None:
    if content is None:
        files.remove(os.path.realpath(path))
    else:
        files.replace_file(path, content)


def _put_back(path: str, content: bytes | None, mode: int | None) -> None:
    try:
        _put(path, content)
        if mode is not None:
            os.chmod(path, mode)
    except OSError as error:
        raise CtxError(f"a write failed, and {path} could not be put back: {error.strerror}") from error


def _drop_backup(backup: str, change: Change) -> None:
    if content_of(change.file) == change.before:
        files.try_remove(backup)


def _remove_empty_folders(folder: str) -> None:
    """Only those that ctx made."""
    with suppress(OSError):  # one that is not empty
        for each in paths.ancestors(folder):
            if not os.path.exists(receipt := plan.place_of(each)):
                break
            if os.path.isdir(each):
                os.rmdir(each)
            files.remove(receipt)
