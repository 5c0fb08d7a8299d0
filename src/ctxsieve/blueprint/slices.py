"""Finding the one section that a path such as `Heading > Subheading` names."""

from collections.abc import Callable

from ctxsieve.blueprint.document import MarkdownDocument, Section
from ctxsieve.core.errors import CtxError
from ctxsieve.core.lazy_regex import lazy
from ctxsieve.core.text import caseless

_AT_LINE = lazy(r"(.*\S) +@([0-9]{1,9})\s*$")
_MARKUP = lazy(r"[*_`\\]|\s#+\s*$")
_MAX_LISTED = 8
_MAX_COMPARED = 100  # characters of a title
MAX_PATH = 2000


def find(document: MarkdownDocument, path: str) -> Section:
    if len(path) > MAX_PATH:
        raise CtxError(f"a path of headings may have up to {MAX_PATH:,} characters")
    found = _matches(document, path)
    if not found and (pinned := _AT_LINE.match(path)):
        found = [section for section in _matches(document, pinned[1]) if section.start + 1 == int(pinned[2])]
    if not found:
        raise CtxError(f'{document.name} has no heading "{path.strip()}". {nearest(document, path)}')
    if len(found) > 1:
        raise CtxError(
            f'"{path.strip()}" fits {len(found)} headings of {document.name}. Give one of these:{listed(found)}'
        )
    return found[0]


def text_of(document: MarkdownDocument, section: Section, recursive: bool) -> tuple[str, str]:
    """The slice, which is never empty, and a note if it is not what was asked for."""
    own = document.own_text(section)
    whole = document.whole_text(section)
    if not own and section.own_end == section.end:
        return whole, f'"{section.title}" in {document.name} is empty; this is its heading alone'
    if not own and not recursive:
        return whole, f'"{section.title}" in {document.name} has no text of its own; these are its subsections'
    return whole if recursive else own, ""


def nearest(document: MarkdownDocument, path: str) -> str:
    from difflib import SequenceMatcher

    wanted = _loose(path.rpartition(">")[2])[:_MAX_COMPARED]
    matcher = SequenceMatcher(None, b=wanted)

    def similarity(section: Section) -> float:
        title = _loose(section.title)
        matcher.set_seq1(title[:_MAX_COMPARED])
        return matcher.ratio() + (1 if wanted in title else 0)

    ranked = sorted(document.sections, key=similarity, reverse=True)[:5]
    return f"The nearest:{listed(ranked)}" if ranked else "It has no headings."


def listed(sections: list[Section]) -> str:
    rows = [f"\n  {section.path} @{section.start + 1}" for section in sections[:_MAX_LISTED]]
    if len(sections) > _MAX_LISTED:
        rows.append(f"\n  and {len(sections) - _MAX_LISTED} more")
    return "".join(rows)


def _exact(title: str) -> str:
    return caseless(title.strip())


def _loose(title: str) -> str:
    return " ".join(_exact(_MARKUP.sub("", title)).split())


def _matches(document: MarkdownDocument, path: str) -> list[Section]:
    """A title as written beats one without its markup, and a child beats a deeper descendant."""
    for key in (_exact, _loose):
        by_title: dict[str, list[Section]] = {}
        for section in document.sections:
            by_title.setdefault(key(section.title), []).append(section)
        for may_skip in (False, True):
            if found := _walk(path.split(">"), by_title, key, may_skip):
                return found
    return []


def _walk(
    parts: list[str], by_title: dict[str, list[Section]], key: Callable[[str], str], may_skip: bool
) -> list[Section]:
    """The sections that the path leads to. A `>` may separate two titles or be part of one, so both are tried."""
    reached: dict[int, set[Section]] = {0: set()}  # by how many parts are used up
    for stop in range(1, len(parts) + 1):
        if matching := {
            section
            for start, parents in reached.items()
            for section in by_title.get(key(">".join(parts[start:stop])), ())
            if not start or _is_under(section, parents, may_skip)
        }:
            reached[stop] = matching
    return sorted(reached.get(len(parts), ()), key=lambda section: section.start)


def _is_under(section: Section, parents: set[Section], may_skip: bool) -> bool:
    parent = section.parent
    return parent is not None and (parent in parents or (may_skip and _is_under(parent, parents, may_skip)))
