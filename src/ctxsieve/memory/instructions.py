"""The user's instructions that still stand, and what the user says is blocked, in the user's own sentences."""

from __future__ import annotations

from itertools import pairwise

from ctxsieve.core.lazy_regex import lazy
from ctxsieve.core.redaction import MASK
from ctxsieve.memory import log, phrases
from ctxsieve.memory.log import LogEntry

# In falling order of how long one is likely to hold.
PROHIBITION, REQUIREMENT, CHOICE, PERMISSION = range(4)

_MAX_SENTENCE = 400
_TYPED_BY_HAND = 2500  # the middle of a longer prompt is taken to be pasted
_MAX_STANDING = 200
_FENCED = lazy(r"(?s)```.*?(?:```|$)")
_NOT_SPEECH = lazy(
    r'\s*(?:[>|$#+@{}<]|//|/\*|\[…\]|at \S+[(:]|File "|[\w./-]+:\d+|[\d\[][\d:T. /-]{8}|E {3})'
    r"|\s*\w*(?:Error|ERROR|[Ww]arning|WARN|error|Exception)\S*:| {4,}[^-*\d ]|\t"
)
_BULLET = lazy(r"\s*(?:[-*•]|\d{1,2}[.)])\s+")
_SENTENCE_END = lazy(r"(?<=[.!?。])(?<!\be\.g\.)(?<!\bi\.e\.)(?<!\betc\.)(?<!\bvs\.)\s+")
_QUOTATION = lazy(r'"[^" ]*+ [^"]*+"|“[^“”]*+”|`[^` ]*+ [^`]*+`')
_TOPIC_WORD = lazy(r"[A-Za-z0-9_][A-Za-z0-9_.+#/-]*|[가-힣]+")


class Instruction:
    def __init__(self, note: LogEntry, text: str, kind: int) -> None:
        self.note, self.text, self.kind = note, text, kind
        self.rejects = topic(" ".join(a or b for a, b in phrases.REJECTED.findall(text)))
        self.topic = topic(text) - self.rejects
        self.is_for_one_turn = kind == PROHIBITION and bool(phrases.JUST_LOOK.search(text))
        self.waits = kind == PROHIBITION and bool(phrases.NOT_YET.search(text))
        self.purpose = topic(" ".join(a or b for a, b in phrases.PURPOSE.findall(text)))


def topic(text: str) -> set[str]:
    words = set(_TOPIC_WORD.findall(text.lower())) - phrases.EMPTY
    stems = {word.rstrip("./-") if word.isascii() else phrases.KO_ENDING.sub("", word) for word in words}
    return stems - phrases.EMPTY - {""}


def sentences(prompt: str) -> list[str]:
    """What the user said, as opposed to pasted."""
    text = _FENCED.sub("\n", prompt.replace("’", "'"))
    if len(text) > _TYPED_BY_HAND:
        lines = text.split("\n")
        paragraphs = text.strip().split("\n\n")
        listed = [line for line in lines if _BULLET.match(line) and phrases.FORBIDS.match(_BULLET.sub("", line, 1))]
        text = "\n".join([paragraphs[0][:600], *listed, paragraphs[-1][-600:]])
    lines = text.split("\n")
    if len(pasted := [at for at, line in enumerate(lines) if _NOT_SPEECH.match(line)]) > 2:
        # Pasted output has plain lines too, and runs on until a blank line or the prompt's last.
        end = next((at for at in range(pasted[-1], len(lines)) if not lines[at].strip()), len(lines) - 1)
        text = "\n".join(lines[: pasted[0]] + lines[end:]) if pasted[-1] - pasted[0] < 2 * len(pasted) else text
    spoken = [line[bullet.end() :] if (bullet := _BULLET.match(line)) else line for line in text.split("\n")]
    return [
        sentence.strip()
        for line in spoken
        if not _NOT_SPEECH.match(line)
        for sentence in _split(line)
        if 3 < len(sentence) <= _MAX_SENTENCE
    ]


