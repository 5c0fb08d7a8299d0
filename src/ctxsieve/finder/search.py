"""Turning a prompt into pointers to code. The hook, `ctx find` and `ctx_find` all call `find`."""

import os
from collections.abc import Callable

from ctxsieve.finder.index import file_roles
from ctxsieve.finder.index.database import CodeIndex, stamp_at
from ctxsieve.finder.index.state import IndexLocation
from ctxsieve.finder.query import callers, intent, results
from ctxsieve.finder.query.direction import BOTH, USERS
from ctxsieve.finder.query.named_matches import NamedMatch, named_matches
from ctxsieve.finder.query.neighbours import by_imports, neighbours
from ctxsieve.finder.query.prompt import Prompt
from ctxsieve.finder.query.ranking import Match, Ranker
from ctxsieve.finder.query.results import FindResult, Pointer

_CONFIDENT = 0.6  # a named match with this score is taken to be what the user means
_MAX_SURROUNDING = 4
_RIVAL_SHARE = 0.75  # a file with more than this share of the best score is a rival to it
# A file with less than this share of the best score is dropped.
_MIN_SHARE = {results.SYMBOL: 0.33, results.CONCEPT: 0.5, results.CONTEXT: 0.3, results.HISTORY: 0.5}


def find(
    location: IndexLocation,
    index: CodeIndex,
    text: str,
    limit: int,
    changed_files: Callable[[], list[str]],
    always: bool = False,
) -> FindResult:
    """`changed_files` lists what the conversation has changed. With `always`, a weak match is better than none."""
    index.begin_snapshot()
    prompt = Prompt(text)
    ranker = Ranker(index, prompt.query_terms, intent.priors(prompt))
    named = named_matches(index, prompt)
    confident = [match for match in named if match.confidence >= _CONFIDENT]
    if calls := callers.answer(location, index, prompt, named, limit, always):
        return calls
    if pointers := by_imports(index, prompt, named):
        return _result(location, index, results.CONTEXT, pointers, limit)
    if not confident and intent.asks_about_recent_work(prompt):
        from ctxsieve.finder.query import recent

        pointers = recent.worked_on(index, ranker, changed_files())
        if intent.asks_about_decisions(prompt):
            pointers += recent.in_ledger(index, ranker, location.root, location.ledger)
        if pointers:
            return _result(location, index, results.HISTORY, pointers, limit)
    has_subject = any(not term.is_routine for term in prompt.query_terms)
    matches = ranker.ranked() if has_subject or confident or always else []
    if always or _is_about_code(prompt, ranker, matches, confident):
        pointers = _blend(index, matches, named)
        if len(confident) == 1 and not intent.asks_about_the_thing_itself(prompt):
            pointers += _surroundings(index, confident[0], pointers)
    result = _result(location, index, results.SYMBOL if confident else results.CONCEPT, pointers, limit)
    result.is_guess = not confident and intent.search_likelihood(prompt) <= 0 and _has_rivals(pointers)
    return result


def _is_about_code(prompt: Prompt, ranker: Ranker, matches: list[Match], confident: list[NamedMatch]) -> bool:
    """Is there enough evidence to answer? Its unit is one significant word of the prompt in a file's best chunk."""
    likelihood = intent.search_likelihood(prompt)
    if any(match.mention.is_code or likelihood >= 0 for match in confident):
        return True
    relevant = [match for match in matches[:5] if any(not term.is_routine for term in match.terms)]
    if not relevant:
        return False
    evidence = max(_evidence(ranker, match) for match in relevant)
    if likelihood > 0 or any(mention.is_code for mention in prompt.mentions):
        evidence += 0.8
    # Words that the project lacks count against it, and so does the wording of a chore or of a reply.
    evidence -= 0.25 * sum(term.is_subject and term not in ranker.weights for term in prompt.query_terms)
    if likelihood < 0:
        evidence -= 1.8
    if intent.is_a_reply(prompt):
        evidence -= 1.2
    return evidence >= 1.4


