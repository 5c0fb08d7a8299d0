"""The words of a prompt: which say nothing, which say little, and what else each may be called in code."""

from __future__ import annotations

import os
from functools import cache

from ctxsieve.finder.index.stemming import stem

# Never searched for.
FILLER = frozenset(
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
# Searched for, but any conversation about any code is full of them.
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
def _data(name: str) -> str:
    with open(os.path.join(os.path.dirname(__file__), name), encoding="utf-8") as file:
        return f"\n{file.read()}"


@cache
def _entries(initial: str) -> dict[str, str]:
    """The glossary's terms that begin with this syllable."""
    text, found, at = _data("glossary.txt"), {}, 0
    while at := text.find(f"\n{initial}", at) + 1:
        key, _, words = text[at : text.find("\n", at)].partition(" ")
        found[key] = words
    return found


def translations(word: str) -> list[list[str]]:
    """For each term in a run of Hangul, its English words. The longest term wins, so particles need no rule."""
    found: list[list[str]] = []
    at = 0
    while at < len(word):
        entries = _entries(word[at])
        keys = [key for key in entries if word.startswith(key, at)]
        key = max((key for key in keys if len(key) > 1 or _stands_alone(word, at, bool(found))), key=len, default="")
        if not key and at:  # the rest is an ending, in which a term would be chance
            break
        found += [entries[key].split()] if key else []
        at += len(key) or 1
    return [words for words in found if words]


def _stands_alone(word: str, at: int, follows_a_term: bool) -> bool:
    return (at == 0 or follows_a_term) and word[at + 1 :] in _PARTICLES and word[at:] not in _PARTICLES


def synonyms(term: str) -> list[str]:
    """The terms that stand on a line with this one."""
    text, found, at = _data("synonyms.txt"), [], 0
    while len(term) > 2 and (at := text.find(term.removesuffix("y"), at + 1)) > 0:
        if text[at - 1] in " \n":
            line = text[text.rfind("\n", 0, at) + 1 : text.find("\n", at)]
            group = [] if line.startswith("#") else [stem(word) for word in line.split()]
            found += group if term in group else []
    return [each for each in dict.fromkeys(found) if each != term]
