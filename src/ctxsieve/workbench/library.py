"""Indexing files and folders, and keeping them fresh."""

from __future__ import annotations

import json
import os
import time
from collections.abc import Callable
from dataclasses import asdict, dataclass, field
from itertools import islice

from ctxsieve.core.errors import CtxError, StoreError
from ctxsieve.core.redaction import redact_text
from ctxsieve.core.units import counted, human_size, some
from ctxsieve.policy.containment import readable_path
from ctxsieve.policy.read_rules import ReadRules
from ctxsieve.store import documents, entries, retention, search
from ctxsieve.store.blob import Blob
from ctxsieve.store.entries import Entry
from ctxsieve.store.project import Store
from ctxsieve.workbench.walk import Selection, walk

MAX_FILE_BYTES = 50_000_000
Progress = Callable[[int, int], None]  # bytes done, and in all


@dataclass
class Indexed:
    label: str
    entries: list[Entry] = field(default_factory=list)
    skipped: list[str] = field(default_factory=list)
    capped: bool = False

    def summary(self) -> str:
        size = human_size(sum(entry.size for entry in self.entries))
        what = self.entries[0].handle if len(self.entries) == 1 else counted(len(self.entries), "file")
        out = [f"[ctx] Indexed {what} ({size}). Search it with source={redact_text(self.label)!r}."]
        out += ["There are more files than the limit allows; raise it or narrow the selection."] * self.capped
        return "\n".join(out + [f"Skipped: {some(self.skipped, 600, '; ')}"] * bool(self.skipped))


class Library:
    def __init__(self, store: Store, root: str, rules: ReadRules) -> None:
        self._store, self._root, self._rules = store, root, rules

    def add_text(self, text: str, label: str) -> Indexed:
        self._forget(label)
        entry = documents.put(self._store, [text.encode(errors="replace")], label, key=label)
        return self._finish(Indexed(label, [entry]), None)

    def add_path(self, path: str, label: str, wanted: Selection, progress: Progress | None = None) -> Indexed:
        """Index a file or a folder. `path` is real, and the caller has judged that it may be read."""
        if os.path.isfile(path):
            self._forget(label)
            return self._finish(Indexed(label, [self._put(path, label, None)]), progress)
        if not os.path.isdir(path):
            raise CtxError(f"there is no file or folder {path}")
        self._forget(label, unless_folder=path)
        row = (redact_text(label), path, json.dumps(asdict(wanted)), time.time())
        folder = self._store.db.execute(
            "INSERT INTO folders (label, path, selection, created) VALUES (?1, ?2, ?3, ?4) "
            "ON CONFLICT DO UPDATE SET selection = ?3, created = ?4 RETURNING id",
            row,
        ).fetchall()[0][0]
        result = self._sync(folder, label, path, wanted)
        if not result.entries and not result.skipped:
            self._forget(label)
            raise CtxError(f"{path} has no file to index; check the extensions, globs, depth and .gitignore")
        return self._finish(result, progress)

    def refresh(self) -> None:
        """Notice edited, new and deleted files."""
        if not self._store.exists:
            return
        db = self._store.db
        for row in db.execute(
            "SELECT * FROM folders WHERE created >= ?", (retention.cutoff(self._store.settings),)
        ).fetchall():
            self._sync(row["id"], row["label"], row["path"], Selection(**json.loads(row["selection"])))
        barred = self._rules.checker()
        for entry in entries.live(self._store, "stamp IS NOT NULL AND folder IS NULL"):
            path = entry.origin or ""
            if entry.stamp != _stamp(path):
                try:
                    if os.path.realpath(path) != path or barred(path):  # it now leads somewhere that was not judged
                        raise CtxError(path)
                    self._put(path, entry.label, None)
                except StoreError:
                    raise
                except (CtxError, OSError):
                    pass
                documents.remove(self._store, entry)
        documents.shed_dead_words(self._store)

    def _sync(self, folder: int, label: str, top: str, wanted: Selection) -> Indexed:
        known = {entry.origin: entry for entry in entries.live(self._store, f"folder = {folder}")}
        result = Indexed(label)
        found = (
            list(islice(walk(top, wanted, self._judge(top)), wanted.max_files + 1))
            if os.path.realpath(top) == top
            else []
        )
        result.capped = len(found) > wanted.max_files
        for path in found[: wanted.max_files]:
            try:
                if (old := known.get(path)) and old.stamp == _stamp(path):
                    result.entries.append(known.pop(path))
                else:
                    name = os.path.relpath(path, top).replace(os.sep, "/")
                    result.entries.append(self._put(path, f"{label}:{name}", folder))
            except StoreError:
                raise
            except (CtxError, OSError) as error:
                result.skipped.append(str(error))
        for entry in known.values():
            documents.remove(self._store, entry)
        return result

    def _judge(self, top: str) -> Callable[[str], bool]:
        barred = self._rules.checker()

        def may_read(path: str) -> bool:
            if os.path.islink(path) and not os.path.realpath(path).startswith(os.path.join(top, "")):
                try:
                    readable_path(path, self._root, self._rules)
                except CtxError:
                    return False
            return not barred(path)

        return may_read

    def _put(self, path: str, label: str, folder: int | None) -> Entry:
        stamp = _stamp(path)  # before reading, so that an edit meanwhile is noticed next time
        if os.path.getsize(path) > MAX_FILE_BYTES:
            raise CtxError(f"{path} is over {human_size(MAX_FILE_BYTES)}")
        entry = documents.put(
            self._store, Blob(path).raw(), label, key=f"{label} {path}" if folder else label, origin=path
        )
        self._store.db.execute("UPDATE entries SET stamp = ?, folder = ? WHERE id = ?", (stamp, folder, entry.id))
        return entry

    def _forget(self, label: str, unless_folder: str = "") -> None:
        """Clear a folder that had this label, or if a folder is to take it, a document that had."""
        db = self._store.db
        query = "SELECT id FROM folders WHERE label = ? AND path != ?"
        for (folder,) in db.execute(query, (redact_text(label), unless_folder)).fetchall():
            for entry in entries.live(self._store, f"folder = {folder}"):
                documents.remove(self._store, entry)
            db.execute("DELETE FROM folders WHERE id = ?", (folder,))
        if unless_folder and (old := documents.find(self._store, label)):
            documents.remove(self._store, old)

    def _finish(self, result: Indexed, progress: Progress | None) -> Indexed:
        documents.shed_dead_words(self._store)
        search.prepare(self._store, result.entries, progress)
        return result


def _stamp(path: str) -> str:
    try:
        found = os.stat(path)
    except OSError:
        return ""
    return f"{found.st_mtime_ns} {found.st_size} {found.st_ino}"
