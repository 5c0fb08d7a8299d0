"""Indexing files and folders, and keeping them fresh."""

import json
import os
import sys
from collections.abc import Callable, Iterable, Iterator
from dataclasses import asdict, dataclass, field
from itertools import islice

from ctxsieve.core import files
from ctxsieve.core.errors import CtxError, StoreError
from ctxsieve.core.formatting import counted, human_size, some
from ctxsieve.core.redaction import redact_text
from ctxsieve.core.text import SAMPLE_BYTES, decode, is_binary, line_end, with_line_feeds
from ctxsieve.core.walk import Selection, Skipped, walk
from ctxsieve.permissions.read_rules import ReadRules, readable_path
from ctxsieve.store import documents
from ctxsieve.store.blob import Blob
from ctxsieve.store.entries import HANDLE_PREFIX, StoredText
from ctxsieve.store.project_store import Store
from ctxsieve.store.search import engine

MAX_FILE_BYTES = 50_000_000
_NOT_INDEXABLE = f"is not text, or is over {human_size(MAX_FILE_BYTES)}"
Progress = Callable[[int, int], None]  # bytes done, and in all


@dataclass
class Indexed:
    label: str
    entries: list[StoredText] = field(default_factory=list)
    errors: list[str] = field(default_factory=list)
    capped: bool = False
    skipped: Skipped = field(default_factory=Skipped)
    replaced: bool = False

    def summary(self) -> str:
        size = human_size(sum(entry.size for entry in self.entries))
        what = self.entries[0].handle if len(self.entries) == 1 else counted(len(self.entries), "file")
        out = [f"[ctx] Indexed {what} ({size}). Search it with source={redact_text(self.label)!r}."]
        if self.replaced:
            out.append("It replaces what that label held.")
        if self.capped:
            out.append("There are more files than the limit allows; raise it or narrow the selection.")
        if self.skipped.folders:
            out.append(f"Not entered: {counted(len(self.skipped.folders), 'folder')} past the depth limit.")
        if self.skipped.output_folders:
            names = sorted({f"{os.path.basename(folder)}/" for folder in self.skipped.output_folders})
            out.append(f"Not entered, as build output that git does not track: {', '.join(names)}.")
        if self.skipped.extensions:
            out.append(f"Not taken unless you name their extensions: {some(sorted(self.skipped.extensions), 200)}.")
        if self.errors:
            out.append(f"Skipped: {some(self.errors, 600, '; ')}")
        return "\n".join(out)


