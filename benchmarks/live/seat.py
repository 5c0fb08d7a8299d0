"""A seat is the folder of one run of one task.

seat.json    the task, the arm and the host's program
prompts.json what the user has yet to type
project/     the working copy
home/ tmp/   the host's HOME and /tmp
bin/         first on PATH: python, pytest and perhaps ctx
wire/        each request of the host, and its answer
origin.txt   in a fork, the seat that it was copied from
verdict.json what `trial.py judge` found
"""

import json
import os
from pathlib import Path
from typing import Any

Json = dict[str, Any]

SYSTEM_PATH = "/usr/local/bin:/usr/bin:/bin"
ENTER_NAMESPACES = (
    'ip link set lo up && mount --bind "$1/tmp" /tmp && mount --bind "$1" "$2" '
    '&& cd "$2/project" && shift 2 && exec "$@"'
)


class Seat:
    def __init__(self, folder: str | os.PathLike[str]) -> None:
        self.folder = Path(folder).resolve()
        self.project = self.folder / "project"
        self.home = self.folder / "home"
        self.tmp = self.folder / "tmp"
        self.bin = self.folder / "bin"
        self.wire = self.folder / "wire"
        self.settings = self.folder / "seat.json"
        self.verdict = self.folder / "verdict.json"
        self.prompts = self.folder / "prompts.json"
        self.ended = self.wire / "ended.txt"  # exists once the host has exited

    @property
    def seen_from_inside(self) -> "Seat":
        """A fork is mounted over its origin, because the host and ctx know a project by its path."""
        origin = self.folder / "origin.txt"
        return Seat(origin.read_text(encoding="utf-8")) if origin.exists() else self

    def request(self, number: int) -> Path:
        return self.wire / f"request-{number:03}.json"

    def answer(self, number: int) -> Path:
        return self.wire / f"answer-{number:03}.json"

    def snapshot(self, number: int) -> Path:
        """When each of the project's tracked files had last changed, at the time of that request."""
        return self.wire / f"snapshot-{number:03}.json"

    def request_count(self) -> int:
        return len(list(self.wire.glob("request-*.json")))

    def isolated(self, *command: str | Path) -> list[str | Path]:
        """A command line for the seat's project, with its HOME and /tmp, a clean environment and only loopback."""
        inside = self.seen_from_inside
        environment = [
            f"HOME={inside.home}",
            f"PATH={inside.bin}:{SYSTEM_PATH}",
            "SHELL=/bin/bash",
            "LANG=C.UTF-8",
            "TERM=dumb",
            "PYTHONDONTWRITEBYTECODE=1",
        ]
        namespaces = [
            "unshare",
            "--net",
            "--mount",
            "sh",
            "-c",
            ENTER_NAMESPACES,
            "isolated",
            self.folder,
            inside.folder,
        ]
        return [*namespaces, "env", "-i", *environment, *command]


def read_json(path: Path) -> Any:
    return json.loads(path.read_bytes())


def write_json(path: Path, value: object) -> None:
    write_atomically(path, json.dumps(value))


def write_atomically(path: Path, text: str) -> None:
    """Another process may be waiting for the file, and must not see half of it."""
    draft = path.with_suffix(".draft")
    draft.write_text(text, encoding="utf-8")
    draft.replace(path)
