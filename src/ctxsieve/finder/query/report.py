"""Taking a long prompt apart, as if it were a bug report: its title, its prose, and what was pasted into it."""

from ctxsieve.core import tokens
from ctxsieve.finder.index.stemming import stem
from ctxsieve.finder.query.expansion import ROUTINE, STOP_WORDS

_MIN_TITLE_WORDS = 2
_MAX_TITLE_CHARACTERS = 200
_PASTED_STARTS = (">>>", "$ ", "def ", "class ", "import ", "from ", "return ", "File ", "at ", "Traceback ")


class Report:
    def __init__(self, text: str) -> None:
        prose: list[str] = []
        pasted: list[str] = []
        is_fenced = False
        for number, line in enumerate(_without_comments(text).strip().split("\n")):
            if line.lstrip().startswith(("```", "~~~")) and line.count("```") < 2:
                is_fenced = not is_fenced
            elif line.strip():
                is_pasted = (
                    is_fenced or line.lstrip().startswith(_PASTED_STARTS) or (number > 0 and not _reads_as_prose(line))
                )
                (pasted if is_pasted else prose).append(line)
        written = "\n".join(prose)
        end = _title_end(written)
        self.title, self.prose, self.pasted = written[:end], written[end:], "\n".join(pasted)
        last_sentence = written.rpartition("\n")[2].rpartition(". ")[2].strip()
        self.question = last_sentence if last_sentence.endswith("?") else ""  # with which it closes


def _without_comments(text: str) -> str:
    """An issue template leaves its instructions in HTML comments."""
    first, *others = text.split("<!--")
    return first + "".join(part.partition("-->")[2] if "-->" in part else part for part in others)


def _reads_as_prose(line: str) -> bool:
    """Are most of its words ordinary ones?"""
    words = [word for word in line.split() if word not in ("-", "*") and word.strip("#")]
    ordinary = sum(word.strip(".,:;?!\"'*").replace("'", "").isalpha() for word in words)
    return 2 * ordinary >= len(words)


def _title_end(text: str) -> int:
    """The title ends with the first line that has a subject, or in a long line with the first such sentence."""
    end = 0
    for line in text.split("\n"):
        is_long = len(line) > _MAX_TITLE_CHARACTERS
        for piece in line.replace(". ", ".\n").replace("? ", "?\n").split("\n") if is_long else [line]:
            end += len(piece) + 1
            words = [word.lower() for word in tokens.words(text[:end])]
            if sum(word not in STOP_WORDS and stem(word) not in ROUTINE for word in words) >= _MIN_TITLE_WORDS:
                return end
    return end
