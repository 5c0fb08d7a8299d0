"""Choosing which blocks of a file to fold."""

from __future__ import annotations

from collections import Counter

from ctxsieve.conversation.mentions import Mentions, identifiers, word_hash
from ctxsieve.core.lazy_regex import lazy
from ctxsieve.sieve.folding.blocks import Block, Language, Outline

_MIN_LINES, _MIN_BYTES = 3, 120
# A name that is in more bodies than this points to none of them.
_MAX_MENTIONS = 3
_PART = lazy(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+")


def folds(lines: list[str], language: Language, focus: Mentions) -> list[range]:
    """The runs of lines (from 0) to fold, in order."""
    lines = [line.removesuffix("\r").removeprefix("\ufeff") for line in lines]
    outline = Outline(lines, language)
    bodies = [body for body in outline.bodies if _is_worth_folding(lines, body)]
    wanted = _pointed_to(lines, bodies, focus)
    kept_headers = {body.header for body in wanted}
    comments = [
        comment
        for comment in outline.comments
        if _is_worth_folding(lines, comment) and not {comment.end, comment.end + 1} & kept_headers
    ]
    chosen, done = [], 0
    for block in sorted([*(body for body in bodies if body not in wanted), *comments], key=lambda b: b.start):
        if block.start >= done:
            chosen.append(range(block.start, block.end))
            done = block.end
    return chosen


def _is_worth_folding(lines: list[str], block: Block) -> bool:
    return block.end - block.start >= _MIN_LINES and sum(map(len, lines[block.start : block.end])) >= _MIN_BYTES


def _pointed_to(lines: list[str], bodies: list[Block], focus: Mentions) -> set[Block]:
    mentioned = {
        body: identifiers("\n".join(lines[body.header : body.end])) & focus.names if focus.names else set()
        for body in bodies
    }
    mentions = Counter(name for names in mentioned.values() for name in names)
    parts = {body: {word_hash(part) for part in _PART.findall(body.name) if len(part) > 3} for body in bodies}
    uses = Counter(part for found in parts.values() for part in found)
    wanted, spoken_of = set(), focus.words | focus.names
    for body in bodies:
        spoken = parts[body] & focus.words
        if (
            (body.name and word_hash(body.name) in spoken_of)
            or any(mentions[name] <= _MAX_MENTIONS for name in mentioned[body])
            or any(body.header < line <= body.end for line in focus.lines)
            # "refresh the token" points to refreshToken, unless half the file is about tokens.
            or (len(spoken) * 3 >= len(parts[body]) * 2 and any(uses[part] <= _MAX_MENTIONS for part in spoken))
        ):
            wanted.add(body)
    return wanted
