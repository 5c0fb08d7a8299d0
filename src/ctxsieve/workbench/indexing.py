"""Indexing files and folders, and keeping them fresh."""

from __future__ import annotations

import json
import os
import sys
import time
from collections.abc import Callable, Iterable, Iterator
from dataclasses import asdict, dataclass, field
from itertools import islice

from ctxsieve.core.errors import CtxError, StoreError
from ctxsieve.core.formatting import counted, human_size, some
from ctxsieve.core.redaction import redact_text
from ctxsieve.core.text import SAMPLE_BYTES, decode, is_binary, line_end, wide_encoding, with_line_feeds
from ctxsieve.core.walk import Selection, Skipped, walk
from ctxsieve.permissions.read_rules import ReadRules, readable_path
from ctxsieve.store import documents, entries, retention
from ctxsieve.store.blob import Blob
from ctxsieve.store.entries import StoredText
from ctxsieve.store.project_store import Store
from ctxsieve.store.search import engine

MAX_FILE_BYTES = 50_000_000
_UNFIT = f"is not text, or is over {human_size(MAX_FILE_BYTES)}"
Progress = Callable[[int, int], None]  # bytes done, and in all


@dataclass
class Indexed:
    label: str
    entries: list[StoredText] = field(default_factory=list)
    skipped: list[str] = field(default_factory=list)
    capped: bool = False
    passed: Skipped = field(default_factory=Skipped)
    replaced: bool = False

    def summary(self) -> str:
        size = human_size(sum(entry.size for entry in self.entries))
        what = self.entries[0].handle if len(self.entries) == 1 else counted(len(self.entries), "file")
        out = [f"[ctx] Indexed {what} ({size}). Search it with source={redact_text(self.label)!r}."]
        out += ["It replaces what that label held."] * self.replaced
        out += ["There are more files than the limit allows; raise it or narrow the selection."] * self.capped
        deep, others = len(self.passed.folders), sorted(self.passed.extensions)
        out += [f"Not entered: {counted(deep, 'folder')} past the depth limit."] * bool(deep)
        out += [f"Not taken unless you name their extensions: {some(others, 200)}."] * bool(others)
        return "\n".join(out + [f"Skipped: {some(self.skipped, 600, '; ')}"] * bool(self.skipped))


