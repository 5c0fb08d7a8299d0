"""Carrying out a sweep: store every text first, then give the adapter the stubs."""

import os

from ctxsieve.conversation import window
from ctxsieve.conversation.context import HookContext
from ctxsieve.conversation.window import ShownResult
from ctxsieve.core import files
from ctxsieve.core.database import Transaction
from ctxsieve.core.errors import CtxError
from ctxsieve.core.formatting import counted
from ctxsieve.history import records, stubs
from ctxsieve.history.request import Json, Step, SweepRequest
from ctxsieve.store import entries, savings
from ctxsieve.store.pinned_texts import PinnedTexts

_PATH_KEYS = ("file_path", "filePath", "notebook_path", "path")
_BYTES_PER_TOKEN = 3  # as in policy.js


def carry_out(context: HookContext, request: SweepRequest) -> dict[str, Json]:
    """The replacement for each call and each block of thinking, by id. Raises an error if any text cannot be kept."""
    event, store = context.event, context.store
    texts = PinnedTexts(store)
    try:
        replacements = _Sweep(context, request, texts).replacements()
        with Transaction(store.db) as db:
            texts.commit(db, event.session, event.transcript)
            if event.keeps_sweeps:
                records.note_sweep(db, event.session)
            else:
                records.save_replacements(db, event, replacements)
            _count(context, request)
    except BaseException:
        texts.discard()
        raise
    context.window.save(ShownResult(window.RESET))  # or repeats would point to text that is gone
    return replacements


def notice(request: SweepRequest) -> str:
    before, after = (f"{tokens / 1000:,.0f}k" for tokens in (request.tokens_before, request.tokens_after))
    calls = counted(len(request.steps), "old tool call")
    return f"ctx retired {calls}: the history went from about {before} tokens to {after}. All of it is stored."


def _count(context: HookContext, request: SweepRequest) -> None:
    before, after = request.tokens_before * _BYTES_PER_TOKEN, request.tokens_after * _BYTES_PER_TOKEN
    savings.record(context.store, context.event.session, savings.HISTORY, before - after, 0)
    if request.loses_cache:  # what is left has to be written to the cache again
        savings.record(context.store, context.event.session, savings.LOST_CACHE, 0, after)


class _Sweep:
    def __init__(self, context: HookContext, request: SweepRequest, texts: PinnedTexts) -> None:
        self._context = context
        self._request = request
        self._texts = texts
        self._stubs = stubs.Stubs(context.event.project, request.has_tool)
        self._files = records.files_of_calls(context.store, context.event.session)

    def replacements(self) -> dict[str, Json]:
        found: dict[str, Json] = {block: {"isRemoved": True} for block in self._request.thinking}
        lists: dict[str, list[tuple[Step, str, bool]]] = {}
        for step in self._request.steps:
            found[step.id] = {"bodies": self._body_stubs(step)}
            if step.listed_in:
                lists.setdefault(step.listed_in, []).append((step, self._store_call(step), self._has_changed(step)))
            elif step.stubs_result:
                handle = self._store(step, step.result)
                found[step.id]["result"] = self._stubs.of_result(step, handle, self._has_changed(step))
        for holder, calls in lists.items():
            found |= {step.id: {"isRemoved": True} for step, _, _ in calls if step.id != holder}
            found[holder]["result"] = self._stubs.of_list(calls)
        with_results = [replacement for replacement in found.values() if "result" in replacement]
        if with_results:
            with_results[-1]["result"] += f"\n{self._stubs.explanation()}"
        return found

    def _body_stubs(self, step: Step) -> dict[str, str]:
        has_changed = self._has_changed(step)
        return {
            key: self._stubs.of_body(text, self._store(step, text), has_changed) for key, text in step.bodies.items()
        }

    def _store_call(self, step: Step) -> str:
        """One handle for a call's input and result. What an earlier sweep has retired of them is put back in."""
        if stubs.label_is_whole(step) and (handle := stubs.handle_in(step.result)):
            return handle
        texts = {key: self._original(value) for key, value in step.input.items() if isinstance(value, str)}
        return self._store(step, stubs.whole_call(step, texts, self._original(step.result)))

    def _original(self, text: str) -> str:
        if not (handle := stubs.handle_in(text)):
            return text
        try:
            entry = entries.get(self._context.store, handle)
        except CtxError:
            return text  # The user has purged it.
        return b"".join(entry.raw()).decode(errors="replace")

    def _store(self, step: Step, text: str) -> str:
        path, stamp = self._files.get(step.id, (self._path_of(step), None))
        return self._texts.add(text, self._stubs.label(step), path, stamp)

    def _path_of(self, step: Step) -> str | None:
        """The file that the user's `Read` rules are checked against, for a call that no hook has seen."""
        path = next((step.input[key] for key in _PATH_KEYS if isinstance(step.input.get(key), str)), None)
        return path and os.path.join(self._context.event.cwd, os.path.expanduser(path))

    def _has_changed(self, step: Step) -> bool:
        if step.id not in self._files:
            return False
        path, stamp = self._files[step.id]
        return files.stamp(path) != stamp
