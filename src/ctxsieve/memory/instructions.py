"""The user's instructions that still stand, and what the user says is blocked, in the user's own sentences."""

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
    def __init__(self, entry: LogEntry, text: str, kind: int) -> None:
        self.entry = entry
        self.text = text
        self.kind = kind
        self.rejects = topic(" ".join(a or b for a, b in phrases.REJECTED.findall(text)))
        self.topic = topic(text) - self.rejects
        self.is_for_one_turn = kind == PROHIBITION and bool(phrases.JUST_LOOK.search(text))
        self.is_not_yet = kind == PROHIBITION and bool(phrases.NOT_YET.search(text))
        self.purpose = topic(" ".join(a or b for a, b in phrases.PURPOSE.findall(text)))


def topic(text: str) -> set[str]:
    words = set(_TOPIC_WORD.findall(text.lower())) - phrases.STOP_WORDS
    stems = {word.rstrip("./-") if word.isascii() else phrases.KO_ENDING.sub("", word) for word in words}
    return stems - phrases.STOP_WORDS - {""}


def sentences(prompt: str) -> list[str]:
    """The sentences that the user typed, without pasted text."""
    text = _FENCED.sub("\n", prompt.replace("’", "'"))
    if len(text) > _TYPED_BY_HAND:
        lines = text.split("\n")
        paragraphs = text.strip().split("\n\n")
        listed = [line for line in lines if _BULLET.match(line) and phrases.FORBIDS.match(_BULLET.sub("", line, 1))]
        text = "\n".join([paragraphs[0][:600], *listed, paragraphs[-1][-600:]])
    lines = text.split("\n")
    if len(pasted := [index for index, line in enumerate(lines) if _NOT_SPEECH.match(line)]) > 2:
        # Pasted output has plain lines too, and runs on until a blank line or the prompt's last.
        end = next((index for index in range(pasted[-1], len(lines)) if not lines[index].strip()), len(lines) - 1)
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
    found = set()
    inside = False
    for line in prompt.replace("’", "'").split("\n"):
        if bullet := _BULLET.match(line):
            found |= {sentence.strip() for sentence in _split(line[bullet.end() :]) if inside}
        elif line.strip():
            inside = bool(phrases.OPENS_RULES.search(line[-80:]))
    return found


def _kind(sentence: str, is_listed: bool) -> int | None:
    bare = phrases.QUESTION_TAG.sub("", _QUOTATION.sub("it", sentence))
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


def standing(entries: list[LogEntry]) -> list[Instruction]:
    """Oldest first. Where it is not plain that a later one overrules an earlier one, both stay."""
    kept: list[Instruction] = []
    last_said: LogEntry | None = None
    for entry in entries:
        if entry.kind == log.ANSWER:
            kept = [old for old in kept if (old.entry.kind, old.entry.subject) != (log.ANSWER, entry.subject)]
            kept.append(Instruction(entry, entry.text, CHOICE))
        elif entry.kind == log.CHANGED:
            kept = [old for old in kept if not old.is_for_one_turn or old.entry is last_said]
        elif entry.kind in (log.PROMPT, log.REJECTION) and entry.text:
            changes_mind = False
            listed = _listed_rules(entry.text)
            for sentence in sentences(entry.text):
                kept = [old for old in kept if old.entry is entry or not _ends_wait(old, sentence)]
                changes_mind |= bool(phrases.CHANGES_MIND.search(sentence))
                if phrases.TAKES_BACK.match(sentence) and kept and kept[-1].entry in (entry, last_said):
                    del kept[-1]
                if (kind := _kind(sentence, sentence in listed)) is not None:
                    kept = _with_instruction(kept, Instruction(entry, sentence, kind), changes_mind)
            last_said = entry
        if len(kept) > _MAX_STANDING:
            kept.remove(max(kept, key=lambda instruction: instruction.kind))
    return kept


def _ends_wait(old: Instruction, sentence: str) -> bool:
    """Does `sentence` ask for what `old` said not to do yet?"""
    if not old.is_not_yet or is_question(phrases.QUESTION_TAG.sub("", sentence)) or phrases.FORBIDS.search(sentence):
        return False
    verb = next((found[1] or found[2] for found in phrases.BANNED_VERB.finditer(old.text.lower())), "")
    ordered = {word.lower() for found in phrases.ORDERED_VERB.findall(sentence) for word in found if word}
    return verb in ordered and old.topic - phrases.CHORES - {verb, "yet", "아직"} <= topic(sentence)


def is_question(text: str) -> bool:
    """A polite request does not count as a question."""
    return bool(phrases.IS_QUESTION.search(text) and not phrases.ASKS_POLITELY.match(text))


