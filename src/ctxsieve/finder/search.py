"""From a prompt to pointers. The hook, `ctx find` and `ctx_find` all come here."""

from __future__ import annotations

import os
from collections.abc import Callable

from ctxsieve.finder.index import file_roles
from ctxsieve.finder.index.database import CodeIndex, stamp_at
from ctxsieve.finder.index.state import IndexLocation
from ctxsieve.finder.query import intent, results
from ctxsieve.finder.query.named_matches import NamedMatch, anchors
from ctxsieve.finder.query.prompt import Prompt
from ctxsieve.finder.query.ranking import Match, Ranker
from ctxsieve.finder.query.results import FindResult, Pointer

# Evidence is counted in words that matter and that meet in one place.
_ENOUGH = 1.4
_WEAK = 0.4  # a common word that meets them; also a file or symbol that is named for the subject
_SEEKS = 0.8  # the prompt is worded as a search, or has something written as code
# Against: each word that the project lacks, the wording of a chore, and that of a reply.
_UNKNOWN, _CHORE, _REPLY = 0.25, 1.8, 1.2


def is_about_code(prompt: Prompt, ranker: Ranker, matches: list[Match], sure: list[NamedMatch]) -> bool:
    leaning = intent.search_likelihood(prompt)
    if any(anchor.mention.is_code or leaning >= 0 for anchor in sure):
        return True
    if not (telling := [match for match in matches[:5] if any(not idea.is_routine for idea in match.met)]):
        return False
    evidence = max(_evidence(ranker, match) for match in telling)
    evidence += _SEEKS * (leaning > 0 or any(mention.is_code for mention in prompt.mentions))
    unknown = sum(idea.is_subject and idea not in ranker.weights for idea in prompt.ideas)
    return evidence - _UNKNOWN * unknown - _CHORE * (leaning < 0) - _REPLY * intent.is_a_reply(prompt) >= _ENOUGH


def _evidence(ranker: Ranker, match: Match) -> float:
    words = sum(1 if idea.is_subject and not ranker.is_everywhere(idea) else _WEAK for idea in match.met)
    return words + _WEAK * match.is_named


_SURE = 0.6  # an anchor with this score is taken to be meant
_SURROUNDING = 4
_CLOSE = 0.75  # of the best score, for a rival
# The best match by words scores 1. To that is added for being named, and for importing what is named.
_ANCHOR, _USER = 1.6, 0.3
_NEIGHBOUR = 0.08  # the share gained by what a leading file imports
# What falls below this share of the best score is padding.
_KEPT = {results.SYMBOL: 0.33, results.CONCEPT: 0.5, results.CONTEXT: 0.3, results.HISTORY: 0.5}


def find(
    site: IndexLocation,
    index: CodeIndex,
    text: str,
    limit: int,
    own_files: Callable[[], list[str]],
    always: bool = False,
) -> FindResult:
    """`own_files` gives those that the conversation changed. With `always`, a weak match is better than none."""
    index.db.execute("BEGIN")  # one view of the index, whatever a refresh commits meanwhile
    prompt = Prompt(text)
    ranker = Ranker(index, prompt.ideas, intent.priors(prompt))
    named = anchors(index, prompt)
    sure = [anchor for anchor in named if max(pointer.score for pointer in anchor.pointers) >= _SURE]
    trigger, pointers = results.CONTEXT, _context(index, prompt, named)
    if not pointers and not sure and intent.asks_about_recent_work(prompt):
        trigger, pointers = results.HISTORY, _history(site, index, prompt, ranker, own_files())
    if not pointers:
        has_subject = any(not idea.is_routine for idea in prompt.ideas)
        matches = ranker.ranked() if has_subject or sure or always else []
        if always or is_about_code(prompt, ranker, matches, sure):
            trigger = results.SYMBOL if sure else results.CONCEPT
            pointers = _blend(index, ranker, matches, named)
            if len(sure) == 1 and not intent.asks_about_the_thing_itself(prompt):
                pointers += _surroundings(index, sure[0], pointers)
    best: dict[str, Pointer] = {}
    for pointer in sorted(pointers, key=lambda pointer: (-round(pointer.score, 6), pointer.file.path)):
        best.setdefault(pointer.file.path, pointer)
    top = max((pointer.score for pointer in pointers), default=0.0)
    answer = _checked(site, index, trigger, [p for p in best.values() if p.score >= top * _KEPT[trigger]], limit)
    rivals = sum(pointer.score > top * _CLOSE for pointer in best.values())
    answer.is_guess = trigger == results.CONCEPT and intent.search_likelihood(prompt) <= 0 and rivals > 1
    return answer