def _split(line: str) -> list[str]:
    """The sentences of a line. A quotation stays in one piece."""
    masked = _QUOTATION.sub(lambda quotation: "x" * len(quotation[0]), line)
    starts = [0, *(gap.end() for gap in _SENTENCE_END.finditer(masked)), len(line)]
    return [line[start:end] for start, end in pairwise(starts)]


def _listed_rules(prompt: str) -> set[str]:
    """The sentences of a list that is headed as one of rules."""
    found, inside = set(), False
    for line in prompt.replace("’", "'").split("\n"):
        if bullet := _BULLET.match(line):
            found |= {sentence.strip() for sentence in _split(line[bullet.end() :]) if inside}
        elif line.strip():
            inside = bool(phrases.OPENS_RULES.search(line[-80:]))
    return found


def _kind(sentence: str, is_listed: bool) -> int | None:
    bare = phrases.TAG.sub("", _QUOTATION.sub("it", sentence))
    if is_question(bare):
        return None
    if phrases.FORBIDS.search(bare):
        return PROHIBITION
    if MASK in bare:  # it hands over a secret
        return None
    for kind, pattern in ((REQUIREMENT, phrases.REQUIRES), (CHOICE, phrases.CHOOSES), (PERMISSION, phrases.PERMITS)):
        if pattern.search(bare):
            return kind
    return REQUIREMENT if is_listed else None


def standing(notes: list[LogEntry]) -> list[Instruction]:
    """Oldest first. Where it is not plain that a later one overrules an earlier one, both stay."""
    kept: list[Instruction] = []
    last_said: LogEntry | None = None
    for note in notes:
        if note.kind == log.ANSWER:
            kept = [old for old in kept if (old.note.kind, old.note.subject) != (log.ANSWER, note.subject)]
            kept.append(Instruction(note, note.text, CHOICE))
        elif note.kind == log.CHANGED:
            kept = [old for old in kept if not old.is_for_one_turn or old.note is last_said]
        elif note.kind in (log.PROMPT, log.REJECTION) and note.text:
            changes_mind = False
            listed = _listed_rules(note.text)
            for sentence in sentences(note.text):
                kept = [old for old in kept if old.note is note or not _is_due(old, sentence)]
                changes_mind |= bool(phrases.CHANGES_MIND.search(sentence))
                if phrases.TAKES_BACK.match(sentence) and kept and kept[-1].note in (note, last_said):
                    del kept[-1]
                if (kind := _kind(sentence, sentence in listed)) is not None:
                    kept = _after(kept, Instruction(note, sentence, kind), changes_mind)
            last_said = note
        if len(kept) > _MAX_STANDING:
            kept.remove(max(kept, key=lambda each: each.kind))
    return kept


def _is_due(old: Instruction, sentence: str) -> bool:
    """Does `sentence` ask for what `old` said not to do yet?"""
    if not old.waits or is_question(phrases.TAG.sub("", sentence)) or phrases.FORBIDS.search(sentence):
        return False
    deed = next((found[1] or found[2] for found in phrases.BANNED_DEED.finditer(old.text.lower())), "")
    ordered = {word.lower() for found in phrases.ORDERED_DEED.findall(sentence) for word in found if word}
    return deed in ordered and old.topic - phrases.CHORES - {deed, "yet", "아직"} <= topic(sentence)


def is_question(text: str) -> bool:
    """As opposed to a polite request."""
    return bool(phrases.IS_QUESTION.search(text) and not phrases.ASKS_POLITELY.match(text))


def _after(kept: list[Instruction], new: Instruction, changes_mind: bool) -> list[Instruction]:
    if not new.topic and new.kind != PROHIBITION:  # such as "let's go with that"
        return kept
    overruled = [old for old in kept if _overrules(new, old, changes_mind)]
    if new.kind == PERMISSION and (not overruled or phrases.ONLY_IN_PART.search(new.text)):
        return [*kept, new] if any(_is_exception(new, old) for old in kept) else kept
    # One sentence may hold two orders, of which only one has been overruled.
    return [old for old in kept if old not in overruled or _says_more(old, new)] + [new]


