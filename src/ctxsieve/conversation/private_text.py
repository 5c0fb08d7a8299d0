"""What a user puts between `<private>` tags is taken out of an event before any job sees it."""

from ctxsieve.conversation.events import Event
from ctxsieve.core.lazy_regex import lazy

_PLACEHOLDER = "[private]"
_TAG = lazy(r"(?i)<(/?)private(?:\s[^<>]{0,100})?>")


def remove(event: Event) -> None:
    event.prompt = without_private(event.prompt)
    event.user_text = without_private(event.user_text)
    event.answer = without_private(event.answer)  # the agent may quote the user
    event.planning.answers = [(question, without_private(answer)) for question, answer in event.planning.answers]
    for each in (event, *event.rejected):
        each.result.rejection = each.result.rejection and without_private(each.result.rejection)


def without_private(text: str) -> str:
    """Tags may be nested, and one that is never closed hides all the rest."""
    if "<" not in text:
        return text
    parts = []
    depth = position = 0
    for tag in _TAG.finditer(text):
        if not tag[1]:
            if not depth:
                parts += [text[position : tag.start()], _PLACEHOLDER]
            depth += 1
        elif depth:
            depth -= 1
            position = tag.end()
    return "".join(parts) + ("" if depth else text[position:])
