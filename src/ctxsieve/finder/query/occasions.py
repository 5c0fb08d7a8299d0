"""The prompts that still get pointers once the agent is at work."""

from ctxsieve.core import tokens
from ctxsieve.core.lazy_regex import lazy
from ctxsieve.core.text import composed

# As opposed to "the case where it fails", the word opens a sentence or follows one that leads into a question.
_BEFORE_A_QUESTION = frozenset("and so but ok okay then me us out know see check find explain exactly from in".split())
_CODE_NOUNS = ("file", "module", "class", "function", "method", "package", "code", "part", "place", "test")
_KOREAN = ("어디", "어느 파일", "어떤 파일", "찾아")
_SENTENCE_ENDS = str.maketrans(dict.fromkeys(".,:;?!\n-", " _ "))
_ERROR_CUES = ("Error", "error", "Exception", "panic", "FAIL", "Traceback", "fatal")
_ERROR = lazy(
    r"(?:Error|Exception|\berror(?:\[\w+\]| TS\d+)?|\bpanic|\bfatal): |\bFAIL(?:ED)?\b|Traceback \(|panicked at"
)


def asks_where(prompt: str) -> bool:
    words = ["_", *tokens.words(prompt.lower().translate(_SENTENCE_ENDS)), "_"]
    for before, word, after in zip(words, words[1:], words[2:], strict=False):
        opens = before == "_" or before in _BEFORE_A_QUESTION
        if opens and (word in ("where", "locate") or (word in ("which", "what") and after.startswith(_CODE_NOUNS))):
            return True
    return not prompt.isascii() and any(phrase in composed(prompt) for phrase in _KOREAN)


def brings_an_error(prompt: str) -> bool:
    return any(cue in prompt for cue in _ERROR_CUES) and bool(_ERROR.search(prompt))
