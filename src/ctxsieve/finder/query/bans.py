"""What a prompt tells the agent to leave alone, as in "never touch parser.py"."""

from itertools import pairwise

from ctxsieve.core.lazy_regex import lazy
from ctxsieve.core.text import caseless

# A full stop ends a clause only before a space. A comma does unless a file or folder follows it, as in a list.
_REST = r"(?:[^\n.,;!?()]|\.(?=\S)|,(?= (?:n?or |and )?\S*(?:\w\.\w|/)))"
_BEGINS_AN_ORDER = r"(?:^|(?<=[\n.,;:!?(*-])|\b(?:and|but|please|just|you must|you should)\b)[ *]{0,8}"
_ENGLISH = lazy(
    rf"(?i){_BEGINS_AN_ORDER}(?:never|do not|don'?t|not|avoid)(?: ever)? "
    rf"(?:touch|edit|chang|modif|alter|rewrit|open|read|look)\w*(?:(?! but | just | instead ){_REST})*"
    rf"|\bwithout (?:touching|editing|changing|modifying){_REST}*|\bleave {_REST}{{1,200}}? (?:alone|untouched|as is)"
)
_KOREAN = lazy(
    r"(?<!\S)(?:\S+(?:,|와|과|랑) )*\S+ (?:(?:파일|폴더)\S* )?(?:절대\S* )?"
    r"(?:건드리|건들|손대|고치|바꾸|(?:수정|변경|편집|edit|touch|modify) ?하)지 ?(?:마|말)\S*"
)
_FOLDER_WORDS = ("folder", "directory", "폴더")
_ENGLISH_CUES = ("never ", "not ", "n't ", "dont ", "avoid ", "without ", "leave ")
_VERB_CUES = ("touch", "edit", "chang", "modif", "alter", "rewrit", "open", "read", "look", "alone", "as is")


def split(text: str) -> tuple[str, list[str]]:
    """The text without its bans, and the names in them that may be of files or folders."""
    banned: list[str] = []
    lines = text.split("\n")
    for number, line in enumerate(lines):
        lower = line.lower()
        may_be_english = any(cue in lower for cue in _ENGLISH_CUES) and any(cue in lower for cue in _VERB_CUES)
        for pattern in [_ENGLISH] * may_be_english + [_KOREAN] * ("지" in line):
            for clause in pattern.findall(line):
                banned += _paths(clause)
                lines[number] = lines[number].replace(clause, " ")
    return "\n".join(lines), banned


def _paths(clause: str) -> list[str]:
    words = [word.strip("`'\",@").removeprefix("./") for word in caseless(clause).replace("\\", "/").split()]
    without_particles = [word.rstrip("은는을를도와과랑이에`") for word in words]
    folders = [word for word, following in pairwise(words) if following.startswith(_FOLDER_WORDS)]
    return [word for word in without_particles if "." in word or "/" in word] + folders


def covers(banned: list[str], path: str) -> bool:
    """Does one of the names stand for this file, or for a folder that holds it?"""
    whole = f"/{caseless(path)}/"
    for name in banned:
        head, _, tail = name.partition("*")
        folder_or_file = f"/{head.strip('/')}/".replace("//", "/")
        is_inside = folder_or_file in whole or (name.startswith("/") and folder_or_file.endswith(whole))
        if is_inside and whole.endswith(f"{tail.rpartition('*')[2]}/"):
            return True
    return False
