"""Finding and reading the hosts' transcripts.

Each host below has a module `recordings.py` in its folder, with these functions:

    find()            the user's transcripts
    recognises(head)  whether a file that starts with these bytes is one of the host's transcripts
    read(path)        its recordings; a line that is not as expected is skipped, and counted in `damaged_lines`
"""

from collections.abc import Iterator
from importlib import import_module
from pathlib import Path
from typing import Protocol, cast

from ctxsieve.conversation.recording import Recording

FOLDERS = {
    "claude-code": "claude_code",
    "codex": "codex",
    "copilot-cli": "copilot_cli",
    "gemini-cli": "gemini",
    "kimi": "kimi",
    "opencode": "opencode",
    "pi": "pi",
    "qwen-code": "qwen",
}
_PATTERNS = ("*.jsonl", "*.db", "session-*.json")  # the last is for Gemini CLI's older chats
_HEAD_BYTES = 200_000


class Reader(Protocol):
    def find(self) -> list[Path]: ...
    def recognises(self, head: bytes) -> bool: ...
    def read(self, path: Path) -> Iterator[Recording]: ...


def reader_of(host: str) -> Reader:
    return cast(Reader, import_module(f"ctxsieve.hosts.{FOLDERS[host]}.recordings"))


def host_of(path: Path) -> str:
    """The host that wrote a file, or ''. Claude Code is asked last, since others have imitated its format."""
    with path.open("rb") as file:
        head = file.read(_HEAD_BYTES)
    return next((host for host in reversed(FOLDERS) if reader_of(host).recognises(head)), "")


def files_in(folder: Path) -> list[Path]:
    return sorted(path for path in folder.rglob("*") if any(map(path.match, _PATTERNS)) and path.is_file())
