"""Choosing which blocks of a file to fold."""

from collections import Counter

from ctxsieve.conversation.mentions import Mentions, identifiers, word_hash
from ctxsieve.core.lazy_regex import lazy
from ctxsieve.sieve.folding.blocks import Block, Language, Outline

_MIN_LINES = 3
_MIN_BYTES = 120
# A name that is in more bodies than this points to none of them.
_MAX_MENTIONS = 3
_PART = lazy(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+")


def folds(lines: list[str], language: Language, mentions: Mentions) -> list[range]:
    """The runs of lines (from 0) to fold, in order."""
    lines = [line.removesuffix("\r").removeprefix("\ufeff") for line in lines]
    outline = Outline(lines, language)
    bodies = [body for body in outline.bodies if _is_worth_folding(lines, body)]
    wanted = _pointed_to(lines, bodies, mentions)
    kept_headers = {body.header for body in wanted}
    comments = [
        comment
        for comment in outline.comments
        if _is_worth_folding(lines, comment) and not {comment.end, comment.end + 1} & kept_headers
    ]
    gaps = []
    last_end = 0
    for block in sorted([*(body for body in bodies if body not in wanted), *comments], key=lambda b: b.start):
        if block.start >= last_end:
            gaps.append(range(block.start, block.end))
            last_end = block.end
    return gaps


def _is_worth_folding(lines: list[str], block: Block) -> bool:
    return block.end - block.start >= _MIN_LINES and sum(map(len, lines[block.start : block.end])) >= _MIN_BYTES


def _pointed_to(lines: list[str], bodies: list[Block], mentions: Mentions) -> set[Block]:
    mentioned = {
        body: identifiers("\n".join(lines[body.header : body.end])) & mentions.names if mentions.names else set()
        for body in bodies
    }
    bodies_with = Counter(name for names in mentioned.values() for name in names)
    parts = {body: {word_hash(part) for part in _PART.findall(body.name) if len(part) > 3} for body in bodies}
    uses = Counter(part for found in parts.values() for part in found)
    wanted = set()
    terms = mentions.words | mentions.names
    for body in bodies:
        # "refresh the token" points to refreshToken, unless half the file is about tokens.
        found = parts[body] & mentions.words
        is_described = len(found) * 3 >= len(parts[body]) * 2 and any(uses[part] <= _MAX_MENTIONS for part in found)
        if (
            (body.name and word_hash(body.name) in terms)
            or any(bodies_with[name] <= _MAX_MENTIONS for name in mentioned[body])
            or any(body.header < line <= body.end for line in mentions.lines)
            or is_described
        ):
            wanted.add(body)
    return wanted
