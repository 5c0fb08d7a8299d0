"""The sentences that a user typed, told apart from what they pasted, and what each is about."""

from itertools import pairwise

from ctxsieve.core.lazy_regex import lazy
from ctxsieve.core.tokens import words
from ctxsieve.memory import phrases

_MAX_SENTENCE = 400
_MAX_TYPED = 2500  # the middle of a longer message is taken to be pasted
_FENCED = lazy(r"(?s)```.*?(?:```|$)")
_PASTED_LINE = lazy(
    r'\s*(?:[>|$#+@{}<]|//|/\*|\[…\]|at \S+[(:]|File "|[\w./-]+:\d+|[\d\[][\d:T. /-]{8}|E {3})'
    r"|\s*\w*(?:Error|ERROR|[Ww]arning|WARN|error|Exception)\S*:| {4,}[^-*\d ]|\t"
)
_BULLET = lazy(r"\s*(?:[-*•]|\d{1,2}[.)])\s")
_SENTENCE_END = lazy(r"(?<=[.!?。])(?<!\be\.g\.)(?<!\bi\.e\.)(?<!\betc\.)(?<!\bvs\.)(?<!\b\d\.)\s+")
_QUOTATION = lazy(r'"[^" ]*+ [^"]*+"|“[^“”]*+”|`[^` ]*+ [^`]*+`')


def typed_sentences(message: str) -> list[str]:
    """Each is a part of `message`, verbatim."""
    text = _FENCED.sub("\n", message)
    lines = text.split("\n")
    if len(text) > _MAX_TYPED:
        paragraphs = text.strip().split("\n\n")
        lines = [*paragraphs[0].split("\n")[:8], *paragraphs[-1].split("\n")[-8:]]
    pasted = [index for index, line in enumerate(lines) if _PASTED_LINE.match(line)]
    if len(pasted) > 2:  # Pasted output has plain lines too.
        lines = lines[: pasted[0]] + lines[pasted[-1] + 1 :]
    found = (sentence.strip() for line in lines if not _PASTED_LINE.match(line) for sentence in _split(line))
    return [sentence for sentence in dict.fromkeys(found) if 3 < len(sentence) <= _MAX_SENTENCE]


def _split(line: str) -> list[str]:
    """The sentences of a line. A quotation stays in one piece."""
    masked = _QUOTATION.sub(lambda quotation: "x" * len(quotation[0]), line)
    starts = [0, *(gap.end() for gap in _SENTENCE_END.finditer(masked)), len(line)]
    return [line[start:end] for start, end in pairwise(starts)]


def listed_rules(message: str) -> str:
    """The part of `message` from its heading `Rules:` to the end of that list or paragraph, or ''."""
    if not (heading := phrases.RULES.search(message)):
        return ""
    first, *rest = message[heading.start() :].split("\n")
    lines = [first]
    for line in rest:
        is_after_gap = not lines[-1].strip() and any(map(str.strip, [first[len(heading[0]) :], *lines[1:]]))
        if line.strip() and is_after_gap and not _BULLET.match(line):
            break
        lines.append(line)
    return "\n".join(lines).strip()


def may_last(sentence: str) -> bool:
    said = _own_words(sentence)
    return bool(phrases.LASTING.search(said)) and not phrases.FOR_ONE_TURN.search(said) and not is_question(sentence)


def may_decide(sentence: str) -> bool:
    return bool(phrases.DECIDING.search(_own_words(sentence))) and not is_question(sentence)


def _own_words(sentence: str) -> str:
    return _QUOTATION.sub("it", sentence).replace("’", "'")


def is_question(text: str) -> bool:
    """A request or an order in the form of a question does not count."""
    text = text.strip()
    is_order = phrases.POLITE_REQUEST.search(text) or phrases.LASTING.match(text) or "마, " in text
    return bool(phrases.QUESTION.search(text)) and not is_order


def is_bare_answer(message: str) -> bool:
    said = _words(message)
    return not said.isdisjoint(_YES_OR_NO) and said <= _YES_OR_NO | (phrases.SMALL_TALK - phrases.THANKS)


def is_choice(message: str) -> bool:
    return not _words(message).isdisjoint(phrases.CHOICES)


def is_small_talk(message: str) -> bool:
    return message in phrases.HOST_COMMANDS or (
        len(message) < 100 and _words(message) <= _YES_OR_NO | phrases.SMALL_TALK
    )


def topic(sentence: str) -> set[str]:
    """A Korean word is known by its first two syllables, since particles and endings follow them."""
    said = _words(sentence) - _YES_OR_NO - phrases.SMALL_TALK - phrases.COMMON
    return {word.removesuffix("s") if word.isascii() else word[:2] for word in said if len(word) > 1} - phrases.COMMON


def _words(text: str) -> set[str]:
    return {word for word in words(text[:_MAX_SENTENCE].lower()) if word.strip(_LAUGHTER)}


# Lone Korean letters have another code once they are normalised.
_YES_OR_NO = frozenset(words(" ".join(phrases.YES_OR_NO)))
_LAUGHTER = "".join(words("ㅋ ㅎ ㅠ ㅜ"))