class FileIndexer:
    def __init__(self, store: Store, root: str, rules: ReadRules) -> None:
        self._store, self._root, self._rules = store, root, rules

    def add_text(self, text: str, label: str) -> Indexed:
        _check(label)
        with documents.lock(self._store):
            result = Indexed(label, replaced=bool(documents.find(self._store, label)) | self._forget_path(label))
            result.entries.append(documents.put(self._store, [text.encode(errors="replace")], label, key=label))
            return self._finish(result, None)

    def add_path(self, path: str, label: str, wanted: Selection, progress: Progress | None = None) -> Indexed:
        """Index a file or a folder. `path` is real, and the caller has judged that it may be read.

        If that fails, the label keeps what it held.
        """
        _check(label)
        _check_name(path)
        if not os.path.exists(path):
            raise CtxError(f"there is no file or folder {path}")
        if not any(map(_is_text, self._files(path, wanted, Skipped()))):
            none = "has no text file to index; check the extensions, globs, depth and .gitignore"
            raise CtxError(f"{path} {none if os.path.isdir(path) else _UNFIT}")
        with documents.lock(self._store):
            replaced = self._forget_path(label, unless=path)
            if old := documents.find(self._store, label):
                documents.remove(self._store, old)
            folder = self._store.db.execute(
                "INSERT INTO folders (label, path, selection, created) VALUES (?1, ?2, ?3, ?4) "
                "ON CONFLICT DO UPDATE SET selection = ?3, created = ?4 RETURNING id",
                (redact_text(label), path, json.dumps(asdict(wanted)), time.time()),
            ).fetchall()[0][0]
            result = self._sync(folder, label, path, wanted)
            result.replaced = replaced or bool(old)
            return self._finish(result, progress)

    def label_for(self, folder: str, path_name: str) -> str:
        """`project:NAME`; or with its path, if another folder of that name has the label."""
        label = f"project:{os.path.basename(folder)}"
        if self._store.rows("SELECT 1 FROM folders WHERE label = ? AND path != ?", label, folder):
            return f"project:{path_name}"
        return label

    def refresh(self) -> None:
        """Notice edited, new and deleted files. The caller holds the documents' lock."""
        query = "SELECT * FROM folders WHERE created >= ?"
        for row in self._store.db.execute(query, (retention.cutoff(self._store.settings),)).fetchall():
            self._sync(row["id"], row["label"], row["path"], Selection(**json.loads(row["selection"])))
        documents.compact_index(self._store)

    def _files(self, top: str, wanted: Selection, passed: Skipped) -> Iterator[str]:
        if os.path.realpath(top) != top:  # it now leads somewhere that was not judged
            return iter(())
        may_read = self._judge(top)
        return iter([top] * may_read(top)) if os.path.isfile(top) else walk(top, wanted, may_read, passed)

    def _sync(self, folder: int, label: str, top: str, wanted: Selection) -> Indexed:
        known = {entry.origin: entry for entry in entries.live(self._store, f"folder = {folder}")}
        result = Indexed(label)
        # At the limit, a new file does not push out one that is already there.
        listed = islice(self._files(top, wanted, result.passed), 2 * wanted.max_files + 1)
        found = sorted(listed, key=lambda path: path not in known)
        result.capped = len(found) > wanted.max_files
        for path in found[: wanted.max_files]:
            below = os.path.relpath(path, top).replace(os.sep, "/")
            name = label if path == top else f"{label}:{below}"
            try:
                fresh = (old := known.get(path)) and is_fresh(old)
                result.entries.append(known.pop(path) if fresh else self._put(path, name, folder))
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

    def _put(self, path: str, label: str, folder: int) -> StoredText:
        stamp = _stamp(path)  # before reading, so that an edit meanwhile is noticed next time
        _check_name(path)
        if not _is_text(path):
            raise CtxError(f"{path} {_UNFIT}")
        entry = documents.put(self._store, _content(path), label, key=f"{folder} {path}", origin=path)
        self._store.db.execute("UPDATE entries SET stamp = ?, folder = ? WHERE id = ?", (stamp, folder, entry.id))
        return entry

    def _forget_path(self, label: str, unless: str = "") -> bool:
        """Clear the file or folder that has this label, and say whether there was one."""
        query = "DELETE FROM folders WHERE label = ? AND path != ? RETURNING id"
        rows = self._store.db.execute(query, (redact_text(label), unless)).fetchall()
        for (folder,) in rows:
            for entry in entries.live(self._store, f"folder = {folder}"):
                documents.remove(self._store, entry)
        return bool(rows)

    def _finish(self, result: Indexed, progress: Progress | None) -> Indexed:
        documents.compact_index(self._store)
        engine.prepare(self._store, result.entries, progress)
        return result


def is_fresh(entry: StoredText) -> bool:
    return entry.stamp is None or entry.stamp == _stamp(entry.origin or "")


def _check(label: str) -> None:
    if label.lower().startswith(entries.HANDLE_PREFIX):
        raise CtxError(f"a label cannot start with {entries.HANDLE_PREFIX}, which marks a handle")


def _check_name(path: str) -> None:
    if (shown := path.encode(errors="replace").decode()) != path:
        raise CtxError(f"{shown} has a name that is not {sys.getfilesystemencoding()}")


def _content(path: str) -> Iterable[bytes]:
    """The file's bytes, unless its lines end in carriage returns: the store would take those for one line."""
    with open(path, "rb") as file:
        head = file.read(SAMPLE_BYTES)
        if line_end(head.decode(wide_encoding(head) or "latin-1", "replace").rstrip("\r")) != "\r":
            return Blob(path).raw()
        return [with_line_feeds(decode(head + file.read())).encode()]


def _is_text(path: str) -> bool:
    try:
        with open(path, "rb") as file:
            head = file.read(SAMPLE_BYTES)
        return os.path.getsize(path) <= MAX_FILE_BYTES and (not is_binary(head) or bool(wide_encoding(head)))
    except OSError:
        return False


def _stamp(path: str) -> str:
    try:
        found = os.stat(path)
    except OSError:
        return ""
    return f"{found.st_mtime_ns} {found.st_size} {found.st_ino}"
