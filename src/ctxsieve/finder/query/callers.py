"""Recognising "who calls X?". `callee` looks X up, and `call_sites` finds the answer."""

from ctxsieve.finder.index.database import CodeIndex
from ctxsieve.finder.index.state import IndexLocation
from ctxsieve.finder.query.callee import look_up
from ctxsieve.finder.query.direction import CALLS, sites_asked_for
from ctxsieve.finder.query.named_matches import NamedMatch
from ctxsieve.finder.query.prompt import Mention, Prompt
from ctxsieve.finder.query.results import FindResult

_MAX_CHARACTERS = 300  # a longer prompt is about more than callers, unless it ends with the question
_FUNCTIONS = ("function", "method")


def answer(
    location: IndexLocation, index: CodeIndex, prompt: Prompt, named: list[NamedMatch], limit: int, always: bool
) -> FindResult | None:
    """None leaves the prompt to the rest of the search. With `always`, many more files are checked."""
    files = {match.mention.text: match for match in named if not match.symbol}
    paths = {pointer.file.path for match in files.values() for pointer in match.pointers}
    for mention in _possible_subjects(prompt):
        if mention.text in files or not (wanted := sites_asked_for(prompt, mention)):
            continue
        callee = look_up(index, prompt, mention, paths)
        is_function = any(row["kind"] in _FUNCTIONS for row in callee.definitions)
        if is_function or (wanted == CALLS and (callee.definitions or mention.is_code)):
            from ctxsieve.finder.query.call_sites import call_sites

            return call_sites(location, index, callee, limit, always)
    return None


def _possible_subjects(prompt: Prompt) -> list[Mention]:
    if len(prompt.text) <= _MAX_CHARACTERS:
        return prompt.mentions
    text = prompt.text.rstrip()
    return [mention for mention in prompt.mentions if text.endswith("?") and len(text) - mention.end < 40]
