"""The X of "who calls X?": its definitions, and whether a use of its name is known to mean one of them."""

import sqlite3

from ctxsieve.finder.index.database import CodeIndex, File
from ctxsieve.finder.query.prompt import Mention, Prompt

_CONSTRUCTORS = ("__init__", "constructor", "initialize", "__construct")
_SELVES = ("self", "this", "cls", "Self", "static")
_NO_BARE_METHODS = (".py", ".pyi", ".go", ".rs", ".php")  # in these, `name()` never calls a method


class Callee:
    """It has no definitions if it comes from a library, or is local to a function."""

    def __init__(
        self, name: str, definitions: list[sqlite3.Row], namesakes: list[sqlite3.Row], receiver: str = ""
    ) -> None:
        self.name = name
        self.definitions = definitions  # the likeliest first
        self._namesakes = namesakes  # every definition of the name
        self._owners = {row["parent"] for row in definitions}
        self._other_owners = {row["parent"] for row in namesakes} - self._owners - {""}
        self.receiver = receiver  # the `os` of `os.getenv`, which a call must have too

    def may_be_meant(self, file: File, receiver: str) -> bool:
        """Might a use of the name on `receiver`, which is "" for a bare name, mean this?"""
        if self.receiver:
            return receiver == self.receiver
        if not self.definitions or receiver in (*self._owners, *_SELVES):
            return True
        if not receiver:
            is_in_class_body = any(row["file"] == file.id and row["kind"] != "method" for row in self.definitions)
            return is_in_class_body or not file.path.endswith(_NO_BARE_METHODS)
        # Rust has no inheritance, so `Vec::new` is never `Cart::new`.
        return receiver not in self._other_owners and not (file.path.endswith(".rs") and receiver[0].isupper())

    def is_meant(self, file: File, imported: set[int], receiver: str, within: str) -> bool:
        """Does more than its spelling tie a use to the likeliest definition? `file` imports the files `imported`."""
        if not self.definitions:
            return False
        row = self.definitions[0]
        is_here = row["file"] == file.id
        has_its_own = not is_here and any(each["file"] == file.id and not each["parent"] for each in self._namesakes)
        if not (is_here or row["file"] in imported) or (has_its_own and not receiver):
            return False
        if not row["parent"]:
            return not receiver or receiver.lower() in _module_names(row)
        is_inside = is_here and within.partition(".")[0] == row["parent"]
        return receiver == row["parent"] or (is_inside and receiver in ("", *_SELVES))


def look_up(index: CodeIndex, prompt: Prompt, mention: Mention, named_paths: set[str]) -> Callee:
    """Of several definitions, those in a file that the prompt names are preferred."""
    dotted = mention.text.replace("::", ".").replace("#", ".").replace("->", ".").strip(".@")
    owner, name = ["", *dotted.split(".")][-2:]
    if owner.lstrip("$") in _SELVES:
        owner = ""
    elif owner and name in _CONSTRUCTORS:
        owner, name = "", owner
    rows = namesakes = _definitions(index, name, prompt.text[mention.end : mention.end + 1], mention.is_code)
    if owner:
        owned = [row for row in rows if owner.lower() in (row["parent"].lower(), *_module_names(row))]
        if not owned and not index.definitions(owner):
            return Callee(name, [], [], owner)
        rows = owned or rows  # the member may be inherited
    rows = [row for row in rows if row["path"] in named_paths] or rows
    rows = [row for row in rows if row["kind"] not in ("variable", "constant")] or rows
    rows = sorted(rows, key=lambda row: (row["role"], bool(row["parent"])))
    return Callee(rows[0]["name"] if rows else name, rows, namesakes)


def _definitions(index: CodeIndex, name: str, next_character: str, is_code: bool) -> list[sqlite3.Row]:
    """The symbols spelt like this, or like Ruby's `save!` and `valid?`. Failing that, `a_b` for `aB`."""
    for spelling in {"!": [f"{name}!", name], "?": [name, f"{name}?"]}.get(next_character, [name]):
        if exact := [row for row in index.definitions(spelling) if row["name"] == spelling]:
            return exact
    rows = index.definitions(name) if is_code else []
    return [row for row in rows if row["name"] == rows[0]["name"]]


def _module_names(row: sqlite3.Row) -> list[str]:
    """What other files may put before a top-level definition: the name of its file, or of its folder."""
    path: str = row["path"]
    return [] if row["parent"] else path.lower().rpartition(".")[0].split("/")[-2:]