class FileIndexer:
    def __init__(self, store: Store, root: str, rules: ReadRules) -> None:
        self._store = store
        self._root = root
        self._rules = rules

    def add_text(self, text: str, label: str) -> Indexed:
        _check_label(label)
        with documents.lock(self._store):
            had_folder = documents.remove_folder(self._store, label)
            result = Indexed(label, replaced=had_folder or bool(documents.find(self._store, label)))
            result.entries.append(documents.put(self._store, [text.encode(errors="replace")], label, key=label))
            return self._finish(result, None)

    def add_path(self, path: str, label: str, selection: Selection, progress: Progress | None = None) -> Indexed:
        """Index a file or a folder. `path` is real, and the caller has checked that it may be read.

        If that fails, the label keeps what it held.
        """
        _check_label(label)
        _check_name(path)
        if not os.path.exists(path):
            raise CtxError(f"there is no file or folder {path}")
        if not any(map(_is_text, self._files(path, selection, Skipped()))):
            no_files = "has no text file to index; check the extensions, globs, depth and .gitignore"
            raise CtxError(f"{path} {no_files if os.path.isdir(path) else _NOT_INDEXABLE}")
        with documents.lock(self._store):
            had_folder = documents.remove_folder(self._store, label, unless_path=path)
            if old := documents.find(self._store, label):
                documents.remove(self._store, old)
            folder = documents.add_folder(self._store, label, path, json.dumps(asdict(selection)))
            result = self._sync(folder, label, path, selection)
            result.replaced = had_folder or bool(old)
            return self._finish(result, progress)

    def label_for(self, folder: str, path_name: str) -> str:
        """`project:NAME`; or with its path, if another folder of that name has the label."""
        label = f"project:{os.path.basename(folder)}"
        return f"project:{path_name}" if documents.is_label_taken(self._store, label, folder) else label

    def refresh(self) -> None:
        """Notice edited, new and deleted files. The caller holds the documents' lock."""
        for row in documents.live_folders(self._store):
            self._sync(row["id"], row["label"], row["path"], Selection(**json.loads(row["selection"])))
        documents.compact_index(self._store)

    def _files(self, top: str, selection: Selection, skipped: Skipped) -> Iterator[str]:
        if os.path.realpath(top) != top:  # it now leads somewhere that was not checked
            return iter(())
        may_read = self._read_check(top)
        return filter(may_read, [top]) if os.path.isfile(top) else walk(top, selection, may_read, skipped)

    def _sync(self, folder: int, label: str, top: str, selection: Selection) -> Indexed:
        known = {entry.origin: entry for entry in documents.in_folder(self._store, folder)}
        result = Indexed(label)
        # At the limit, a new file does not push out one that is already there.
        listed = islice(self._files(top, selection, result.skipped), 2 * selection.max_files + 1)
        found = sorted(listed, key=lambda path: path not in known)
        result.capped = len(found) > selection.max_files
        for path in found[: selection.max_files]:
            relative = os.path.relpath(path, top).replace(os.sep, "/")
            name = label if path == top else f"{label}:{relative}"
            try:
                fresh = (old := known.get(path)) and is_fresh(old)
                result.entries.append(known.pop(path) if fresh else self._put(path, name, folder))
            except StoreError:
                raise
            except (CtxError, OSError) as error:
                result.errors.append(str(error))
        for entry in known.values():
            documents.remove(self._store, entry)
        return result

    def _read_check(self, top: str) -> Callable[[str], bool]:
        is_denied = self._rules.checker()

        def may_read(path: str) -> bool:
            if os.path.islink(path) and not os.path.realpath(path).startswith(os.path.join(top, "")):
                try:
                    readable_path(path, self._root, self._rules)
                except CtxError:
                    return False
            return not is_denied(path)

        return may_read

    def _put(self, path: str, label: str, folder: int) -> StoredText:
        stamp = files.stamp(path)  # before reading, so that an edit meanwhile is noticed next time
        _check_name(path)
        if not _is_text(path):
            raise CtxError(f"{path} {_NOT_INDEXABLE}")
        entry = documents.put(self._store, _content(path), label, key=f"{folder} {path}", origin=path)
        documents.link_to_folder(self._store, entry, folder, stamp)
        return entry

    def _finish(self, result: Indexed, progress: Progress | None) -> Indexed:
        documents.compact_index(self._store)
        engine.prepare(self._store, result.entries, progress)
        return result


def is_fresh(entry: StoredText) -> bool:
    return entry.stamp is None or entry.stamp == files.stamp(entry.origin or "")


def _check_label(label: str) -> None:
    if label.lower().startswith(HANDLE_PREFIX):
        raise CtxError(f"a label cannot start with {HANDLE_PREFIX}, which marks a handle")


def _check_name(path: str) -> None:
    if (shown := path.encode(errors="replace").decode()) != path:
        raise CtxError(f"{shown} has a name that is not {sys.getfilesystemencoding()}")


def _content(path: str) -> Iterable[bytes]:
    """The file's bytes, unless its lines end in carriage returns: the store would take those for one line."""
    with open(path, "rb") as file:
        head = file.read(SAMPLE_BYTES)
        if line_end(decode(head).rstrip("\r")) != "\r":
            return Blob(path).raw()
        return [with_line_feeds(decode(head + file.read())).encode()]


def _is_text(path: str) -> bool:
    try:
        with open(path, "rb") as file:
            head = file.read(SAMPLE_BYTES)
        return os.path.getsize(path) <= MAX_FILE_BYTES and not is_binary(head)
    except OSError:
        return False
