"""A JSON document, which may be cut off, come in pages, or wrap other JSON or text in a string."""

import json

from ctxsieve.core.formatting import counted
from ctxsieve.sieve.digest.selection import SUMMARY, LineSelection

_WRAPPER_DEPTH = 6
_WRAPPER_ITEMS = 12
_WRAPPED_SIZE = 2000


def mark(selection: LineSelection) -> bool:
    if not selection.complete:
        return False
    text = selection.text
    decoder = json.JSONDecoder()
    top = text.count("\n", 0, len(text) - len(text.lstrip()))  # only the first line of all may be indented
    first = next(
        (i for i, line in enumerate(selection.lines[:40]) if _opens(line.lstrip() if i == top else line)), None
    )
    if first is None:
        return False
    start = end = len(text) - len(text.split("\n", first)[-1].lstrip())
    values: list[object] = []
    is_broken = False
    try:
        while text[end : end + 1] in ("{", "["):  # paginated replies follow one another
            value, end = decoder.raw_decode(text, end)
            values.append(value)
            end += len(text[end : end + 80]) - len(text[end : end + 80].lstrip())
    except (ValueError, RecursionError):
        is_broken = True
    if not values and (salvaged := _salvage(text[start:])) is not None:
        selection.note(SUMMARY, "the JSON is cut off or broken; this is its part up to the last whole object")
        selection.claim(range(first, len(selection.lines) - 3))
        _describe(selection, salvaged)
        return True
    if end - start < len(text) * 0.6:
        return False
    ends_line = end == len(text) or text[end - 1] == "\n"
    selection.claim(range(first, first + text.count("\n", start, end - 1) + (1 if ends_line else 0)))
    if is_broken and _opens(text[end : end + 80]):
        selection.note(SUMMARY, f"the JSON is cut off or broken after {counted(len(values), 'whole value')}")
    pages = [item for page in values for item in (page if isinstance(page, list) else [page])]
    _describe(selection, values[0] if len(values) == 1 else pages)
    return True


def _salvage(text: str) -> object:
    cut = len(text)
    for _ in range(4):
        if (cut := text.rfind("},", 0, cut)) < len(text) * 0.6:
            break
        for closing in ("]", "]}", "}", "]}}"):
            try:
                return json.loads(text[: cut + 1] + closing)
            except (ValueError, RecursionError):
                continue
    return None


def _opens(line: str) -> bool:
    rest = line[1:]
    return line[:1] in ("{", "[") and (
        rest.lstrip()[:1] in ('"', "{", "[", "") or rest.lstrip("-0123456789.")[:1] == ","
    )


def _describe(selection: LineSelection, root: object) -> None:
    from ctxsieve.sieve.digest.shapes import record_notes, records

    if isinstance(root, dict):
        selection.note(SUMMARY, f"JSON object with {counted(len(root), 'key')}")
    texts: dict[str, str] = {}
    root = _unwrapped(root, "", max(_WRAPPED_SIZE, len(selection.text) // 4), texts)
    record_notes.describe(selection, records.read(root), records.Syntax.of_json(selection.text))
    for path, text in texts.items():
        from ctxsieve.sieve.digest.shapes import embedded_text

        embedded_text.note(selection, path, text)


def _unwrapped(value: object, path: str, size: int, texts: dict[str, str], depth: int = 0) -> object:
    """`value` with its strings of `size` or more read as JSON. Those that are other text are moved to `texts`."""
    if isinstance(value, str) and len(value) >= size:
        try:
            value = json.loads(value)
        except (ValueError, RecursionError):
            if "\n" in value.strip():
                texts[path] = value
                return "(see below)"
    if depth > _WRAPPER_DEPTH or not isinstance(value, (dict, list)):
        return value
    if isinstance(value, dict) and len(value) <= _WRAPPER_ITEMS * 4:
        return {key: _unwrapped(item, f"{path}.{key[:60]}", size, texts, depth + 1) for key, item in value.items()}
    if isinstance(value, list) and len(value) <= _WRAPPER_ITEMS:
        return [_unwrapped(item, f"{path}[{index}]", size, texts, depth + 1) for index, item in enumerate(value)]
    return value