def _with_instruction(kept: list[Instruction], new: Instruction, changes_mind: bool) -> list[Instruction]:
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
    touched |= {word for group in phrases.ALTERNATIVES if group & touched for word in group}
    return len(clauses) > 1 and old.kind <= REQUIREMENT and any(words and not words & touched for words in clauses)


def _overrules(new: Instruction, old: Instruction, changes_mind: bool) -> bool:
    if new.text.lower() == old.text.lower():
        return True
    has_ban = PROHIBITION in (new.kind, old.kind)
    if has_ban and (new.kind == old.kind or not _could_clash(new, old)):
        return False
    if new.kind == PERMISSION:
        return _permission_lifts(new, old)
    return _clashes_with_ban(new, old, changes_mind) if has_ban else _replaces(new, old, changes_mind)


def _permission_lifts(new: Instruction, old: Instruction) -> bool:
    shared = new.topic & old.topic
    # "main" and "a feature branch" are two subjects, unless both sentences name the same file or the like.
    differ = _each_has_own_words(new.topic, old.topic) and all(word.isalnum() for word in shared)
    return old.kind != CHOICE and bool(shared) and not differ


def _clashes_with_ban(new: Instruction, old: Instruction, changes_mind: bool) -> bool:
    ban, other = (new, old) if new.kind == PROHIBITION else (old, new)
    if changes_mind and other.kind == CHOICE:
        return bool(ban.topic & other.topic)
    is_opposed = other is old or changes_mind or other.kind == CHOICE
    return is_opposed and bool(ban.topic) and ban.topic <= other.topic


def _replaces(new: Instruction, old: Instruction, changes_mind: bool) -> bool:
    """Does a requirement or a choice take the place of an earlier one?"""
    shared = new.topic & old.topic
    both_have_purposes = bool(new.purpose and old.purpose)
    if new.rejects & (old.topic - old.purpose):
        return changes_mind or not both_have_purposes or new.purpose == old.purpose
    if both_have_purposes and not new.purpose & old.purpose:
        return False
    # A change of mind that rejects nothing by name is about the same thing, however it is worded.
    if (not changes_mind or new.rejects) and _have_different_subjects(new, old):
        return _differ_in_number(new, old)
    if _name_alternatives(new, old):
        return changes_mind or bool(new.purpose) == bool(old.purpose)
    if _differ_in_number(new, old):
        return True
    return old.kind == CHOICE and (both_have_purposes or (changes_mind and len(shared) * 2 >= len(new.topic)))


def _have_different_subjects(new: Instruction, old: Instruction) -> bool:
    alternatives = {word for group in phrases.ALTERNATIVES for word in group} & (new.topic | old.topic)
    if new.purpose and new.purpose == old.purpose and not alternatives:
        return False
    return _each_has_own_words(new.topic - alternatives, old.topic - alternatives)


def _name_alternatives(new: Instruction, old: Instruction) -> bool:
    shared = new.topic & old.topic
    return any(group & new.topic and group & old.topic and not group & shared for group in phrases.ALTERNATIVES)


def _each_has_own_words(first: set[str], second: set[str]) -> bool:
    return bool(first - second and second - first)


def _could_clash(new: Instruction, old: Instruction) -> bool:
    """To read a file, or to use it as a model, is no breach of a ban on changing it."""
    ban, other = (new, old) if new.kind == PROHIBITION else (old, new)
    if other.kind == PERMISSION:
        return bool(phrases.ONLY_LOOKS.search(ban.text) or not phrases.ONLY_LOOKS.search(other.text))
    return other.kind != CHOICE or bool(phrases.ABOUT_USING.search(ban.text))


def _differ_in_number(new: Instruction, old: Instruction) -> bool:
    new_numbers = {word for word in new.topic if word[0].isdigit()}
    old_numbers = {word for word in old.topic if word[0].isdigit()}
    if not (new_numbers and old_numbers) or new_numbers == old_numbers:
        return False
    new_words, old_words = new.topic - new_numbers, old.topic - old_numbers
    return bool(new_words & old_words) and not _each_has_own_words(new_words, old_words)


def blockers(entries: list[LogEntry]) -> list[str]:
    found: list[str] = []
    for entry in entries:
        for sentence in sentences(entry.text) if entry.kind == log.PROMPT else ():
            if found and phrases.UNBLOCKED.search(sentence) and not sentence.endswith("?"):
                rest = [old for old in found if not topic(old) & topic(sentence)]
                if rest != found or "block" in sentence.lower():
                    found = rest if rest != found else found[:-1]
                    continue
            if phrases.BLOCKED.search(sentence):
                found.append(sentence)
    return found
