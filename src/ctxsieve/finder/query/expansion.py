"""Query expansion: stop words, words that say little, synonyms, and English translations of Korean terms."""

import os
from functools import cache

from ctxsieve.finder.index.stemming import stem

STOP_WORDS = frozenset(
    "a about above actually after again all almost already also am an and another any anyone anything anyway "
    "anywhere are aren around as at away back be because been before being below between bit both btw but by can "
    "cannot cant code codebase could couldn did didn do does doesn doing don done dont down during each either else "
    "even ever every everything exactly explain few for from get gets getting give go goes going gonna got had has "
    "have having he hello help her here hey hi him his hmm how however i if im in instead into is isn it its itself "
    "just kind know let lets like little ll lol logic look looking looks lot make makes making many may maybe me mean "
    "might more most much must my need needs no nope nor not nothing now of off oh ok okay on once one ones only "
    "onto or other our out over own part parts place places please pls point pretty probably quick quite rather re "
    "really repo right said same say see seem seems she should shouldn show since so some somehow someone something "
    "sometimes somewhere sorry still stuff such sure take tell than thank thanks that thats the their them then "
    "there these they thing things think this those though through to too try trying turn turns under until up us "
    "ve very via walk want wanna was wasn way we well were what whats when where whether which while who whole why "
    "will with within without won would wouldn yeah yep yes yet you your happen happens happening live lives "
    "implemented implementation implement defined".split()
)
# These are searched for with a lower weight, since any conversation about any code is full of them.
ROUTINE = frozenset(
    map(
        stem,
        "add address agree ahead answer apply approach approve bad best better branch break broke broken bug build "
        "call change check clean commit comment continue correct create current day detail diff different edit "
        "error example fail failure file find fine finish first fix function git github good great handle idea issue "
        "keep last later leave line lint list long main master merge message method minute move name new next nice "
        "old open option pass perfect plan pr previous problem proceed project pull push put read ready rebase "
        "remove repeat rerun response result revert review run second short simple skip sound squash stage start "
        "stash status step stop suggest suite summarize summary switch test third time today tomorrow two three "
        "understand undo update use version wait work write wrong yesterday amend checkout origin remote tag draft "
        "description english korean translate concise bullet sentence word sense thought reason instruction "
        "report everything rest remaining task todo progress final small big explanation class".split(),
    )
)
_PARTICLES = ("", *"은 는 이 가 을 를 의 에 로 도 만 과 와 들 랑 으로 에서 이랑 에는 들을 들이 마다 별".split())


@cache
def _word_list(name: str) -> str:
    """The file's text, in which every line follows a line feed. Searching it is quicker than parsing it."""
    with open(os.path.join(os.path.dirname(__file__), name), encoding="utf-8") as file:
        return f"\n{file.read()}"


@cache
def _glossary(syllable: str) -> dict[str, str]:
    """The Korean terms that begin with this syllable, and the English words for each."""
    text = _word_list("glossary.txt")
    entries = {}
    start = 0
    while start := text.find(f"\n{syllable}", start) + 1:
        term, _, english = text[start : text.find("\n", start)].partition(" ")
        entries[term] = english
    return entries


def hangul_runs(text: str) -> list[str]:
    return [] if text.isascii() else "".join(c if "가" <= c <= "힣" else " " for c in text).split()


def translations(word: str) -> list[list[str]]:
    """For each term in a run of Hangul, its English words. The longest term wins, so particles need no rule."""
    found: list[list[str]] = []
    start = 0
    while start < len(word):
        entries = _glossary(word[start])
        terms = [term for term in entries if word.startswith(term, start)]
        term = max(terms, key=len, default="")
        if len(term) > 1 or (term and _stands_alone(word, start, bool(found))):
            found.append(entries[term].split())
            start += len(term)
        elif start:
            break  # the rest is a grammatical ending, which could match a term only by chance
        else:
            start = 1
    return [words for words in found if words]


def _stands_alone(word: str, index: int, follows_a_term: bool) -> bool:
    """Is the syllable at `index` a word of its own, with at most a particle after it?"""
    return (index == 0 or follows_a_term) and word[index + 1 :] in _PARTICLES and word[index:] not in _PARTICLES


def synonyms(term: str) -> list[str]:
    """The other terms on each line of synonyms.txt that has this one."""
    text = _word_list("synonyms.txt")
    found = []
    start = 0
    while len(term) > 2 and (start := text.find(term.removesuffix("y"), start + 1)) > 0:
        if text[start - 1] in " \n":
            line = text[text.rfind("\n", 0, start) + 1 : text.find("\n", start)]
            if not line.startswith("#") and term in (group := [stem(word) for word in line.split()]):
                found += group
    return [synonym for synonym in dict.fromkeys(found) if synonym != term]
