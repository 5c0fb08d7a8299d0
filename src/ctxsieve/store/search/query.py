"""A query's terms, their weights, and which words of the text match them."""

import math
import re
from dataclasses import dataclass, field

from ctxsieve.core.errors import CtxError
from ctxsieve.core.formatting import common_start
from ctxsieve.core.tokens import is_cjk, tokens
from ctxsieve.store.search.fts import TextIndex

MAX_TERMS = 40
MAX_CHARACTERS = 10_000
_COMMON_PASSAGES = 200  # a word that is in this many passages is not looked for inside longer ones
STOP_WORDS = frozenset(
    "a an and are as at be by did do does for from had has have how i in is it its many much of on or that the "
    "their there this to was were what when where which who why will with".split()
)
_SYMBOL = re.compile(r"[^\w\s]")


@dataclass(eq=False)
class Term:
    text: str
    literal: bool = False  # matched as a string, symbols and all
    root: str = ""  # what its inflected forms start with
    containing: list[str] = field(default_factory=list)  # longer words that hold it
    correction: str = ""
    passages: int = 0
    weight: float = 1.0

    def similarity(self, token: str) -> float:
        """How well a token of the text matches this term, from 0 to 1."""
        if token == self.text:
            return 1.0
        if self.text.isdigit():
            return 0.5 if not self.passages and self.text in token else 0.0
        if len(self.root) > 2 and token.startswith(self.root) and len(token) <= len(self.root) + 5:
            return 0.85
        if token == self.correction:
            return 0.7
        return 0.5 if (len(self.text) > 2 or is_cjk(self.text)) and self.text in token else 0.0


def check(query: str) -> None:
    if len(query) > MAX_CHARACTERS:
        raise CtxError(
            f"the query has {len(query):,} characters, and the limit is {MAX_CHARACTERS:,}; use its key words"
        )


def parse(query: str, index: TextIndex) -> list[Term]:
    """The terms of `query`, looked up in the index."""
    plain: list[str] = []
    literals: list[str] = []
    for word in query.replace("\0", " ").split():
        bare = word.strip("\"'`?,.") or word
        parts = tokens(bare)
        if _SYMBOL.search(bare):
            literals.append(bare.lower())
            parts = [part for part in parts if len(part) > 1]  # the "c" of "C++" would find "C#"
        plain += parts
    plain = [token for token in plain if token not in STOP_WORDS] or ([] if literals else plain)
    terms = [_look_up(token, index) for token in list(dict.fromkeys(plain))[:MAX_TERMS]]
    terms += [Term(text, literal=True) for text in list(dict.fromkeys(literals))[:MAX_TERMS]]
    if not terms:
        raise CtxError("the query is empty")
    return terms


def weigh(terms: list[Term], total: int) -> None:
    """Give each term its inverse document frequency, once its passages have been counted."""
    for term in terms:
        count = max(1, min(total, term.passages))
        term.weight = 0.3 + math.log((total + 1) / count)


def correct(term: Term, index: TextIndex, is_short_query: bool) -> None:
    """Find the nearest word in the text for a term that is not there."""
    from rapidfuzz import process
    from rapidfuzz.distance import OSA

    if len(term.text) < (4 if is_short_query else 5) or not term.text.isalpha():
        return
    edits = 1 if len(term.text) < 8 else 2
    near = index.words_of_length(len(term.text) - edits, len(term.text) + edits)
    for word, _, _ in process.extract(term.text, near, scorer=OSA.distance, score_cutoff=edits, limit=8):
        if count := index.count([word]):
            term.correction = word
            term.passages = count
            return


def _look_up(token: str, index: TextIndex) -> Term:
    term = Term(token, root=common_start([token, index.stem(token)]), passages=index.count([token]))
    is_part = (len(token) > 2 and token.isalpha()) or (len(token) == 1 and is_cjk(token))
    if is_part and term.passages < _COMMON_PASSAGES:
        term.containing = index.words_containing(token, 40)
        if term.containing and not term.passages:
            term.passages = index.count(term.containing)
    return term
