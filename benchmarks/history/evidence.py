"""Finding what each reply took from earlier calls and results. Once those are gone, it has to be fetched again."""

import re
from collections import defaultdict

from conversation import Block, Json, Need, tokens

EXCERPT_LINES = 25  # a follow-up fetches this many lines either side
MAX_HOLDERS = 16
MIN_LINE_LENGTH = 12  # a shorter line can be guessed

WORD = re.compile(r"\w{6,}", re.ASCII)
DISTINCTIVE = re.compile(r"[a-z][A-Z]|[^_]_[^_]|\d{4}")
LINE_NUMBER = re.compile(r"^\s*\d+[\t:→-]")


def flatten(value: object) -> str:
    if isinstance(value, dict):
        value = list(value.values())
    if isinstance(value, list):
        return "\n".join(map(flatten, value))
    return value if isinstance(value, str) else ""


def names(text: str) -> set[str]:
    """Identifiers and ids that a model is unlikely to guess."""
    return {word for word in set(WORD.findall(text)) if DISTINCTIVE.search(word)}


class Evidence:
    def __init__(self) -> None:
        self._holders: dict[str, list[Block]] = defaultdict(list)
        self._places: dict[str, tuple[list[str], int]] = {}
        self._spoken: set[str] = set()

    def add_prose(self, text: str) -> None:
        """What has been said is never needed again: a sweep keeps prose, and a summary is taken to keep its names."""
        self._spoken |= names(text) | {line.strip() for line in text.split("\n")}

    def add_block(self, block: Block, text: str) -> None:
        lines = text.split("\n")
        places = {}
        for number, line in enumerate(lines):
            for piece in (*names(line), LINE_NUMBER.sub("", line).strip()):
                places[piece] = (lines, number)
        self._places |= places
        for piece in places:
            self._holders[piece].append(block)

    def needs(self, prose: str, inputs: list[Json]) -> list[Need]:
        edited = flatten([given.get("old_string") or given.get("content") for given in inputs])
        used = names(f"{prose}\n{flatten(inputs)}")
        used |= {line.strip() for line in edited.split("\n") if len(line.strip()) >= MIN_LINE_LENGTH}
        return [self._need(piece) for piece in sorted(used - self._spoken) if piece in self._places]

    def _need(self, piece: str) -> Need:
        lines, number = self._places[piece]
        excerpt = "\n".join(lines[max(0, number - EXCERPT_LINES) : number + EXCERPT_LINES + 1])
        return Need(self._holders[piece][-MAX_HOLDERS:][::-1], number, tokens(excerpt, "result"))
