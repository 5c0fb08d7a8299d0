"""Reading a prompt: the names and places in it, the ideas to search for, and what kind of answer it wants."""

from __future__ import annotations

from itertools import pairwise

from ctxsieve.core import tokens
from ctxsieve.core.lazy_regex import lazy
from ctxsieve.core.text import composed
from ctxsieve.finder.index.stemming import stem, word_terms
from ctxsieve.finder.query import expansion

MAX_CHARACTERS = 6000  # of a longer prompt, both ends are read
_MAX_IDEAS, _MAX_MENTIONS = 40, 60
_SYNONYM, _ROUTINE = 0.5, 0.55
_URL = lazy(r"https?://\S+")
_MENTION = lazy(r"(?a)[.@~/\\]{0,4}[A-Za-z_$][\w$]*(?:(?:::|->|[./\\-]|#(?!L\d))[/\\.]{0,4}[\w$]+)*")
_LINE = lazy(r'(?a)(?:", line |:|\(| line |#L)(\d{1,6})')
_KINDS = tuple(
    "function func method class struct type interface trait enum module hook component variable constant helper "
    "decorator macro 함수 메서드 메소드 클래스 구조체 타입 모듈 인터페이스".split()
)


class Mention:
    """A run of characters that may name a symbol, a module or a file."""

    def __init__(self, text: str, start: int, end: int) -> None:
        self.text, self.start, self.end = text, start, end
        self.line = 0
        self.is_code = False  # it is spelt or marked as no ordinary word is


class QueryTerm:
    """One word of the prompt, as the terms that may stand for it and the weight of each."""

    def __init__(self, terms: dict[str, float], is_routine: bool = False) -> None:
        self.terms = {term: weight * (_ROUTINE if is_routine else 1) for term, weight in terms.items()}
        self.is_routine = is_routine
        self.is_derived = False  # a part of a name, two words joined, or Korean as it stands

    @property
    def is_subject(self) -> bool:
        return not (self.is_routine or self.is_derived)


class Prompt:
    def __init__(self, text: str) -> None:
        if len(text) > MAX_CHARACTERS:
            text = f"{text[: MAX_CHARACTERS // 2]}\n{text[-MAX_CHARACTERS // 2 :]}"
        text = composed(text).replace("’", "'")
        self.text = _URL.sub(" ", text) if "://" in text else text
        self._hangul = [] if text.isascii() else "".join(c if "가" <= c <= "힣" else " " for c in self.text).split()
        self.is_korean = bool(self._hangul)
        self.words = [word.lower() for word in tokens.words(self.text)]
        self.mentions = self._mentions()
        self.ideas = self._ideas()

    def _mentions(self) -> list[Mention]:
        found, text = [], self.text
        for match in _MENTION.finditer(text):
            name, start, end = match[0], match.start(), match.end()
            mention = Mention(name, start, end)
            if "." in name and (line := _LINE.match(text, end)):
                mention.line = int(line[1])
            is_marked = text[start - 1 : start] == "`" or text[end : end + 1] == "("
            is_plain = name.replace("-", "").isalpha() and (name[1:].islower() or name.isupper() or len(name) == 1)
            if is_plain and not is_marked and (name.lower() in expansion.FILLER or name.lower() in _KINDS):
                continue
            mention.is_code = is_marked or not is_plain or self._is_called_code(start, end)
            found.append(mention)
        return sorted(found, key=lambda mention: not mention.is_code)[:_MAX_MENTIONS]

    def _is_called_code(self, start: int, end: int) -> bool:
        after, before = self.text[end : end + 14].lstrip("`'\" ").split()[:1], self.text[:start][-14:].split()[-1:]
        return any(
            word.rstrip(".,?!") in _KINDS or (not word.isascii() and word.startswith(_KINDS)) for word in after + before
        )

    def _ideas(self) -> list[QueryTerm]:
        ideas: dict[str, QueryTerm] = {}
        derived: dict[str, float] = {}
        words = tokens.words(
            "".join(" " if "가" <= c <= "힣" else c for c in self.text) if self.is_korean else self.text
        )
        for word in words:
            if word.lower() not in expansion.FILLER and (terms := word_terms(word)):
                others = expansion.synonyms(terms[0]) if len(terms) == 1 and len(ideas) < 12 else []
                weights = dict.fromkeys(others, _SYNONYM) | {terms[0]: 1.0}
                ideas.setdefault(terms[0], QueryTerm(weights, terms[0] in expansion.ROUTINE or word.isdigit()))
                derived |= {part: 0.6 for part in terms[1:] if part not in expansion.FILLER}
        english = [word.lower() for word in words]
        for run in self._hangul:
            for meanings in expansion.translations(run):
                weights = {stem(word): 1 - 0.1 * place for place, word in reversed([*enumerate(meanings)])}
                ideas.setdefault(stem(meanings[0]), QueryTerm(weights, stem(meanings[0]) in expansion.ROUTINE))
                english.append(meanings[0])
            derived |= dict.fromkeys([run[:2], run[1:3]][: len(run) - 1], 0.6)  # for comments and docs in Korean
        for first, second in pairwise(english[:40]):
            if first not in expansion.FILLER and second not in ("a", "s"):
                derived.setdefault(stem((first + second).replace("_", "")), 0.7)
        found = list(ideas.values())[:_MAX_IDEAS]
        for term, weight in [pair for pair in derived.items() if pair[0] not in ideas][:_MAX_IDEAS]:
            found.append(QueryTerm({term: weight}, term in expansion.ROUTINE))
            found[-1].is_derived = True
        return found