def _evidence(ranker: Ranker, match: Match) -> float:
    """A common word counts for little, as does a file or symbol that is named after the subject."""
    words = sum(1 if term.is_subject and not ranker.is_common(term) else 0.4 for term in match.terms)
    return words + 0.4 if match.is_named else words


def _surroundings(index: CodeIndex, named: NamedMatch, pointers: list[Pointer]) -> list[Pointer]:
    """A few neighbours, for a question that names something but gives no direction."""
    top = max(pointer.score for pointer in pointers)
    scores = {pointer.file.id: pointer.score for pointer in pointers}
    direction = USERS if named.symbol else BOTH
    near = [pointer for pointer in neighbours(index, named, direction) if pointer.score > _CONFIDENT]
    for pointer in near:
        pointer.score = top * (0.4 * pointer.score + 0.05) + 0.1 * scores.get(pointer.file.id, 0)
    return sorted(near, key=lambda pointer: (-pointer.score, pointer.file.path))[:_MAX_SURROUNDING]


def _blend(index: CodeIndex, matches: list[Match], named: list[NamedMatch]) -> list[Pointer]:
    """Words, names and imports each add to a file's score, so that no one of them has to be right.

    The best match by words scores 1, and a file that is certainly named gains 1.6.
    """
    top = matches[0].score if matches else 1.0
    found = {m.file.id: Pointer(m.file, m.score / top, "its words match", m.start, m.end, m.symbol) for m in matches}
    by_file: dict[int, list[Pointer]] = {}
    for pointer in (pointer for match in named for pointer in match.pointers if pointer.score):
        by_file.setdefault(pointer.file.id, []).append(pointer)
    for file_id, pointers in by_file.items():
        best = max(pointers, key=lambda pointer: (pointer.score >= _CONFIDENT and bool(pointer.start), pointer.score))
        by_words = found[file_id].score if file_id in found else 0.0
        by_name = best.score + 0.3 * (sum(pointer.score for pointer in pointers) - best.score)
        if best.score >= 0.3 or file_id not in found:
            found[file_id] = best
        found[file_id].score = by_words + 1.6 * by_name
    # Source files that import something named gain a little, and so does what the leading files import.
    for match in [match for match in named if match.pointers[0].score >= _CONFIDENT][:3]:
        for file_id in found.keys() & index.importers(match.pointers[0].file.id):
            if found[file_id].file.role == file_roles.SOURCE:
                found[file_id].score += 0.3
    for leader in sorted(found.values(), key=lambda pointer: (-pointer.score, pointer.file.path))[:3]:
        for file_id in found.keys() & index.imported(leader.file.id):
            found[file_id].score *= 1.08
    return list(found.values())


def _has_rivals(pointers: list[Pointer]) -> bool:
    top = max((pointer.score for pointer in pointers), default=0.0)
    return sum(pointer.score > top * _RIVAL_SHARE for pointer in pointers) > 1


def _result(location: IndexLocation, index: CodeIndex, trigger: str, pointers: list[Pointer], limit: int) -> FindResult:
    """The best `limit` files that still exist and may be read. A file that has changed gets no line numbers."""
    best: dict[str, Pointer] = {}
    for pointer in sorted(pointers, key=lambda pointer: (-round(pointer.score, 6), pointer.file.path)):
        best.setdefault(pointer.file.path, pointer)
    top = max((pointer.score for pointer in pointers), default=0.0)
    ranked = [pointer for pointer in best.values() if pointer.score >= top * _MIN_SHARE[trigger]]
    is_stale = location.rules_stamp() != index.facts.get("rules")
    is_denied = location.deny_check() if is_stale and ranked else None
    kept: list[Pointer] = []
    for pointer in ranked[: 3 * limit]:
        path = os.path.join(location.root, pointer.file.path)
        if len(kept) < limit and not (is_denied and is_denied(path)):
            if (stamp := stamp_at(path)) != pointer.file.stamp:
                pointer.start = pointer.end = 0
                is_stale = True
            if stamp:
                kept.append(pointer)
    more = max(0, len(ranked) - limit) if trigger == results.CONTEXT else 0
    return FindResult(trigger, kept, more, is_stale)
