"""Which phase the ledger has completed, and the section of the next."""

import re

from ctxsieve.blueprint import slices
from ctxsieve.blueprint.document import MarkdownDocument, Section
from ctxsieve.blueprint.ledger.entries import COMPLETED, LedgerEntry
from ctxsieve.core.errors import CtxError
from ctxsieve.core.formatting import shorten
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


def completed_by(summary: str) -> int | None:
    """The highest phase that a summary opens with, or that a clause of it says is done."""
    text = composed(summary)
    numbers = [int(found[found.lastindex or 0]) for found in _SAYS_DONE.finditer(text)]
    if (opening := _TITLE.match(text)) and not _UNFINISHED.match(" ".join(text[opening.end() :][:200].split())):
        numbers.append(int(opening[1]))
    return max(numbers, default=None)


def highest_completed(entries: list[LedgerEntry]) -> int | None:
    found = ((_MENTION.findall(entry.summary), entry.summary) for entry in entries if entry.category == COMPLETED)
    mentions = [(max(map(int, numbers)), summary) for numbers, summary in found if numbers]
    highest = -1
    # Highest mention first, so that few summaries of a long ledger go through the slow patterns.
    for mentioned, summary in sorted(mentions, reverse=True):
        if mentioned > highest and (number := completed_by(summary)) is not None:
            highest = max(highest, number)
    return None if highest < 0 else highest


def next_number(entries: list[LedgerEntry]) -> int:
    highest = highest_completed(entries)
    return 0 if highest is None else highest + 1


def near_miss_note(entries: list[LedgerEntry], number: int) -> str:
    """A note if an entry may have been meant to complete phase `number` or a later one."""
    for entry in reversed(entries):
        found = entry.category == COMPLETED and _MENTION.search(entry.summary)
        if found and int(found[1]) >= number and completed_by(entry.summary) is None:
            return (
                f'the entry "{shorten(entry.summary, 60)}" mentions phase {found[1]} but does not complete it; '
                f'a summary that starts with "Phase {found[1]} done" does'
            )
    return ""


def sections_for(document: MarkdownDocument, number: int) -> list[Section]:
    return [s for s in document.sections if (found := _TITLE.match(s.title)) and int(found[1]) == number]


def is_finished(document: MarkdownDocument, number: int) -> bool:
    """Does the document have phases, and all of them before `number`?"""
    numbers = [int(found[1]) for section in document.sections if (found := _TITLE.match(section.title))]
    return bool(numbers) and max(numbers) < number


def section_of(document: MarkdownDocument, number: int) -> Section:
    found = sections_for(document, number)
    top = min((section.level for section in found), default=0)
    found = [section for section in found if section.level == top]
    if len(found) > 1:
        raise CtxError(f"{document.name} has {len(found)} headings for Phase {number}; keep one:{slices.listed(found)}")
    if found:
        return found[0]
    if is_finished(document, number):
        raise CtxError(f"every phase of {document.name} is completed; add a heading for Phase {number} to go on")
    raise CtxError(
        f"{document.name} has no heading for Phase {number}, which is next. Add one, or pass it over with "
        f'`ctx append-ledger --category completed --summary "Phase {number}"`. '
        + slices.nearest(document, f"Phase {number}")
    )
