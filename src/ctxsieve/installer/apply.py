"""Making planned changes: each file backed up and replaced in one step, and all of them or none."""

import json
import os
import stat
import time
from contextlib import ExitStack, suppress

from ctxsieve.core import files, paths
from ctxsieve.core.errors import CtxError
from ctxsieve.installer import plan
from ctxsieve.installer.plan import Change, Receipt, content_of


def apply(changes: list[Change], in_project: bool) -> dict[str, str | None]:
    """Returns each changed file, with its new backup if it got one. After a failure, all files are as they were."""
    writer = _Writer(in_project)
    backups = {}
    with writer.undo:
        # Deletions come last, since on a full disk a deleted file could not be put back.
        for change in sorted(changes, key=lambda change: change.after is None):
            try:
                if change.is_needed:
                    backups[change.file] = writer.write(change)
                writer.write_receipt(change, backups.get(change.file))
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

    def write(self, change: Change) -> str | None:
        """Write the change. A file that is not just as ctx left it gets a backup, whose path is returned."""
        if content_of(change.file) != change.before:
            raise CtxError(f"{change.file} changed meanwhile; nothing was changed. Run the command again")
        backup = None
        if change.before is None:
            self._prepare_new_file(change.file)
        elif not os.stat(change.file).st_mode & stat.S_IWUSR:
            raise CtxError(f"{change.file} is read-only; nothing was changed")
        elif not plan.load_receipt(change.file, change.purpose).matches(change.before):
            backup = self._backup_name(change.file)
            files.replace_file(backup, change.before)
            self.undo.callback(_drop_backup, backup, change)
        self._set(change.file, change.after)
        return backup

    def write_receipt(self, change: Change, backup: str | None) -> None:
        old = plan.load_receipt(change.file, change.purpose)
        is_untouched = old.matches(change.before)
        # A file that someone else has edited, and of which no backup was just made, must never be put back whole.
        written = plan.hash_of(change.after or b"") if is_untouched or change.is_needed else ""
        new = Receipt(
            written, old.backup if is_untouched else backup, change.hosts, old.first_backup if old.hosts else backup
        )
        encoded = json.dumps({"file": change.file, **new._asdict()}).encode()
        self._set(plan.receipt_path(change.file, change.purpose), encoded if change.hosts else None)

    def _set(self, path: str, content: bytes | None) -> None:
        if (before := content_of(path)) != content:
            mode = None if before is None else stat.S_IMODE(os.stat(path).st_mode)
            _put(path, content)
            self.undo.callback(_put_back, path, before, mode)

    def _prepare_new_file(self, file: str) -> None:
        """Keep a receipt for each missing folder. In a project, the folders and the file get the user's usual mode."""
        folder = os.path.dirname(file)
        for ancestor in paths.ancestors(folder):
            if not os.path.isdir(ancestor):
                self._set(plan.receipt_path(ancestor), b"")
        self.undo.callback(_remove_empty_folders, folder)
        if self._in_project:
            os.makedirs(folder, exist_ok=True)
            open(file, "ab").close()
            self.undo.callback(_put_back, file, None, None)

    def _backup_name(self, file: str) -> str:
        """A backup goes beside the file, but a project's goes under CTX_HOME, to keep the checkout clean."""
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
    """Remove `folder` and those above it, as long as they are empty and ctx made them."""
    with suppress(OSError):  # one that is not empty
        for ancestor in paths.ancestors(folder):
            if not os.path.exists(receipt := plan.receipt_path(ancestor)):
                break
            if os.path.isdir(ancestor):
                os.rmdir(ancestor)
            files.remove(receipt)
