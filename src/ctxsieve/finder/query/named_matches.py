"""Looking up what a prompt names: files, modules, lines and symbols."""

import sqlite3

from ctxsieve.core.text import composed
from ctxsieve.finder.index.database import CodeIndex, File
from ctxsieve.finder.index.file_roles import DOC, PACKAGE_STEMS, SOURCE
from ctxsieve.finder.index.stemming import stem
from ctxsieve.finder.query import expansion
from ctxsieve.finder.query.prompt import Mention, Prompt
from ctxsieve.finder.query.results import Pointer

_LIBRARY_FOLDERS = (
    "site-packages/",
    "dist-packages/",
    "node_modules/",
    "/lib/python",
    "/.cargo/",
    "/pkg/mod/",
    "/gems/",
)
_MAX_PLACES = 12
_MAX_NAME = 80


class NamedMatch:
    """Something that the prompt names, and the places where it may be. A pointer's score is the confidence in it."""

    def __init__(self, mention: Mention, pointers: list[Pointer], symbol: str = "") -> None:
        self.mention = mention
        self.pointers = pointers
        self.symbol = symbol  # "" for a file

    @property
    def confidence(self) -> float:
        return max(pointer.score for pointer in self.pointers)

    def likeliest(self) -> list[Pointer]:
        return [pointer for pointer in self.pointers if pointer.score >= self.confidence * 0.8][:3]


def named_matches(index: CodeIndex, prompt: Prompt) -> list[NamedMatch]:
    mentions: dict[tuple[str, int], Mention] = {}
    for mention in prompt.mentions:
        mentions.setdefault((mention.text, mention.line), mention)
    looked_up = (
        named_file(index, prompt.text, mention) or _symbol(index, prompt, mention) for mention in mentions.values()
    )
    found = [match for match in looked_up if match and match.pointers]
    paths = [match.mention for match in found if not match.symbol]
    return [match for match in found if not any(_is_part_of(match.mention, path) for path in paths)]


def _is_part_of(mention: Mention, whole: Mention) -> bool:
    return whole.start <= mention.start and mention.end < whole.end


def is_installed(path: str) -> bool:
    return any(folder in path.replace("\\", "/") for folder in _LIBRARY_FOLDERS)


def named_file(index: CodeIndex, prompt_text: str, mention: Mention, may_be_module: bool = True) -> NamedMatch | None:
    if not any(mark in mention.text for mark in "./\\:-"):
        return None
    mention = _with_whole_name(index, prompt_text, mention)
    text = mention.text.replace("\\", "/").lstrip("@").lower()
    if is_installed(text):
        files = _installed_as(index, mention.text)
    else:
        files = _ending_in(index.with_name(text.rpartition("/")[2]), text, has_extension=True)
        if not files and may_be_module and (mention.is_code or "-" in text):
            files = _module_files(index, mention.text.replace("\\", "/").lstrip("@"))
    if not files:
        return None
    has_one_source = files[0].role == SOURCE and sum(file.role == SOURCE for file in files) == 1
    confidence = 1.0 if has_one_source else 1 / len(files) ** 0.3
    pointers = []
    for file in files[:_MAX_PLACES]:
        score = confidence if file.role == files[0].role else confidence * 0.4
        why = f"line {mention.line}" if mention.line else "named"
        symbol = index.symbol_at(file, mention.line) if mention.line else None
        pointers.append(_pointer_to(symbol, file, score, why) if symbol else Pointer(file, score, why))
    return NamedMatch(mention, pointers)


def _with_whole_name(index: CodeIndex, text: str, mention: Mention) -> Mention:
    """A mention stops at a space, a sign or Hangul, but a file's name may have these: `my file.py`, `a+b.py`."""
    if "." not in mention.text or "/" in mention.text or "\\" in mention.text:
        return mention
    before = text[max(0, mention.start - _MAX_NAME) : mention.start].rpartition("\n")[2].replace("\\", "/")
    folder, slash, lead = before.rpartition("/")
    leads = [lead[start:] for start in range(len(lead)) if not lead[start - 1 : start].isalnum()]
    ending = mention.text.rpartition(".")[0]
    stems = [file.stem for file in index.with_any_stem([(lead + ending).lower() for lead in leads])]
    longest = next((lead for lead in leads if (lead + ending).lower() in stems), "")
    if longest == lead and stems:
        longest = folder.rpartition(" ")[2].lstrip("`'\"(") + slash + lead
    span = (mention.start - len(longest), mention.end)
    return Mention(longest + mention.text, span, mention.line, is_code=True) if longest else mention


def _installed_as(index: CodeIndex, path: str) -> list[File]:
    """The project's file of which `path` is an installed copy. A library's file of the same name is not one."""
    inside = path.replace("\\", "/")
    for folder in _LIBRARY_FOLDERS:
        inside = inside.rpartition(folder)[2]
    return [file for prefix in ("", "src/", "lib/") if (file := index.with_path(prefix + inside))]


def _module_files(index: CodeIndex, module: str) -> list[File]:
    """The files that a name such as `shop.cart` or `crate::cart` may stand for."""
    path = module.lower().replace("::", "/").replace(".", "/").removeprefix("crate/").strip("/")
    files = _ending_in(index.with_stem(path.rpartition("/")[2]), path, has_extension=False)
    if not files and "/" in path and module.islower():
        files = [file for name in PACKAGE_STEMS for file in index.in_folder(path, name)]
    return [file for file in files if file.role != DOC]


