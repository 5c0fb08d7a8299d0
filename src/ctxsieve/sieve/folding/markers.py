"""Leaving lines out of a file's text where the host numbers the lines itself.

The first line of each gap becomes its marker and the others are left blank, so every number stays the file's own.
"""

from ctxsieve.core.formatting import byte_size
from ctxsieve.core.lazy_regex import lazy

FOLDED = "folded"
SEEN = "unchanged since you saw them"
LEFT_OUT = "left out"
MARKER = lazy(rf"(?m)(?<![\"'`])\[ctx\] lines (\d+-\d+) (?:{FOLDED}|{SEEN}|{LEFT_OUT})|^\[…(\d+-\d+)\]$")
STUB = lazy(r"\[ctx\] Retired(?::| calls,).*")  # as history writes it
_EXPLANATION = "; such lines are blank here, not in the file. To see them, read their range or repeat this call."


def blank(lines: list[str], first: int, gaps: list[tuple[range, str]], name: str = "this file") -> list[str]:
    """`lines`, which start at number `first`, with each gap (indexes, reason) marked. `name` is the file's."""
    shown = list(lines)
    first_repeat = min((gap.start for gap, reason in gaps if reason == SEEN), default=None)
    for position, (gap, reason) in enumerate(sorted(gaps, key=lambda pair: pair[0].start)):
        text = next((lines[index] for index in gap if lines[index].strip()), "")
        marker = f"[ctx] lines {first + gap.start}-{first + gap.stop - 1} {reason}"
        if gap.start == first_repeat:
            marker += f" in {name}"
        if position == 0:
            marker += _EXPLANATION
        shown[gap.start : gap.stop] = [text[: len(text) - len(text.lstrip())][:8] + marker] + [""] * (len(gap) - 1)
    last = max(gaps, key=lambda pair: pair[0].stop)[0]
    return shown if any(shown[last.stop :]) else shown[: last.start + 1]


def numbered_size(lines: list[str], first: int) -> int:
    """The bytes that the model gets for these lines, each with its number."""
    return byte_size("\n".join(lines)) + sum(len(str(number)) + 1 for number in range(first, first + len(lines)))
