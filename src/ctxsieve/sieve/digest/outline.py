"""Text that is meant to be read but is too big to deliver: its start, its end, and the name of every entry between."""

from ctxsieve.core.formatting import byte_size, shorten, some
from ctxsieve.core.lazy_regex import lazy
from ctxsieve.sieve.digest import render
from ctxsieve.sieve.digest.selection import FAILURE, LONG_LINE, SUMMARY, LineSelection, indent_of

_START_SHARE = 0.2  # of the room
_JSON_START_BYTES = 1000
_MANY_NAMES = 15
_SHORT_LISTS_BYTES = 4000  # what lists of fewer names may take together
_LAST_LINES = 8
_NAMES_IN_A_NOTE = 20
_ROW_BYTES = 16  # what a quoted line costs besides its text
_HEADING = lazy(r"#{1,6} \S")
_OPTIONS = lazy(r"(?<![^\s,|])--?(?:\[no-\])?\w[\w.-]*")
_DEFINITION = lazy(
    r"(?:(?:export|default|pub|public|private|protected|internal|static|async|abstract|final|extend)\S* )*+"
    r"(?:def|class|func|fn|fun|function|interface|struct|enum|trait|type|impl|module|input|scalar|union|message|rpc"
    r"|CREATE|create) "
)
_DESCRIBED = lazy(r"[\w.:/-]++(?:, [\w-]++)*+:?(?:\t|  ++)\S")  # a command or a field, and what it is
_NAME_END = lazy(r"(?<!^func )\(|\t|  |\s*[{=]|:(?:\s|$)")
_STATEMENTS = frozenset("if elif else for while try except finally with return switch case match do raise".split())


def start_and_outline(selection: LineSelection, room: int) -> list[render.Row]:
    """Rows of about `room` bytes at most."""
    selection.keeps_indent = True
    selection.budget = room
    if not selection.complete:
        selection.note(SUMMARY, "the text is so big that this outline covers only a part of it")
    if selection.text[:1] in "{[" and _note_json_names(selection, room * 4 // 5):
        start = _keep_start(selection, _JSON_START_BYTES)
    else:
        start = _keep_start(selection, int(room * _START_SHARE))
        _mark_entries(selection, _entries(selection.lines, start), room * 7 // 10)
    for index in range(start, len(selection.lines))[-_LAST_LINES:]:
        selection.keep(FAILURE + 0.1, index)
    selection.claim(range(len(selection.lines)))
    return render.render(selection, 0, 0)


def _keep_start(selection: LineSelection, room: int) -> int:
    """Keep the first lines, and give the index after them."""
    end = 0
    for line in selection.lines:
        room -= byte_size(line) + 1
        if room < 0:
            break
        end += 1
    selection.keep(FAILURE, *range(max(1, end)), width=LONG_LINE if end else 1000)
    return end


def _entries(lines: list[str], start: int) -> list[tuple[int, int, str]]:
    """The depth, index and name of each entry from `start` on. Depth 0 is for those that are surely entries."""
    entries = []
    filled = [index for index, line in enumerate(lines) if line.strip()]
    is_markdown = any(line.startswith(("## ", "### ")) for line in lines)
    in_code = False
    for index, following in zip(filled, [*filled[1:], filled[-1]], strict=True) if filled else ():
        line, below = lines[index][:400], lines[following][:400]
        text = line.strip(" \t│")
        in_code ^= text.startswith(("```", "~~~"))
        if index < start or in_code:
            continue
        is_underlined = following == index + 1 and len(below) >= max(4, len(text)) and not below.strip("=-~^")
        if is_underlined or (is_markdown and _HEADING.match(line)):
            entries.append((0, index, text))
        elif text[:1] == "-" and _OPTIONS.match(text):
            entries.append((0, index, " ".join(_OPTIONS.findall(text.partition("  ")[0]))))
        elif _DEFINITION.match(text):
            entries.append((0, index, _name(text)))
        elif (indent_of(below) > indent_of(line) or _DESCRIBED.match(text)) and _may_be_entry(text):
            entries.append((1 + indent_of(line), index, _name(text)))
    return entries


def _may_be_entry(text: str) -> bool:
    name = _name(text)
    return any(map(str.isalpha, name)) and name.split()[0] not in _STATEMENTS


def _name(text: str) -> str:
    end = _NAME_END.search(text, 1)
    return shorten(text[: end.start()] if end else text, 80)


def _mark_entries(selection: LineSelection, entries: list[tuple[int, int, str]], room: int) -> None:
    """Quote each entry's line if there is room for that; if not, give names alone, the outermost first."""
    lines = selection.lines
    if sum(min(byte_size(lines[index]), 140) + _ROW_BYTES for _, index, _ in entries) <= room:
        for _, index, _ in entries:
            selection.keep(FAILURE + 0.2, index, width=120, kind="entries")
        return
    named = []
    for _, index, name in sorted(entries):
        room -= byte_size(name) + 3
        if room < 0:
            break
        named.append((index, name))
    named.sort()
    for position in range(0, len(named), _NAMES_IN_A_NOTE):
        part = named[position : position + _NAMES_IN_A_NOTE]
        span = f"{selection.numbers[part[0][0]]}-{selection.numbers[part[-1][0]]}"
        selection.note(FAILURE + 0.2, f"lines {span}: {'; '.join(name for _, name in part)}", kind="lists of entries")
    selection.unlisted["entries"] = len(entries) - len(named)


def _note_json_names(selection: LineSelection, room: int) -> bool:
    """Name the entries of a JSON schema or catalogue, from the outside in. False if the text is not JSON."""
    import json

    try:
        level = [("", json.loads(selection.text))]
    except (ValueError, RecursionError):
        return False
    short_room = _SHORT_LISTS_BYTES
    while level and room > 0:
        lists = [(path, _members(value)) for path, value in level]
        for path, members in sorted(lists, key=lambda pair: -len(pair[1])):
            is_short = len(members) < _MANY_NAMES
            holds_entries = members and (not path or all(isinstance(member, dict) for _, member in members))
            if room > 0 and (not is_short or (holds_entries and short_room > 0)):
                note = f"{shorten(path, 120) or '.'} ({len(members):,}): {some([name for name, _ in members], room)}"
                selection.note(FAILURE + 0.2, note, kind="lists of names")
                room -= byte_size(note) + 4
                short_room -= byte_size(note) if is_short else 0
        inner = ((path, name, member) for path, members in lists for name, member in members)
        level = [(f"{path}.{name}", member) for path, name, member in inner if isinstance(member, (dict, list))]
    return True


def _members(value: object) -> list[tuple[str, object]]:
    """The members of an object by their keys, or the objects in a list by their names."""
    if isinstance(value, dict):
        return [(shorten(key, 120), member) for key, member in value.items()]
    items = [item for item in value if isinstance(item, dict)] if isinstance(value, list) else []
    keys = [key for key in ("name", "title", "table_name", "id") if items and all(key in item for item in items)]
    return [(shorten(str(item[keys[0]]), 120), item) for item in items] if keys else []