def _ending_in(files: list[File], path: str, has_extension: bool) -> list[File]:
    """The files whose path ends with `path`, or the other way round. Only the longest overlap counts."""
    wanted = "/" + path.lstrip("./~")
    overlaps = {}
    for file in files:
        actual = "/" + composed(file.path if has_extension else file.path.rpartition(".")[0]).lower().lstrip(".")
        if actual.endswith(wanted) or wanted.endswith((actual, actual.removeprefix("/src"))):
            overlaps[file] = len(wanted) + 1 if actual == wanted else min(len(actual), len(wanted))
    return [file for file in overlaps if overlaps[file] == max(overlaps.values())]


def _symbol(index: CodeIndex, prompt: Prompt, mention: Mention) -> NamedMatch | None:
    may_be_meant = mention.is_code or mention.text[0].isupper() or prompt.is_korean
    if not may_be_meant and stem(mention.text.lower()) in expansion.ROUTINE:
        return None
    if not (confidence := _confidence(prompt, mention)):
        return None
    dotted = mention.text.replace("::", ".").replace("#", ".").replace("->", ".").strip(".@")
    qualifier, _, name = dotted.rpartition(".")
    owner = qualifier.rpartition(".")[2]
    rows = _definitions(index, name, mention.is_code)
    owned = [row for row in rows if owner and owner.lower() in (row["parent"].lower(), row["stem"])]
    if "." in mention.text and not owned:
        confidence *= 0.5
    if not owned and owner[:1].isupper() and (owners := index.definitions(owner)):
        return _defined(mention, owners, confidence, is_owned=False)  # the member is inherited, or is a field
    if rows:
        spelling_factor = 1 if rows[0]["name"] == name else 0.8
        return _defined(mention, owned or rows, confidence * spelling_factor, bool(owned))
    return _source_file(index, mention, name) if mention.is_code and not owner else None


def _definitions(index: CodeIndex, name: str, is_code: bool) -> list[sqlite3.Row]:
    """The symbols with exactly this name. Failing that, other spellings of it, unless it is an ordinary word."""
    rows = index.definitions(name) if len(name) > 2 or is_code else []
    if exact := [row for row in rows if row["name"] == name]:
        return exact
    is_word = name.isalpha() and (name[1:].islower() or name.isupper())
    if not is_word:
        return rows
    return [row for row in rows if is_code and not row["name"].isupper()]  # "the cart class" is `Cart`


def _defined(mention: Mention, rows: list[sqlite3.Row], confidence: float, is_owned: bool) -> NamedMatch:
    """One pointer for each file that defines the symbol, to its longest top-level definition if it has any."""
    best_last = sorted(rows, key=lambda row: (not row["parent"], row["end"] - row["start"]))
    per_file = {row["file"]: row for row in best_last}.values()
    rivals = sum(row["role"] == rows[0]["role"] for row in per_file)
    pointers = []
    for row in sorted(per_file, key=lambda row: (row["role"], bool(row["parent"]), row["path"]))[:_MAX_PLACES]:
        score = confidence / rivals**0.4 * (1 if row["role"] == rows[0]["role"] else 0.3)
        member_factor = 0.85 if row["parent"] and not is_owned else 1
        role_factor = 1 if mention.is_code or row["role"] == SOURCE else 0.3
        pointers.append(_pointer_to(row, File(row), score * (member_factor * role_factor), "defined here"))
    return NamedMatch(mention, pointers, rows[0]["name"])


def _source_file(index: CodeIndex, mention: Mention, name: str) -> NamedMatch:
    files = [file for file in index.with_stem(name.lower()) if file.role == SOURCE]
    return NamedMatch(mention, [Pointer(file, 0.8 / len(files) ** 0.5, "named") for file in files[:_MAX_PLACES]])


def _confidence(prompt: Prompt, mention: Mention) -> float:
    """How likely it is that the user means the symbol, and not the ordinary word."""
    if mention.is_code:
        return 1.0
    begins_sentence = prompt.text[: mention.start].rstrip()[-1:] in ("", ".", "?", "!", ":")
    if mention.text.istitle() and not begins_sentence:
        return 0.8
    if prompt.is_korean:
        return 0.0 if _is_borrowed_word(prompt.text, mention) else 0.8
    return 0.7 if prompt.subject_count == 1 else 0.0


def _is_borrowed_word(text: str, mention: Mention) -> bool:
    """In Korean text, is it part of an English phrase, or made into a verb as in "edit 해줘"?"""
    before, after = text[: mention.start].rstrip(" ")[-1:], text[mention.end :].lstrip(" ")
    is_in_a_phrase = any(character.isascii() and character.isalpha() for character in before + after[:1])
    return is_in_a_phrase or after.startswith(("하지", "하고", "하는", "하면", "해줘", "해 ", "할 "))


def _pointer_to(symbol: sqlite3.Row, file: File, score: float, why: str) -> Pointer:
    title = f"{symbol['parent']}.{symbol['name']}" if symbol["parent"] else symbol["name"]
    return Pointer(file, score, why, symbol["start"], symbol["end"], title)
