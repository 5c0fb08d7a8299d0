"""Which of a search's pointers are worth the agent's attention, and the text that gives them."""

from ctxsieve.conversation import window
from ctxsieve.conversation.context import HookContext
from ctxsieve.conversation.window import ShownResult
from ctxsieve.core.formatting import byte_size
from ctxsieve.finder.query import results
from ctxsieve.finder.query.ranking import BY_WORDS
from ctxsieve.finder.query.results import FindResult, Pointer

_MAX_BYTES = 600
_HEADING = "[ctx] Likely code for this prompt:"
_WARNING = "It may be the faulty part, so do not imitate it."


def text(context: HookContext, root: str, found: FindResult, is_fix: bool) -> str:
    """'' if nothing is worth saying. The window records what is said."""
    rows = [_HEADING]
    closing = [_WARNING] if is_fix else []
    shown = ShownResult(window.POINTERS)
    for pointer in _trusted(found):
        path = f"{root}/{pointer.file.path}"
        file = context.window.file_key(path)
        is_new = not (_was_given(context, path, pointer, found) or _is_known(context, file, pointer))
        if is_new and byte_size("\n".join([*rows, str(pointer), *closing])) <= _MAX_BYTES:
            rows.append(str(pointer))
            shown.mark(window.POINTED, [pointer.start], file)
    if not shown.marks:
        return ""
    context.window.save(shown)
    said = "\n".join(rows + closing)
    with_more = f"{said}\nctx_find lists {found.more} more."
    return with_more if found.more and byte_size(with_more) <= _MAX_BYTES else said


def _trusted(found: FindResult) -> list[Pointer]:
    """A match by words has to be the best one, and more than a guess. Agents seldom open a runner-up."""
    if found.is_guess and found.trigger == results.CONTEXT:
        return []
    return [
        pointer
        for rank, pointer in enumerate(found.pointers)
        if pointer.why != BY_WORDS or not (rank or found.is_guess)
    ]


def _was_given(context: HookContext, path: str, pointer: Pointer, found: FindResult) -> bool:
    """Did the prompt itself give this path? Where in it something is used is news all the same."""
    if pointer.why == "named" or pointer.why.startswith("line "):
        return True
    return found.trigger != results.CONTEXT and context.window.prompt_names(path)


def _is_known(context: HookContext, file: int, pointer: Pointer) -> bool:
    if any(mark.numbers[0] == pointer.start for mark in context.window.visible(window.POINTED, file)):
        return True
    if isinstance(pointer, results.SitesPointer):  # a list of calls includes those in files that have been read
        return False
    return any(context.window.visible(kind, file) for kind in (window.VERSION, window.SHOWN))
