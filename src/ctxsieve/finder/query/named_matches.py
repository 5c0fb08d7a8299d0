"""Looking up what a prompt names: files, modules, lines of a traceback, and symbols."""

from __future__ import annotations

import sqlite3

from ctxsieve.finder.index import file_roles
from ctxsieve.finder.index.database import CodeIndex, File
from ctxsieve.finder.index.stemming import stem
from ctxsieve.finder.query import expansion
from ctxsieve.finder.query.prompt import Mention, Prompt
from ctxsieve.finder.query.results import Pointer

_PACKAGE_FILES = ("__init__", "index", "mod")
_NOT_OURS = ("site-packages/", "node_modules/", "/lib/python", "/.cargo/", "/pkg/mod/", "/gems/")
_AMBIGUOUS = 12


class NamedMatch:
    """Something named, and the places that it may be. A pointer's score is how surely it is the one meant."""

    def __init__(self, mention: Mention, pointers: list[Pointer], name: str = "") -> None:
        self.mention, self.pointers = mention, pointers
        self.name = name  # of a symbol


def anchors(index: CodeIndex, prompt: Prompt) -> list[NamedMatch]:
    found, seen = [], set()
    for mention in prompt.mentions:
        if (mention.text, mention.line) not in seen:
            seen.add((mention.text, mention.line))
            anchor = _file(index, mention) or _symbol(index, prompt, mention)
            found += [anchor] if anchor and anchor.pointers else []
    frames = [anchor for anchor in found if anchor.mention.line]
    if len(frames) > 1:  # the innermost frame comes last in Python, and first elsewhere
        for depth, anchor in enumerate(frames[::-1] if '", line ' in prompt.text else frames):
            for pointer in anchor.pointers:
                pointer.score *= 0.9 + 1.5 * 0.5**depth
        for pointer in (pointer for anchor in found if anchor not in frames for pointer in anchor.pointers):
            pointer.score *= 0.5
    return found


def _file(index: CodeIndex, mention: Mention) -> NamedMatch | None:
    text = mention.text.replace("\\", "/").lstrip("@").lower()
    if not any(mark in text for mark in "./:-") or any(folder in text for folder in _NOT_OURS):
        return None
    name = text.rpartition("/")[2]
    files = _ending_in(index.files("stem = ?", name.rpartition(".")[0] or name), text, whole=True)
    if not files and (mention.is_code or "-" in text):  # a module
        path = text.replace("::", "/").replace(".", "/").removeprefix("crate/").strip("/")
        files = _ending_in(index.files("stem = ?", path.rpartition("/")[2]), path, whole=False)
        for package in () if files or "/" not in path else _PACKAGE_FILES:
            files += index.files("stem = ? AND '/' || path LIKE ?", package, f"%/{path}/{package}.%")
        files = [file for file in files if file.role != file_roles.DOC]
    if not files:
        return None
    sure = (
        1.0
        if files[0].role == file_roles.SOURCE and sum(file.role == file_roles.SOURCE for file in files) == 1
        else 1 / len(files) ** 0.3
    )
    pointers = []
    for file in files[:_AMBIGUOUS]:
        pointer = Pointer(file, sure * (1 if file.role == files[0].role else 0.4), "named")
        if mention.line:
            symbol = index.symbol_at(file, mention.line)
            pointer.why, pointer.symbol = f"line {mention.line}", _title(symbol) if symbol else ""
            pointer.start, pointer.end = (symbol["start"], symbol["end"]) if symbol else (0, 0)
        pointers.append(pointer)
    return NamedMatch(mention, pointers)


def _ending_in(files: list[File], path: str, whole: bool) -> list[File]:
    """Those that share the longest end with `path`, of which one must hold the other."""
    wanted = "/" + path.lstrip("./~")
    lengths = {}
    for file in files:
        own = "/" + (file.path if whole else file.path.rpartition(".")[0]).lower().lstrip(".")
        if own.endswith(wanted) or wanted.endswith(own) or wanted.endswith(own.removeprefix("/src")):
            lengths[file] = min(len(own), len(wanted)) + (own == wanted)
    return [file for file in lengths if lengths[file] == max(lengths.values())]


def _symbol(index: CodeIndex, prompt: Prompt, mention: Mention) -> NamedMatch | None:
    may_be_meant = mention.is_code or mention.text[0].isupper() or prompt.is_korean
    if not may_be_meant and stem(mention.text.lower()) in expansion.ROUTINE:
        return None
    parts = mention.text.replace("::", ".").replace("#", ".").replace("->", ".").strip(".@").split(".")
    name, owner = parts[-1], "".join(parts[-2:-1]).lower()
    rows = index.definitions(name) if len(name) > 2 or mention.is_code else []
    exact = [row for row in rows if row["name"] == name]
    is_word = name.isalpha() and (name[1:].islower() or name.isupper())
    rows = exact or ([] if is_word and not mention.is_code else rows)
    owned = [row for row in rows if owner in (row["parent"].lower(), row["stem"])] if owner else []
    if owner and not owned and parts[-2][:1].isupper() and (outer := index.definitions(parts[-2])):
        name, rows, exact = parts[-2], outer, outer  # the member is inherited, or a field
    rows = owned or rows
    if not rows:
        files = (
            index.files("stem = ? AND role = ?", name.lower(), file_roles.SOURCE)
            if mention.is_code and not owner
            else []
        )
        return NamedMatch(mention, [Pointer(file, 0.8 / len(files) ** 0.5, "named") for file in files[:_AMBIGUOUS]])
    sure = _sureness(index, prompt, mention, bool(owned)) * (1 if exact else 0.8)
    firsts = {row["file"]: row for row in sorted(rows, key=lambda row: (not row["parent"], row["end"] - row["start"]))}
    rivals = sum(row["role"] == rows[0]["role"] for row in firsts.values())
    pointers = []
    for row in sorted(firsts.values(), key=lambda row: (row["role"], bool(row["parent"]), row["path"]))[:_AMBIGUOUS]:
        score = sure / rivals**0.4 * (1 if row["role"] == rows[0]["role"] else 0.3)
        score *= (0.85 if row["parent"] and not owned else 1) * (
            1 if mention.is_code or row["role"] == file_roles.SOURCE else 0.3
        )
        pointers.append(Pointer(File(row), score, "defined here", row["start"], row["end"], _title(row)))
    return NamedMatch(mention, pointers, rows[0]["name"])


def _sureness(index: CodeIndex, prompt: Prompt, mention: Mention, is_owned: bool) -> float:
    """How likely it is that the symbol is meant, and not the word."""
    if mention.is_code:
        return 0.5 if "." in mention.text and not is_owned else 1.0
    word = mention.text
    begins_sentence = prompt.text[: mention.start].rstrip()[-1:] in ("", ".", "?", "!", ":")
    if prompt.is_korean or (word.istitle() and not begins_sentence):
        return 0.8
    return 0.7 if sum(idea.is_subject for idea in prompt.ideas) == 1 else 0.1


def _title(symbol: sqlite3.Row) -> str:
    return ".".join(filter(None, [symbol["parent"], symbol["name"]]))
