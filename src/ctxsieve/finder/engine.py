"""From a prompt to pointers. The hook, `ctx find` and `ctx_find` all come here."""

from __future__ import annotations

import os
from collections.abc import Callable

from ctxsieve.finder import cues, results
from ctxsieve.finder.anchors import Anchor, anchors
from ctxsieve.finder.index import Index, stamp_at
from ctxsieve.finder.prompt import Prompt
from ctxsieve.finder.ranking import Match, Ranker
from ctxsieve.finder.results import Answer, Pointer
from ctxsieve.finder.site import Site

_SURE = 0.6  # an anchor with this score is taken to be meant
_ANCHOR, _NEIGHBOUR = 1.6, 0.08
# What falls below this share of the best score is padding.
_KEPT = {results.SYMBOL: 0.33, results.CONCEPT: 0.6, results.CONTEXT: 0.3, results.HISTORY: 0.5}


def find(
    site: Site, index: Index, text: str, limit: int, own_files: Callable[[], list[str]], insist: bool = False
) -> Answer:
    """`own_files` gives those that the conversation changed. With `insist`, a weak match is better than none."""
    index.db.execute("BEGIN")  # one view of the index, whatever a refresh commits meanwhile
    prompt = Prompt(text)
    ranker = Ranker(index, prompt.ideas, cues.priors(prompt))
    named = anchors(index, prompt)
    sure = [anchor for anchor in named if max(pointer.score for pointer in anchor.pointers) >= _SURE]
    trigger, pointers = results.CONTEXT, _context(index, prompt, named)
    if not pointers and not sure and cues.asks_about_recent_work(prompt):
        trigger, pointers = results.HISTORY, _history(site, index, prompt, ranker, own_files())
    if not pointers:
        has_subject = any(not (idea.is_routine or idea.is_derived) for idea in prompt.ideas) or prompt.is_korean
        matches = ranker.ranked() if has_subject or sure or insist else []
        if insist or _is_about_code(prompt, ranker, matches, sure):
            trigger = results.SYMBOL if sure else results.CONCEPT
            pointers = _blend(index, ranker, matches, named)
    best: dict[str, Pointer] = {}
    for pointer in sorted(pointers, key=lambda pointer: (-round(pointer.score, 6), pointer.file.path)):
        best.setdefault(pointer.file.path, pointer)
    top = max((pointer.score for pointer in pointers), default=0.0)
    return _checked(site, index, trigger, [each for each in best.values() if each.score >= top * _KEPT[trigger]], limit)


def _context(index: Index, prompt: Prompt, named: list[Anchor]) -> list[Pointer]:
    for anchor in sorted(named, key=lambda anchor: -max(pointer.score for pointer in anchor.pointers))[:1]:
        best = max(pointer.score for pointer in anchor.pointers)
        if best >= 0.4 and (direction := cues.direction(prompt, anchor.mention)):
            from ctxsieve.finder.graph import neighbours

            origins = [pointer for pointer in anchor.pointers if pointer.score >= best * 0.8][:3]
            if found := neighbours(index, anchor, direction):
                for place, pointer in enumerate(origins):
                    pointer.score = 0.5 if place else 1.1
                return origins + found
    return []


def _history(site: Site, index: Index, prompt: Prompt, ranker: Ranker, own_files: list[str]) -> list[Pointer]:
    from ctxsieve.finder import recent

    pointers = recent.worked_on(index, ranker, own_files)
    return pointers + (
        recent.in_ledger(index, ranker, site.root, site.ledger) if cues.asks_about_decisions(prompt) else []
    )


def _is_about_code(prompt: Prompt, ranker: Ranker, matches: list[Match], sure: list[Anchor]) -> bool:
    if any(anchor.mention.is_code for anchor in sure):
        return True
    leaning = cues.leaning(prompt)
    if sure and leaning >= 0:
        return True
    subject = [idea for idea in prompt.ideas if not (idea.is_routine or idea.is_derived)]
    known = sum(idea in ranker.weights for idea in subject)
    met = max((sum(0.4 if idea.is_routine or idea.is_derived else 1 for idea in m.met) for m in matches[:5]), default=0)
    strong = max((sum(not idea.is_routine for idea in m.met) for m in matches[:5]), default=0)
    return bool(strong) and met - 0.5 * (len(subject) - known) + (1.0 if leaning > 0 else 2.0) * leaning >= 1.8


def _blend(index: Index, ranker: Ranker, matches: list[Match], named: list[Anchor]) -> list[Pointer]:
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
    for leader in sorted(found.values(), key=lambda pointer: (-pointer.score, pointer.file.path))[:3]:
        for number in found.keys() & index.imported(leader.file.id):
            found[number].score *= 1 + _NEIGHBOUR
    return list(found.values())


def _checked(site: Site, index: Index, trigger: str, pointers: list[Pointer], limit: int) -> Answer:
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
    answer = Answer(trigger, kept)
    answer.is_stale, answer.more = is_stale, max(0, len(pointers) - limit) * (trigger == results.CONTEXT)
    return answer
