"""What ctx keeps for one conversation in Gemini CLI's own temporary folder.

A result is replaced by having the host read a file in its place. If that read is refused the result is lost, so this
also judges beforehand whether it will work, and notices when it did not.
"""

from __future__ import annotations

import os
import time

from ctxsieve.core import files
from ctxsieve.core.hashing import fingerprint
from ctxsieve.core.lazy_regex import lazy

TYPE_CHECKING = False
if TYPE_CHECKING:
    from ctxsieve.hosts.protocols import Json

# read_file cuts a line of more UTF-16 units than this, and a file of more lines unless it is given the last one.
READ_LIMIT = 2000
# The names of the files in a conversation's folder, or how they begin.
_DIGEST = "digest-"  # a result that the host is about to read
_REFUSED = "refused-"  # one that it did not read
_SUBAGENT = "errand-"  # a subagent is running
_OFF = "off"  # no more results are replaced
_SCANNED = "scanned"  # how much of the transcript has been searched for a compaction
# The answer that the host gives itself after a summary. In quoted text the quotes would be escaped.
_COMPACTED = b'"text":"Got it. Thanks for the additional context!"'
_STALE_SECONDS = 24 * 3600
_TOOL_LISTS = lazy(r'"(core|exclude)"\s*:\s*\[([^\]]*)\]')
_READ_TOOL = lazy(r"""["'](?:read_file|ReadFileTool|\*)["']""")
_NARROW_OR_ALLOWING = lazy(r"""(?m)^\s*(?:argsPattern|mcpName|decision\s*=\s*["']allow)""")


def user_folder() -> str:
    return os.path.join(os.environ.get("GEMINI_CLI_HOME") or os.path.expanduser("~"), ".gemini")


def _may_forbid_reading(cwd: str) -> bool:
    """Might a setting or a policy stop read_file? This is a rough check, which says yes when in doubt."""
    for folder in (user_folder(), os.path.join(cwd, ".gemini")):
        for key, names in _TOOL_LISTS.findall(_text(os.path.join(folder, "settings.json"))):
            if (key == "exclude") == bool(_READ_TOOL.search(names)):
                return True
        policies = os.path.join(folder, "policies")
        for name in os.listdir(policies) if os.path.isdir(policies) else ():
            rules = _text(os.path.join(policies, name)).split("[[rule]]")[1:]
            if any(_READ_TOOL.search(rule) and not _NARROW_OR_ALLOWING.search(rule) for rule in rules):
                return True
    return False


def _text(path: str) -> str:
    try:
        with open(path, encoding="utf-8", errors="replace") as file:
            return file.read()
    except OSError:
        return ""


class ResultFiles:
    def __init__(self, payload: Json) -> None:
        self.transcript = str(payload.get("transcript_path") or "")
        chats = os.path.dirname(self.transcript)
        self.is_known = os.path.isabs(chats) and os.path.basename(chats) == "chats" and os.path.isdir(chats)
        self.folder = os.path.join(os.path.dirname(chats), "ctx", f"{fingerprint(str(payload.get('session_id'))):x}")

    def open(self) -> None:
        """Begin at the transcript's end, and delete what conversations that were killed have left."""
        parent = os.path.dirname(self.folder)
        for entry in list(os.scandir(parent)) if self.is_known and os.path.isdir(parent) else ():
            if time.time() - entry.stat().st_mtime > _STALE_SECONDS:
                _delete(entry.path)
        self._write(_SCANNED, str(files.size_of(self.transcript)))

    def close(self) -> None:
        if self.is_known:
            _delete(self.folder)

    def clear(self) -> None:
        """At a prompt, drop what a cancelled turn has left."""
        for name in self._names(_DIGEST) + self._names(_SUBAGENT):
            files.remove(self._path(name))

    def can_deliver(self, cwd: str) -> bool:
        if not self.is_known or self._names(_OFF):
            return False
        if os.path.realpath(self.folder).startswith(os.path.join(os.path.realpath(cwd), "")):
            return False  # the project's ignore files would apply
        return not _may_forbid_reading(cwd)

    def put(self, text: str, handle: str) -> str:
        """The path of a new file with `text`, or '' if read_file would not give it back as it is."""
        has_long_line = any(len(line.encode("utf-16-le", "replace")) > 2 * READ_LIMIT for line in text.split("\n"))
        if has_long_line or "\0" in text:
            return ""
        self._write(name := f"{_DIGEST}{os.urandom(4).hex()}-{handle.removeprefix('ctx:')}.txt", text)
        return self._path(name)

    def discard(self, path: str) -> None:
        if (name := os.path.basename(path)) in self._names(_DIGEST):
            files.remove(self._path(name))

    def note_refusals(self) -> None:
        """Before a request to the model, a digest that is still here was never read."""
        if self.has_subagents():
            return
        for name in self._names(_DIGEST):
            self._write(_OFF)
            self._write(_REFUSED + name.removesuffix(".txt").rpartition("-")[2])
            files.remove(self._path(name))

    def take_refusals(self) -> str | None:
        """The handles of results that were lost since the last call; None if none was lost."""
        names = self._names(_REFUSED)
        for name in names:
            files.remove(self._path(name))
        return ", ".join(name.replace(_REFUSED, "ctx:") for name in names if name != _REFUSED) if names else None

    def note_subagent(self, call_hash: int, is_running: bool) -> None:
        if is_running:
            self._write(f"{_SUBAGENT}{call_hash}")
        elif self.is_known:
            files.remove(self._path(f"{_SUBAGENT}{call_hash}"))

    def has_subagents(self) -> bool:
        return bool(self._names(_SUBAGENT))

    def finds_compaction(self) -> bool:
        """Has the transcript recorded one since the last call?"""
        if not (self.is_known and files.size_of(self.transcript)):
            return False
        try:
            with open(self._path(_SCANNED), "rb") as file:
                start = int(file.read())
        except (OSError, ValueError):
            start = files.size_of(self.transcript)
        with open(self.transcript, "rb") as file:
            file.seek(start)
            added = file.read().rpartition(b"\n")[0]
        self._write(_SCANNED, str(min(start + len(added), files.size_of(self.transcript))))
        return _COMPACTED in added

    def _path(self, name: str) -> str:
        return os.path.join(self.folder, name)

    def _names(self, prefix: str) -> list[str]:
        listed = os.listdir(self.folder) if self.is_known and os.path.isdir(self.folder) else []
        return sorted(name for name in listed if name.startswith(prefix))

    def _write(self, name: str, text: str = "") -> None:
        if self.is_known:
            with files.open_private(self._path(name), "wb") as file:
                file.write(text.encode(errors="replace"))


def _delete(folder: str) -> None:
    import shutil

    shutil.rmtree(folder, ignore_errors=True)
