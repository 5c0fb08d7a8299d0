"""The user's own words, in order, each ranked by how much the agent is likely to need it."""

from ctxsieve.core.formatting import fit
from ctxsieve.memory import log, sentences
from ctxsieve.memory.layout import ESSENTIAL, OPTIONAL, SEQUENCE, USEFUL, Item, Section, clip, one_line
from ctxsieve.memory.log import AgentLog, LogEntry
from ctxsieve.memory.messages import Message

TITLE = "The user said, oldest first (… marks a gap; older requests may be done or overruled)"
_RECENT = 4
_MAX_LATEST_BYTES = 1000  # whatever its key parts, the latest request must fit
_QUESTION_BYTES = 220


def section(messages: list[Message], events: AgentLog, has_summary: bool) -> Section:
    """With `has_summary`, the host's summary has the older messages, so other facts come before them."""
    ranks = _ranks(messages, events, OPTIONAL if has_summary else USEFUL)
    latest = latest_request(messages)
    items = {message: item_of(message, ranks[message], message is latest) for message in messages}
    for message, item in items.items():
        item.needs = [] if message is latest else [items[later] for later in message.follow_ups]
    return Section(TITLE, SEQUENCE, list(items.values()))


def latest_request(messages: list[Message]) -> Message | None:
    return next((each for each in reversed(messages) if not each.answered and each.entry.kind != log.ANSWER), None)


def _ranks(messages: list[Message], events: AgentLog, older: int) -> dict[Message, float]:
    ranks: dict[Message, float] = {}

    def promote(message: Message | None, rank: float) -> None:
        if message:
            ranks[message] = min(ranks[message], rank)

    for age, message in enumerate(reversed(messages)):
        decides = message.deciding or message.entry.kind != log.PROMPT
        ranks[message] = ESSENTIAL + 3 * age if age < _RECENT else older + (age if decides else 3 * age)
    promote(latest_request(messages), ESSENTIAL - 2)
    promote(_behind_latest_edit(messages, events), ESSENTIAL + 1)
    promote(next((each for each in reversed(messages) if _asks_for_work(each)), None), ESSENTIAL + 1)
    promote(next((each for each in reversed(messages) if each.is_goal), None), ESSENTIAL + 0.5)
    promote(messages[0] if messages else None, ESSENTIAL + 10)
    # Rules that were given at the outset, and the latest, are the likeliest to hold still.
    with_rules = [message for message in messages if message.may_hold_rule]
    for index, message in enumerate(with_rules):
        distance = min(len(with_rules) - 1 - index, index + 0.5)
        promote(message, ESSENTIAL + (0.5 + distance / 10 if message.rules else 2 + 2.5 * distance))
    for message in messages:
        for later in message.follow_ups:
            promote(later, max(ranks[message], ESSENTIAL - 1) - 0.001)
    return ranks


def _behind_latest_edit(messages: list[Message], events: AgentLog) -> Message | None:
    edits = events.latest([log.CHANGED], 1)
    return next((each for each in reversed(messages) if edits and each.entry.id < edits[0].id), None)


def _asks_for_work(message: Message) -> bool:
    return len(message.text.encode()) > 25 and not sentences.is_question(message.text)


def item_of(message: Message, rank: float, is_latest: bool = False) -> Item:
    if is_latest:
        sizes = [(rank, 400), (ESSENTIAL + 14, 650), (USEFUL + 10, 900)]
    else:
        sizes = [(rank, 170), (max(rank, ESSENTIAL) + 30, 300), (OPTIONAL + rank, 600)]
    forms = [(each, _quoted(message, clip(message.excerpt(size), _MAX_LATEST_BYTES))) for each, size in sizes]
    return Item(_quoted(message, message.text), forms)


def _quoted(message: Message, text: str) -> str:
    entry = message.entry
    quote = f'"{one_line(text)}"'
    if message.answered and sentences.is_choice(message.text):  # the end of the reply may be about another option
        return f"{quote}, choosing among the options in {log.PREFIX}{message.answered.id}"
    if message.answered:
        return f'{quote}, when the agent had said: "{_question_in(message.answered)}"'
    if entry.kind == log.ANSWER:
        return f'{quote}, when asked: "{clip(one_line(entry.subject), 120)}"'
    if entry.kind == log.REJECTION:
        return f"{quote}, on stopping one call of `{clip(one_line(entry.subject), 50)}`"
    if entry.handle:
        return f"{quote} {entry.handle}"
    return quote if text == message.text else f"{quote} {log.PREFIX}{entry.id}"


def _question_in(reply: LogEntry) -> str:
    """The end of what the agent said, up to its last question mark if that is near."""
    text = one_line(reply.text)
    end = text.rfind("?", len(text) - 300 if len(text) > 300 else 0) + 1 or len(text)
    shown = fit(text[:end][::-1], _QUESTION_BYTES)[::-1]
    if shown == text:
        return text
    return f"…{shown}{'…' if end < len(text) else ''} (whole in {log.PREFIX}{reply.id})"