def _context(index: CodeIndex, prompt: Prompt, named: list[NamedMatch]) -> list[Pointer]:
    for anchor in sorted(named, key=lambda anchor: -max(pointer.score for pointer in anchor.pointers))[:1]:
        best = max(pointer.score for pointer in anchor.pointers)
        if best >= 0.4 and (direction := intent.direction(prompt, anchor.mention)):
            from ctxsieve.finder.query.neighbours import neighbours

            origins = [pointer for pointer in anchor.pointers if pointer.score >= best * 0.8][:3]
            if found := neighbours(index, anchor, direction):
                for place, pointer in enumerate(origins):
                    pointer.score = 0.5 if place else 1.1
                return origins + found
    return []


def _surroundings(index: CodeIndex, anchor: NamedMatch, pointers: list[Pointer]) -> list[Pointer]:
    """A few neighbours, for a question about something named whose wording gives no direction."""
    from ctxsieve.finder.query.neighbours import neighbours

    top, by_words = max(each.score for each in pointers), {each.file.id: each.score for each in pointers}
    near = [
        each for each in neighbours(index, anchor, intent.USERS if anchor.name else intent.BOTH) if each.score > _SURE
    ]
    for pointer in near:
        pointer.score = top * (0.4 * pointer.score + 0.05) + 0.1 * by_words.get(pointer.file.id, 0)
    return sorted(near, key=lambda each: (-each.score, each.file.path))[:_SURROUNDING]


def _history(
    site: IndexLocation, index: CodeIndex, prompt: Prompt, ranker: Ranker, own_files: list[str]
) -> list[Pointer]:
    from ctxsieve.finder.query import recent

    pointers = recent.worked_on(index, ranker, own_files)
    return pointers + (
        recent.in_ledger(index, ranker, site.root, site.ledger) if intent.asks_about_decisions(prompt) else []
    )


def _blend(index: CodeIndex, ranker: Ranker, matches: list[Match], named: list[NamedMatch]) -> list[Pointer]:
    """Words, names and the graph each add to a file's score, so that no one of them has to be right."""
    top = matches[0].score if matches else 1.0
    found = {m.file.id: Pointer(m.file, m.score / top, "its words match", m.start, m.end, m.symbol) for m in matches}
    boosts: dict[int, list[Pointer]] = {}
    for pointer in (pointer for anchor in named for pointer in anchor.pointers if pointer.score):
        boosts.setdefault(pointer.file.id, []).append(pointer)
    for number, pointers in boosts.items():
        best = max(pointers, key=lambda pointer: (pointer.score >= _SURE and bool(pointer.start), pointer.score))
        by_words = found[number].score if number in found else 0.0
        score = by_words + _ANCHOR * (best.score + 0.3 * (sum(pointer.score for pointer in pointers) - best.score))
        if best.score >= 0.3 or number not in found:
            found[number] = best
        found[number].score = score
    for anchor in [anchor for anchor in named if anchor.pointers[0].score >= _SURE][:3]:
        for number in found.keys() & index.importers(anchor.pointers[0].file.id):
            found[number].score += _USER * (found[number].file.role == file_roles.SOURCE)
    for leader in sorted(found.values(), key=lambda pointer: (-pointer.score, pointer.file.path))[:3]:
        for number in found.keys() & index.imported(leader.file.id):
            found[number].score *= 1 + _NEIGHBOUR
    return list(found.values())


def _checked(site: IndexLocation, index: CodeIndex, trigger: str, pointers: list[Pointer], limit: int) -> FindResult:
    """The first `limit` that still exist and may be read. Lines are given only for a file that has not changed."""
    is_stale = site.rules_stamp() != index.facts.get("rules")
    denial = site.denial() if is_stale and pointers else None
    kept: list[Pointer] = []
    for pointer in pointers[: 3 * limit]:
        path = os.path.join(site.root, pointer.file.path)
        if len(kept) < limit and not (denial and denial(path)):
            if (stamp := stamp_at(path)) != pointer.file.stamp:
                pointer.start, pointer.end, is_stale = 0, 0, True
            kept += [pointer] * bool(stamp)
    answer = FindResult(trigger, kept)
    answer.is_stale, answer.more = is_stale, max(0, len(pointers) - limit) * (trigger == results.CONTEXT)
    return answer
