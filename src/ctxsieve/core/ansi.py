"""Stripping colours, progress frames and control characters from terminal output."""

from ctxsieve.core.lazy_regex import lazy

_ESCAPE = lazy(r"\x1b(?:\[[0-?]*[ -/]*[@-~]|[\]_][^\x07\x1b\n]*(?:\x07|\x1b\\)|[()][0-9A-Z]|[0-9=>A-Z])")
_PROGRESS = lazy(r"\d ?%|\d ?/ ?\d|\d ?[kKMG]i?B|[█▉▊▋▌░▒▓━⠀-⣿]|[#=.]{5}|^[\W\d]*$|[|/\\-]\s*$")
_WORD = lazy(r"[^\W\d]{3,}|[^\W\x00-\x7f]+")
_BACKSPACED = lazy(r"[^\x08\n]\x08")
_CONTROL = lazy(r"[\x00-\x08\x0b\x0c\x0e-\x1f\x7f]")
_CONTROL_BYTES = bytes([*range(9), 11, 12, *range(14, 32), 127])


def clean(text: str) -> str:
    """`text` as it is shown and searched. Line `n` of the result is always line `n` of `text`."""
    text = text.removeprefix("\ufeff")
    if "\x1b" in text:
        text = _ESCAPE.sub("", text)
    if "\r" in text:
        text = text.replace("\r\n", "\n")
        if "\r" in text:
            text = "\n".join(_last_frames(line) if "\r" in line else line for line in text.split("\n"))
    data = text.encode(errors="replace")
    if len(data.translate(None, _CONTROL_BYTES)) != len(data):
        text = _CONTROL.sub(lambda m: "␀" if m[0] == "\0" else "", _BACKSPACED.sub("", text))
    return text


def _last_frames(line: str) -> str:
    """Drop the progress frames that a carriage return overwrote, except those with a word that no later one has."""
    *earlier, last = [frame for frame in line.split("\r") if frame.strip()] or [""]
    kept = [last]
    words = set(_WORD.findall(last))
    for frame in reversed(earlier):
        new = set(_WORD.findall(frame)) - words
        if new or not _PROGRESS.search(frame):
            kept.append(frame)
            words |= new
    return " ⏎ ".join(reversed(dict.fromkeys(kept)))
