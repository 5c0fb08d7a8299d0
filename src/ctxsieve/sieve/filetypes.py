"""What a file's name says about its content."""

from __future__ import annotations

_LOCK_FILES = frozenset(["package-lock.json", "npm-shrinkwrap.json", "pnpm-lock.yaml", "go.sum", "packages.lock.json"])
_GENERATED_ENDINGS = (
    ".lock",
    ".lockfile",
    ".min.js",
    ".min.css",
    ".map",
    ".pb.go",
    "_pb2.py",
    ".g.dart",
    ".designer.cs",
)
_LOGS = frozenset(["log", "jsonl", "ndjson", "csv", "tsv"])
_DATA = frozenset(["json", "xml", "geojson", "har", "svg", "sarif"])
_UNTELLING = frozenset(["", "txt", "out", "output", "err", "tmp", "dat"])

LOG, DATA, WRITTEN, UNKNOWN = "log", "data", "written", "unknown"


def name_of(path: str) -> str:
    return path.replace("\\", "/").rpartition("/")[2].lower()


def extension(path: str) -> str:
    name = name_of(path).rstrip("0123456789").removesuffix(".")  # app.log.1
    return name.rpartition(".")[2] if "." in name[1:] else ""


def is_generated(path: str) -> bool:
    name = name_of(path)
    return name in _LOCK_FILES or name.endswith(_GENERATED_ENDINGS) or ".generated." in name


def content_of(path: str) -> str:
    """LOG (logs and rows), DATA (that a program may have written), WRITTEN (by a person) or UNKNOWN."""
    if extension(path) in _LOGS:
        return LOG
    if extension(path) in _DATA or is_generated(path):
        return DATA
    return UNKNOWN if extension(path) in _UNTELLING else WRITTEN
