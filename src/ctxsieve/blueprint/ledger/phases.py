"""Which phase the ledger has completed, and the section of the next."""

import os
import re

from ctxsieve.blueprint import slices
from ctxsieve.blueprint.document import MarkdownDocument, Section
from ctxsieve.blueprint.ledger.entries import COMPLETED, LedgerEntry
from ctxsieve.blueprint.ledger.markup import without_withdrawn
from ctxsieve.blueprint.paths import BlueprintPaths
from ctxsieve.core.errors import CtxError
from ctxsieve.core.formatting import shorten, some
from ctxsieve.core.lazy_regex import lazy
from ctxsieve.core.text import composed

# Not the 1 of 10, 1.2, 1-2, 1a or 1's.
_PHASE = r"phase\s*([0-9]{1,6})(?![0-9a-z]|[.-][0-9]|['’]s)"
_KO_UNDONE = r"(?:못|안 ?[되됨돼됐함했]|[되하]지|예정|전\b)"
_DONE = rf"(?:completed?|finish(?:ed)?|done|implemented|shipped|delivered|built|closed|완료(?!\s?{_KO_UNDONE}))"
_STATE = (
    r"(?:(?:next|blocked|start(?:ed|s)|pending|planned|planning|part|partial|prep|in[ -]progress|incomplete|unfinished"
    r"|wip|underway|ongoing|fail(?:ed|s|ing)|todo|abandoned|postponed|deferred|reverted|cancell?ed|on hold|task|step)\b"
    r"|(?:미완[료성]?|진행 ?중|시작|착수|실패|보류|예정|계획|준비|중단|취소)(?: ?중|함|됨|임|입니다|이다|했\w*)?\b)"
)
_BEFORE_STATE = r"[은는이가을를]?\s*(?:(?:is|has|was)\s)?(?:still\s)?"
# Words after "Phase 1" that say it is unfinished. After a colon, "failed logins are counted" only names the work.
_UNFINISHED = lazy(
    rf"{_BEFORE_STATE}{_STATE}"
    rf"|\W*{_BEFORE_STATE}(?:{_STATE}(?:\s*(?:$|[,;:()—–]|[.-](?!\w))|\s(?:on|by|until|work|the)\b)"
    rf"|(?:not(?![- ]found)|\w+n['’]t|partly|partially|halfway|almost|nearly|mostly)\b|half\s{_DONE}"
    rf"|(?:task|step|part) \d|아직|(?:절반|일부|부분)만? ?완료|완료\s?{_KO_UNDONE})"
    rf"|[^,;]{{0,60}}?\b(?:(\d+) ?(?:of|/) ?(?!\1\b)\d+|\d{{1,2}} ?%) ?(?:\w+ )?{_DONE}",
    re.IGNORECASE,
)
_TITLE = lazy(rf"[\W_]*{_PHASE}", re.IGNORECASE)
_MENTION = lazy(r"(?:phase\s*|페이즈\s*|(?<![0-9])(?=[0-9]{1,6} ?단계))([0-9]{1,6})", re.IGNORECASE)
_SAYS_DONE = lazy(
    rf"(?:^|[.;,:(]|\sand\s)[\s*_]*(?:{_DONE}(?:\swith)?:?\s+{_PHASE}|{_PHASE}\s+(?:is\s)?{_DONE}\b)", re.IGNORECASE
)


def completed_by(summary: str) -> set[int]:
    """The phase that a summary opens with, and those that a clause of it says are done."""
    text = composed(without_withdrawn(summary))
    numbers = {int(found[found.lastindex or 0]) for found in _SAYS_DONE.finditer(text)}
    if (opening := _TITLE.match(text)) and not _UNFINISHED.match(" ".join(text[opening.end() :][:200].split())):
        numbers.add(int(opening[1]))
    return numbers


def completed(entries: list[LedgerEntry]) -> set[int]:
    numbers: set[int] = set()
    for entry in entries:
        # Only a summary that mentions an open phase goes through the slow patterns.
        if entry.category == COMPLETED and not numbers.issuperset(_mentioned(entry.summary)):
            numbers |= completed_by(entry.summary)
    return numbers


def _mentioned(summary: str) -> list[int]:
    return [int(number) for number in _MENTION.findall(without_withdrawn(summary))]


def highest_completed(entries: list[LedgerEntry]) -> int | None:
    return max(completed(entries), default=None)


def next_number(entries: list[LedgerEntry]) -> int:
    highest = highest_completed(entries)
    return 0 if highest is None else highest + 1


def near_miss_note(entries: list[LedgerEntry], number: int) -> str:
    """A note if an entry may have been meant to complete phase `number` or a later one."""
    for entry in reversed(entries):
        mentioned = _mentioned(entry.summary) if entry.category == COMPLETED else []
        if mentioned and mentioned[0] >= number and not completed_by(entry.summary):
            return (
                f'the entry "{shorten(entry.summary, 60)}" mentions phase {mentioned[0]} but does not complete it; '
                f'a summary that starts with "Phase {mentioned[0]} done" does'
            )
    return ""


def passed_over(document: MarkdownDocument, entries: list[LedgerEntry]) -> list[int]:
    """The document's phases that are still open, though a later one is completed."""
    done = completed(entries)
    highest = max(done, default=0)
    return sorted(number for number in _numbers_in(document) - done if number < highest)


def passed_over_in_plan(blueprint: BlueprintPaths, entries: list[LedgerEntry]) -> list[int]:
    """The same for the project's phase file. A ledger works without one, so one that cannot be read has no phases."""
    try:
        path = blueprint.phase_file
        return passed_over(MarkdownDocument.read(path, os.path.basename(path)), entries)
    except (CtxError, OSError):
        return []


def passed_over_note(numbers: list[int]) -> str:
    if not numbers:
        return ""
    if len(numbers) == 1:
        return f"Phase {numbers[0]} was passed over: no entry completes it, though a later phase is completed"
    listed = some([str(number) for number in numbers], 100)
    return f"Phases {listed} were passed over: no entry completes them, though a later phase is completed"


def _numbers_in(document: MarkdownDocument) -> set[int]:
    return {int(found[1]) for section in document.sections if (found := _TITLE.match(section.title))}


def sections_for(document: MarkdownDocument, number: int) -> list[Section]:
    return [s for s in document.sections if (found := _TITLE.match(s.title)) and int(found[1]) == number]


def is_finished(document: MarkdownDocument, number: int) -> bool:
    """Does the document have phases, and all of them before `number`?"""
    numbers = _numbers_in(document)
    return bool(numbers) and max(numbers) < number


def section_of(document: MarkdownDocument, number: int) -> Section:
    found = sections_for(document, number)
    top = min((section.level for section in found), default=0)
    found = [section for section in found if section.level == top]
    if len(found) > 1:
        raise CtxError(f"{document.name} has {len(found)} headings for Phase {number}; keep one:{slices.listed(found)}")
    if found:
        return found[0]
    raise CtxError(
        f"{document.name} has no heading for Phase {number}, which is next. Add one, or mark it as done with "
        f'`ctx append-ledger --category completed --summary "Phase {number}"`. '
        + slices.nearest(document, f"Phase {number}")
    )