def _is_exception(new: Instruction, old: Instruction) -> bool:
    names = {part for word in new.topic for part in (word, *word.split("/"))}
    return old.kind == PROHIBITION and len(old.topic & names) * 3 >= len(old.topic) > 0


def _says_more(old: Instruction, new: Instruction) -> bool:
    clauses = [topic(clause) for clause in old.text.replace(";", " and ").replace(" or ", " and ").split(" and ")]
    touched = new.topic | new.rejects
    touched |= {word for row in phrases.RIVALS if row & touched for word in row}
    return len(clauses) > 1 and old.kind <= REQUIREMENT and any(words and not words & touched for words in clauses)


def _overrules(new: Instruction, old: Instruction, changes_mind: bool) -> bool:
    shared = new.topic & old.topic
    if new.text.lower() == old.text.lower():
        return True
    if PROHIBITION in (new.kind, old.kind) and new.kind != old.kind and not _could_clash(new, old):
        return False
    if new.kind == PERMISSION:
        # Each naming something that the other does not, as "main" and "a feature branch", is two subjects.
        differ = old.topic - new.topic and new.topic - old.topic and not any(map(_is_a_name, shared))
        return old.kind != CHOICE and bool(shared) and not differ
    if PROHIBITION in (new.kind, old.kind):
        ban, other = (new, old) if new.kind == PROHIBITION else (old, new)
        opposed = other.kind != PROHIBITION and (other is old or changes_mind or other.kind == CHOICE)
        return (
            opposed
            and bool(ban.topic)
            and (ban.topic <= other.topic or (changes_mind and other.kind == CHOICE and bool(shared)))
        )
    if new.rejects & (old.topic - old.purpose):
        return not (new.purpose and old.purpose and new.purpose != old.purpose and not changes_mind)
    if new.purpose and old.purpose and not new.purpose & old.purpose:
        return False
    if not changes_mind or new.rejects:  # else both are about the same thing, however they put it
        known = {word for row in phrases.RIVALS for word in row} & (new.topic | old.topic)
        rest = [each.topic - known for each in (new, old)]
        if rest[0] - rest[1] and rest[1] - rest[0] and not (new.purpose and new.purpose == old.purpose and not known):
            return _differ_in_number(new, old)
    rivals = any(row & new.topic and row & old.topic and not row & shared for row in phrases.RIVALS)
    if rivals:
        return changes_mind or bool(new.purpose) == bool(old.purpose)
    if _differ_in_number(new, old):
        return True
    same_purpose = bool(new.purpose & old.purpose)
    return old.kind == CHOICE and (same_purpose or (changes_mind and len(shared) * 2 >= len(new.topic)))


def _could_clash(new: Instruction, old: Instruction) -> bool:
    """To read a file, or to use it as a model, is no breach of a ban on changing it."""
    ban, other = (new, old) if new.kind == PROHIBITION else (old, new)
    if other.kind == PERMISSION:
        return bool(phrases.ONLY_LOOKS.search(ban.text) or not phrases.ONLY_LOOKS.search(other.text))
    return other.kind != CHOICE or bool(phrases.ABOUT_USING.search(ban.text))


def _differ_in_number(new: Instruction, old: Instruction) -> bool:
    ours, theirs = ({word for word in each.topic if word[0].isdigit()} for each in (new, old))
    subject, other = new.topic - ours, old.topic - theirs
    return bool(ours and theirs and ours != theirs and subject & other) and (subject <= other or other <= subject)


def _is_a_name(word: str) -> bool:
    return not word.isalnum()


def blockers(notes: list[LogEntry]) -> list[str]:
    found: list[str] = []
    for note in notes:
        for sentence in sentences(note.text) if note.kind == log.PROMPT else ():
            if found and phrases.UNBLOCKED.search(sentence) and not sentence.endswith("?"):
                rest = [old for old in found if not topic(old) & topic(sentence)]
                if rest != found or "block" in sentence.lower():
                    found = rest if rest != found else found[:-1]
                    continue
            if phrases.BLOCKED.search(sentence):
                found.append(sentence)
    return found
