"""The user's messages, and excerpts of them that keep their most telling sentences."""

from ctxsieve.core.formatting import byte_size, fit
from ctxsieve.memory import log, phrases, sentences
from ctxsieve.memory.log import AgentLog, LogEntry

_KINDS = (log.PROMPT, log.REJECTION, log.ANSWER)
_FIRST, _MIDDLE, _LATEST = 20, 60, 60  # how many messages are read from each part of a conversation
_LABELLED = 10
_HAS_LABEL = " OR ".join(f"text LIKE '{label}'" for label in ("%rules:%", "%규칙:%", "goal:%", "/goal %", "목표:%"))
_MAX_SHARERS = 4  # a word in more messages than this does not tie two of them together
_MIN_PIECE_BYTES = 60
_MAX_BARE_ANSWERS = 5


class Message:
    def __init__(self, entry: LogEntry) -> None:
        self.entry = entry
        self.text = entry.text.strip()
        self.sentences = sentences.typed_sentences(self.text)
        self.is_goal = bool(phrases.GOAL.match(self.text))
        self.rules = sentences.listed_rules(self.text)
        self.lasting = [each for each in self.sentences if each not in self.rules and sentences.may_last(each)]
        self.deciding = [each for each in self.sentences if each not in self.lasting and sentences.may_decide(each)]
        self.answered: LogEntry | None = None  # for a bare "yes", what the agent had said
        # Later messages that may take this one back, and those of its own sentences that may take an earlier one back.
        self.follow_ups: list[Message] = []
        self.reversing: list[str] = []

    @property
    def may_hold_rule(self) -> bool:
        return bool(self.rules or self.lasting)

    def key_parts(self) -> list[str]:
        """What must be shown of it if anything is. A rule may be taken back in the same message."""
        after_rule = self.text.partition(self.lasting[0])[2] if self.lasting else ""
        turns = [each for each in self.sentences if each in after_rule and phrases.TAKES_BACK.search(each)]
        return [*dict.fromkeys(filter(None, [self.rules, *self.reversing, *turns, *self.lasting]))]

    def excerpt(self, size: int) -> str:
        """Its key parts, then what fits in `size` bytes of its start and its end, where the request often is."""
        spans = [(start := self.text.find(part), start + len(part)) for part in self.key_parts()]
        room = size - sum(byte_size(self.text[start:end]) for start, end in spans)
        if byte_size(self.text) <= size + _MIN_PIECE_BYTES:
            return self.text
        if room >= _MIN_PIECE_BYTES or not spans:
            spans.append((0, len(_whole_words(fit(self.text, room * 2 // 3)))))
            spans.append((len(self.text) - len(self._ending(room // 3)), len(self.text)))
        return _joined(self.text, spans)

    def _ending(self, size: int) -> str:
        """Of several lines only whole ones, since a line's start may say that it is pasted."""
        ending = fit(self.text[::-1], size)
        return (ending.rpartition("\n")[0] if "\n" in self.text else _whole_words(ending))[::-1]


def _whole_words(text: str) -> str:
    return text.rsplit(maxsplit=1)[0] if " " in text[len(text) // 2 :] else text


def _joined(text: str, spans: list[tuple[int, int]]) -> str:
    """These parts of a text in their order, with an ellipsis for each gap."""
    shown = ""
    position = 0
    for start, end in sorted(spans):
        if end > position:
            gap = text[position:start]
            shown += (" … " if gap.strip() else gap) + text[max(start, position) : end]
            position = end
    return (shown + (" …" if text[position:].strip() else "")).strip()


def load(events: AgentLog) -> list[Message]:
    """Oldest first, without small talk. Of a message that was sent twice, the later one is kept."""
    has_cue = " OR ".join(["text LIKE ?"] * len(phrases.WORTH_READING))
    entries = events.first(_KINDS, _FIRST) + (latest := events.latest(_KINDS, _LATEST))
    if len(latest) == _LATEST:
        cues = [f"%{cue}%" for cue in phrases.WORTH_READING]
        entries += events.latest(_KINDS, _MIDDLE, f"id < ? AND ({has_cue})", latest[-1].id, *cues)
        entries += events.latest(_KINDS, _LABELLED, _HAS_LABEL)
    by_text = {(each.subject, each.text): each for each in sorted(entries, key=lambda each: (each.created, each.id))}
    found: list[Message] = []
    for entry in sorted(by_text.values(), key=lambda each: (each.created, each.id), reverse=True):
        if entry.kind != log.PROMPT or not sentences.is_small_talk(entry.text):
            found.append(Message(entry))
        elif sentences.is_bare_answer(entry.text) and sum(bool(each.answered) for each in found) < _MAX_BARE_ANSWERS:
            found += _with_what_it_answered(events, entry)
    found = [message for message in reversed(found) if message.text]
    _link_follow_ups(found)
    return found


def _with_what_it_answered(events: AgentLog, entry: LogEntry) -> list[Message]:
    """Nothing, if the agent's words just before it are not known."""
    before = events.latest([log.REPLY, log.PROMPT], 1, "id < ?", entry.id)
    if not before or before[0].kind != log.REPLY:
        return []
    message = Message(entry)
    message.answered = before[0]
    return [message]


def _link_follow_ups(messages: list[Message]) -> None:
    """A rule must never be shown without what the user said of its subject later."""
    topics = [{each: sentences.topic(each) for each in message.sentences} for message in messages]
    users: dict[str, list[int]] = {}
    for index, by_sentence in enumerate(topics):
        for word in set().union(*by_sentence.values()):
            users.setdefault(word, []).append(index)
    for index, message in enumerate(messages):
        if not message.may_hold_rule:
            continue
        subject = sentences.topic(" ".join([message.rules, *message.lasting]))
        rare = {word for word in subject if len(users.get(word, ())) <= _MAX_SHARERS}
        later = [
            (messages[other], sentence)
            for other in range(index + 1, len(messages))
            for sentence, words in topics[other].items()
            if words & rare or (len(words & subject) * 2 > len(subject) and sentence in messages[other].deciding)
        ]
        deciding = [(other, sentence) for other, sentence in later if sentence in other.deciding + other.lasting]
        following = [(other, each) for other in messages[index + 1 : index + 2] for each in other.sentences[:1]]
        for other, sentence in (
            later[-1:] + deciding[-2:] + [pair for pair in following if phrases.TAKES_BACK.search(pair[1])]
        ):
            message.follow_ups.append(other)
            other.reversing.append(sentence)
