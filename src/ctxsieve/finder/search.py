"""Turning a prompt into pointers to code. The hook, `ctx find` and `ctx_find` all call `find`."""

import os
from collections.abc import Callable
from functools import cached_property

from ctxsieve.finder.index.database import CodeIndex, stamp_at
from ctxsieve.finder.index.state import IndexLocation
from ctxsieve.finder.query import bans, callers, evidence, intent, occasions, results
from ctxsieve.finder.query.blending import CONFIDENT, blend, surroundings
from ctxsieve.finder.query.named_matches import NamedMatch, named_matches
from ctxsieve.finder.query.neighbours import by_imports
from ctxsieve.finder.query.prompt import Prompt, is_report
from ctxsieve.finder.query.ranking import Ranker
from ctxsieve.finder.query.results import FindResult, Pointer

# A file with less than this share of the best score is dropped.
_MIN_SHARE = {results.SYMBOL: 0.33, results.CONCEPT: 0.4, results.CONTEXT: 0.3, results.HISTORY: 0.5}


def find(
    location: IndexLocation,
    index: CodeIndex,
    text: str,
    limit: int,
    changed_files: Callable[[], list[str]],
    always: bool = False,
) -> FindResult:
    """`changed_files` lists what the conversation has changed. With `always`, even weak matches fill the limit."""
    search = _Search(location, index, Prompt(text), limit, always)
    if is_report(search.prompt.text):
        return search.for_report()
    return search.for_question(changed_files) or search.by_names_and_words()


def find_if_asked(
    location: IndexLocation, index: CodeIndex, text: str, limit: int, changed_files: Callable[[], list[str]]
) -> FindResult:
    """Like `find`, but it answers only a question about callers, imports or recent work."""
    prompt = Prompt(text)
    if is_report(prompt.text):
        from ctxsieve.finder.query.report import Report

        prompt = Prompt(Report(prompt.text).question)
    search = _Search(location, index, prompt, limit, always=False)
    found = search.for_question(changed_files) if intent.is_question(prompt) or prompt.is_korean else None
    return found or FindResult(results.NONE, [], 0, is_stale=False)


class _Search:
    """One prompt, and the three ways to answer it."""

    def __init__(self, location: IndexLocation, index: CodeIndex, prompt: Prompt, limit: int, always: bool) -> None:
        index.begin_snapshot()
        self.prompt = prompt
        self._location = location
        self._index = index
        self._limit = limit
        self._always = always

    @cached_property
    def _named(self) -> list[NamedMatch]:
        return named_matches(self._index, self.prompt)

    @property
    def _confident(self) -> list[NamedMatch]:
        return [match for match in self._named if match.confidence >= CONFIDENT]

    def _ranker(self, prompt: Prompt) -> Ranker:
        return Ranker(self._index, prompt.query_terms, intent.priors(prompt))

    def for_question(self, changed_files: Callable[[], list[str]]) -> FindResult | None:
        """None unless the prompt asks about callers, imports or recent work."""
        location, index, prompt = self._location, self._index, self.prompt
        if calls := callers.answer(location, index, prompt, self._named, self._limit, self._always):
            return self._without_banned(calls)
        if pointers := by_imports(index, prompt, self._named):
            result = self._result(results.CONTEXT, pointers)
            result.is_guess = not (prompt.is_korean or intent.direct_questions(prompt))
            return result
        if not self._confident and intent.asks_about_recent_work(prompt):
            from ctxsieve.finder.query import recent

            ranker = self._ranker(prompt)
            pointers = recent.worked_on(index, ranker, changed_files())
            if intent.asks_about_decisions(prompt):
                pointers += recent.in_ledger(index, ranker, location.root, location.ledger)
        return self._result(results.HISTORY, pointers) if pointers else None

    def by_names_and_words(self) -> FindResult:
        prompt, confident = self.prompt, self._confident
        ranker = self._ranker(prompt)
        has_subject = any(not term.is_routine for term in prompt.query_terms)
        matches = ranker.ranked(self._limit) if has_subject or confident or self._always else []
        pointers = []
        if self._always or evidence.is_about_code(prompt, ranker, matches, confident):
            pointers = blend(self._index, matches, self._named)
            if len(confident) == 1 and not intent.asks_about_the_thing_itself(prompt):
                pointers += surroundings(self._index, confident[0], pointers)
        result = self._result(results.SYMBOL if confident else results.CONCEPT, pointers)
        if result.pointers and not occasions.asks_where(prompt.text):
            result.is_guess = not evidence.is_convincing(prompt, ranker, ranker.match(result.pointers[0].file))
        return result

    def for_report(self) -> FindResult:
        from ctxsieve.finder.query.report import Report
        from ctxsieve.finder.query.report_ranking import ReportRanker

        location, index = self._location, self._index
        report = Report(self.prompt.text)
        question, title = Prompt(report.question), Prompt(report.title)
        if calls := callers.answer(
            location, index, question, named_matches(index, question), self._limit, self._always
        ):
            return self._without_banned(calls)
        by_title = self._ranker(title)
        ranker = ReportRanker(index, report, by_title)
        pointers = ranker.pointers(self._limit, self.prompt.banned)
        leaders = [by_title.match(pointer.file) for pointer in pointers[:5]]
        if not (self._always or ranker.names_something or evidence.is_about_code(title, by_title, leaders, [])):
            pointers = []
        result = self._result(results.SYMBOL if ranker.names_something else results.CONCEPT, pointers)
        if result.pointers:
            is_convincing = evidence.is_convincing(title, by_title, by_title.match(result.pointers[0].file))
            result.is_guess = not (is_convincing or evidence.has_clear_lead(result.pointers))
        return result

    def _without_banned(self, result: FindResult) -> FindResult:
        result.pointers = [
            pointer for pointer in result.pointers if not bans.covers(self.prompt.banned, pointer.file.path)
        ]
        return result

    def _result(self, trigger: str, pointers: list[Pointer]) -> FindResult:
        """The best files that still exist and may be read. A file that has changed gets no line numbers."""
        location, limit = self._location, self._limit
        best: dict[str, Pointer] = {}
        for pointer in sorted(pointers, key=lambda pointer: (-round(pointer.score, 6), pointer.file.path)):
            if not bans.covers(self.prompt.banned, pointer.file.path):
                best.setdefault(pointer.file.path, pointer)
        top = max((pointer.score for pointer in best.values()), default=0.0)
        ranked = [pointer for pointer in best.values() if self._always or pointer.score >= top * _MIN_SHARE[trigger]]
        is_stale = location.rules_stamp() != self._index.facts.get("rules")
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
