"""Parsing a prompt into the names that it mentions and the terms to search for."""

from functools import cached_property
from itertools import pairwise

from ctxsieve.core import tokens
from ctxsieve.core.lazy_regex import lazy
from ctxsieve.core.text import composed
from ctxsieve.finder.index.stemming import stem, word_terms
from ctxsieve.finder.query import bans, expansion

MAX_CHARACTERS = 6000  # of a longer prompt, both ends are read
_MIN_REPORT_CHARACTERS, _MIN_REPORT_LINES = 200, 3
_MAX_TERMS = 40
_MAX_MENTIONS = 60
_SYNONYM_WEIGHT = 0.5
ROUTINE_WEIGHT = 0.55
_URL = lazy(r"https?://(?:\S+?/blob/[^/\s]+(?=/)|\S+)")  # of a link to a file in a repository, the path stays
_MENTION = lazy(r"(?a)[.@~/\\]{0,4}[A-Za-z_$][\w$]*(?:(?:::|->|[./\\-]|#(?!L\d))[/\\.]{0,4}[\w$]+)*")
_LINE = lazy(r'(?a)(?:", line |:|\(| line |#L)(\d{1,6})')
_SYMBOL_KINDS = tuple(
    "function func method class struct type interface trait enum module hook component variable constant helper "
    "decorator macro 함수 메서드 메소드 클래스 구조체 타입 모듈 인터페이스".split()
)


def is_report(text: str) -> bool:
    """Is it long enough to be read as a bug report is, by its parts?"""
    return len(text) >= _MIN_REPORT_CHARACTERS or text.strip().count("\n") + 1 >= _MIN_REPORT_LINES


class Mention:
    """A run of characters that may name a symbol, a module or a file."""

    def __init__(self, text: str, span: tuple[int, int], line: int, is_code: bool) -> None:
        self.text = text
        self.start, self.end = span
        self.line = line  # the 12 of `cart.py:12`, or 0
        self.is_code = is_code  # its spelling or the text around it shows that it is no ordinary word


class QueryTerm:
    """One word of the prompt. Its variants are the index's terms that may stand for it, each with a weight."""

    def __init__(self, variants: dict[str, float], is_routine: bool, is_derived: bool = False) -> None:
        self.variants = {term: weight * (ROUTINE_WEIGHT if is_routine else 1) for term, weight in variants.items()}
        self.is_routine = is_routine
        # A derived term is a part of an identifier, two words joined, or untranslated Korean.
        self.is_subject = not (is_routine or is_derived)


class Prompt:
    def __init__(self, text: str) -> None:
        if len(text) > MAX_CHARACTERS:
            text = f"{text[: MAX_CHARACTERS // 2]}\n{text[-MAX_CHARACTERS // 2 :]}"
        text = composed(text).replace("’", "'")
        self.text, self.banned = bans.split(_URL.sub(" ", text) if "://" in text else text)
        self._hangul = expansion.hangul_runs(self.text)
        self.is_korean = bool(self._hangul)
        self.words = [word.lower() for word in tokens.words(self.text)]

    @cached_property
    def mentions(self) -> list[Mention]:
        return sorted(mentions_in(self.text), key=lambda mention: not mention.is_code)[:_MAX_MENTIONS]

    @cached_property
    def query_terms(self) -> list[QueryTerm]:
        return _query_terms(self.text, self._hangul)

    @property
    def subject_count(self) -> int:
        return sum(term.is_subject for term in self.query_terms)


def mentions_in(text: str) -> list[Mention]:
    found = []
    for match in _MENTION.finditer(text):
        name = match[0]
        start, end = match.span()
        is_marked = text[start - 1 : start] == "`" or text[end : end + 1] == "("
        is_code = is_marked or not all(map(_is_plain, name.split("-")))
        if is_code or not (name.lower() in expansion.STOP_WORDS or name.lower() in _SYMBOL_KINDS):
            line = _LINE.match(text, end) if "." in name else None
            is_code = is_code or _is_beside_a_kind(text, start, end)
            found.append(Mention(name, match.span(), int(line[1]) if line else 0, is_code))
    return found


def _is_plain(word: str) -> bool:
    return word.isalpha() and (word[1:].islower() or word.isupper() or len(word) == 1)


def _is_beside_a_kind(text: str, start: int, end: int) -> bool:
    """As `total` is in "the total method" and "method total is wrong", but not in "the method total order"."""
    before = "".join(text[max(0, start - 14) : start].split()[-1:])
    after = "".join(text[end : end + 14].lstrip("`'\" ").split()[:1])
    if _is_a_kind(after):
        return True
    goes_on = after.isascii() and after.isalpha() and after not in expansion.STOP_WORDS
    return _is_a_kind(before) and before[-1].isalpha() and not (goes_on and text[start].islower())


def _is_a_kind(word: str) -> bool:
    return word.rstrip(".,?!") in _SYMBOL_KINDS or (not word.isascii() and word.startswith(_SYMBOL_KINDS))


def _query_terms(text: str, hangul: list[str]) -> list[QueryTerm]:
    """The prompt's own words and the translations of its runs of Hangul, then the terms derived from those."""
    words = tokens.words("".join(" " if "가" <= c <= "힣" else c for c in text) if hangul else text)
    found, derived = _english_terms(words)
    english = [word.lower() for word in words]
    for run in hangul:
        for meanings in expansion.translations(run):
            weights = {stem(word): 1 - 0.1 * rank for rank, word in reversed([*enumerate(meanings)])}
            found.setdefault(stem(meanings[0]), QueryTerm(weights, stem(meanings[0]) in expansion.ROUTINE))
            english.append(meanings[0])
        derived |= dict.fromkeys([run[:2], run[1:3]][: len(run) - 1], 0.6)  # for comments and docs in Korean
    for first, second in pairwise(english[:40]):  # "check out" finds `checkout`
        if first not in expansion.STOP_WORDS and second not in ("a", "s"):
            derived.setdefault(stem((first + second).replace("_", "")), 0.7)
    new = [term for term in derived if term not in found][:_MAX_TERMS]
    extra = [QueryTerm({term: derived[term]}, term in expansion.ROUTINE, is_derived=True) for term in new]
    return list(found.values())[:_MAX_TERMS] + extra


def _english_terms(words: list[str]) -> tuple[dict[str, QueryTerm], dict[str, float]]:
    """A query term for each word, by its stem; and a weight for each part of an identifier."""
    found: dict[str, QueryTerm] = {}
    part_weights: dict[str, float] = {}
    for word in words:
        if word.lower() not in expansion.STOP_WORDS and (terms := word_terms(word)):
            whole, *parts = terms
            synonyms = expansion.synonyms(whole) if not parts and len(found) < 12 else []
            weights = dict.fromkeys(synonyms, _SYNONYM_WEIGHT) | {whole: 1.0}
            found.setdefault(whole, QueryTerm(weights, whole in expansion.ROUTINE or word.isdigit()))
            part_weights |= {part: 0.6 for part in parts if part not in expansion.STOP_WORDS}
    return found, part_weights
