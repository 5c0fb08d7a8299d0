"""A question about the past, in English or Korean, as the terms to look for."""

import math
import re
import time
from contextlib import closing
from dataclasses import dataclass

from ctxsieve.core import database
from ctxsieve.core.formatting import DAY, common_start
from ctxsieve.core.lazy_regex import lazy
from ctxsieve.core.tokens import is_cjk, word_tokens, words
from ctxsieve.store.search.fts import TextIndex
from ctxsieve.store.search.query import MAX_TERMS, STOP_WORDS, check

# Words that make a sentence a question about the past, and say nothing of its topic.
_QUESTION_WORDS = STOP_WORDS | frozenset(
    "about again ago any anything aren been but can could d didn doesn don earlier go going happen happened if "
    "instead into isn ll me my no not our rather re reason recall remember remind s said say should so t than them "
    "then these they those up us use used ve wasn we went whether would you your "
    "왜 뭐 뭘 뭔 무엇 무슨 어떤 어떻게 어느 어디 언제 누가 누구 몇 얼마 얼마나 이유 우리 저희 내가 그 그거 그때 "
    "안 않 않는 않은 않기 건 걸 것 거 게 수 때 좀 전에 지난번 저번 예전 결국 대해 대한 관련 "
    "기억 알려줘 뭐야 있 없 방식 방법".split()
)
_DECIDING = lazy(r"(?:decid|decision|agree|settled|conclu|chose|choos|pick)\w*|(?:결정|합의|결론|정했|정한|정하)\w*")
_ABOUT_THE_PAST = lazy(r"(?i)\b(?:did|have|had|do) (?:we|you|i)\b|\bwe \w+ed\b|기로|했[지어나었더죠]|[였었]지|더라")
_PERIOD = lazy(
    r"(?i)\b(?:(yesterday|어제)|(last week|지난 ?주)|(last month|지난 ?달)|today|this week|오늘|이번 ?주)\w*"
)
_HANGUL_OR_NOT = lazy(r"[가-힣]+|[^가-힣]+")
# Particles, and the endings of verbs.
_KOREAN_ENDING = lazy(
    r"(?:[하되]?(?:기로|는지|나요|도록)|[하되][는기지고면게던]|인가요?|인지|이야|이랑"
    r"|(?:에서|으로|까지|부터|보다|[에로와과])[은는도]?|[한할된될해을를은는이가의도만랑])$"
)


@dataclass(eq=False)
class Term:
    word: str  # the word of the question that it comes from
    phrases: list[str]  # in FTS5's syntax; any of them will do
    needle: str  # every lower-case text that matches holds this string,
    pattern: str = ""  # and this regular expression
    share: float = 1.0  # of its word


# What to look for when a question has no topic, such as "what did we decide last week?".
_DECISION_WORDS = "decide|decision|agreed|chose|settled on|went with|go with|결정|합의|결론|정했|기로"
_ANY_DECISION = Term("decide", [f'"{word}"' for word in _DECISION_WORDS.split("|")], "", _DECISION_WORDS)


class Question:
    def __init__(self, text: str) -> None:
        check(text)
        period = _PERIOD.search(text)
        self.text = text
        self.period = _times_of(period) if period else (0.0, 0.0)
        asked = [run for word in words(_PERIOD.sub(" ", text)) for run in _HANGUL_OR_NOT.findall(word)]
        others = [word for word in asked if not _DECIDING.fullmatch(word.lower())]
        mentions_deciding = len(others) < len(asked)
        topic = [stem for stem in map(_without_korean_ending, others) if stem and stem.lower() not in _QUESTION_WORDS]
        self.is_about_the_past = mentions_deciding or bool(period or _ABOUT_THE_PAST.search(text))
        self.has_topic = bool(topic) or not self.is_about_the_past
        self.terms = _terms(topic or asked) if self.has_topic else [_ANY_DECISION]


def _times_of(period: re.Match[str]) -> tuple[float, float]:
    """When a past day, week or month began and ended."""
    today = time.localtime()
    midnight = time.mktime((*today[:3], 0, 0, 0, 0, 0, -1))
    yesterday, last_week, last_month = period.groups()
    if yesterday:
        return midnight - DAY, midnight
    if last_week:
        return midnight - (today.tm_wday + 7) * DAY, midnight - today.tm_wday * DAY
    if last_month:
        return midnight - (today.tm_mday + 30) * DAY, midnight - (today.tm_mday - 1) * DAY
    return 0.0, 0.0  # the present, where the latest come first anyway


def _without_korean_ending(word: str) -> str:
    """The stem of a Korean word, or '' if the word is only an ending. Any other word stays as it is."""
    if word in _QUESTION_WORDS or not "가" <= word[0] <= "힣":
        return word
    for index, syllable in enumerate(word):
        if (ord(syllable) - ord("가")) % 28 == 20:  # a final ㅆ marks the past tense, and only endings follow it
            return word[: index + 1].rstrip("했됐었았였").removesuffix("이")
    stem = _KOREAN_ENDING.sub("", word)
    if len(word) == 2 and len(stem) == 1 and word[1] not in "을를은는" and stem not in _QUESTION_WORDS:
        return word  # likelier a noun, such as 경로 or 속도
    return stem


def _terms(asked: list[str]) -> list[Term]:
    terms: dict[str, Term] = {}
    with closing(TextIndex(database.IN_MEMORY, [], 0)) as stemmer:
        for word in list(dict.fromkeys(asked))[:MAX_TERMS]:
            for term in _terms_of_word(word, stemmer):
                terms.setdefault(term.phrases[0], term)
    return list(terms.values())[:MAX_TERMS]


def _terms_of_word(word: str, stemmer: TextIndex) -> list[Term]:
    tokens = word_tokens(word)
    if not tokens or any(map(is_cjk, tokens)):
        # The pairs of one word overlap, and a lone character starts many words.
        share = 0.5 if len(word) == 1 else 1 / math.sqrt(max(1, len(tokens)))
        return [Term(word, [f'"{token}"*'], token, share=share) for token in tokens]
    whole, *parts = tokens
    if parts:  # NoRouteToHost also finds "no route to host", but not its words one by one
        return [Term(word, [f'"{whole}"', f'"{" ".join(parts)}"'], max(parts, key=len), r"[\W_]?".join(parts))]
    if len(whole) <= 3:  # "ci" is inside too many words, so it must start or end one
        return [Term(word, [f'"{whole}"'], whole, f"{whole}(?:(?<![a-z]{whole})|(?![a-z]))")]
    root = common_start([whole, stemmer.stem(whole)])
    if len(root) > 3 and (root.endswith("e") or whole.endswith(("ies", "ied"))):  # "hoping", "retry"
        root = root[:-1]
    if len(root) <= 3:
        return [Term(word, [f'"{whole}"'], root)]
    return [Term(word, [f'"{whole}"', f'"{whole}"*'], root)]  # "auth" also finds "authentication", for less
