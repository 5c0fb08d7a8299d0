"""An outline of the part of a file that a host has cut off a read."""

from ctxsieve.core.formatting import byte_size, shorten
from ctxsieve.sieve.folding.markers import LEFT_OUT
from ctxsieve.sieve.folding.sections import Section, sections

MAX_BYTES = 6000
_HEADER_BYTES = 300
_ROW_START_BYTES = 40
_SECTIONS_PER_ROW = 8
_TITLE_WIDTH = 60


def outline_after(path: str, lines: list[str], cut: int) -> list[str]:
    """Rows that name the sections reaching past line `cut`; none if there is no such section.

    Each row starts with a marker, so the write guard keeps it out of the file.
    """
    rest = [section for section in sections(path, lines) if section.last > cut]
    listed = _longest_that_fit(rest)
    if not listed:
        return []
    omitted = f", without the {len(rest) - len(listed):,} shortest parts" if len(listed) < len(rest) else ""
    rows = [
        f"{_marker(cut + 1, len(lines))} by the read tool, which stopped at line {cut}. What follows is not the "
        f"file's text but ctx's outline of the rest{omitted}. Its ranges are lines of the file: read one to see it."
    ]
    for start in range(0, len(listed), _SECTIONS_PER_ROW):
        group = listed[start : start + _SECTIONS_PER_ROW]
        marker = _marker(max(cut + 1, group[0].first), max(section.last for section in group))
        rows.append(f"{marker}: {' | '.join(map(_entry, group))}")
    return rows


def _longest_that_fit(candidates: list[Section]) -> list[Section]:
    """No section is shorter than one inside it, so each comes with those that contain it."""
    room: float = MAX_BYTES - _HEADER_BYTES - _ROW_START_BYTES
    chosen = set()
    for section in sorted(candidates, key=lambda section: section.first - section.last):
        room -= byte_size(f"{_entry(section)} | ") + _ROW_START_BYTES / _SECTIONS_PER_ROW
        if room < 0:
            break
        chosen.add(section)
    return [section for section in candidates if section in chosen]


def _entry(section: Section) -> str:
    return f"{section.first}-{section.last} {shorten(section.title, _TITLE_WIDTH)}"


def _marker(first: int, last: int) -> str:
    return f"[ctx] lines {first}-{last} {LEFT_OUT}"
