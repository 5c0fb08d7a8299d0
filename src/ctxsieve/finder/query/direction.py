"""Whether a prompt asks what uses something, or what that uses."""

from ctxsieve.core import tokens
from ctxsieve.finder.index.stemming import stem
from ctxsieve.finder.query.intent import has_phrase, is_question
from ctxsieve.finder.query.prompt import Mention, Prompt

# Directions in the import graph: towards what uses something, towards what it uses, or either way.
USERS, USED, BOTH = "users", "used", "both"

_USE_VERBS = frozenset(
    "use used using call import depend dependent rely requir referenc includ consum invok instantiat rais need pull "
    "extend inherit load subclass mix drag bring lean".split()
)
_ABOUT_USERS = (
    "caller*, call site*, callsite*, usage*, uses of, users of, consumers, dependents, importers, references, refs, "
    "impact*, affect*, blast radius, would break, will break, might break, could break, what breaks, reverse dep*, "
    "unused, dead code, fallout, who, whom, to touch, to update, rename, renaming, implementors, implementations of, "
    "subclasses, safe to delete, safe to remove, "
    "영향, 사용처, 호출처, 호출부, 참조처, 깨지, 깨질, 깨져, 쓰이, 쓰여, 사용되, 호출되, 불리, 안 쓰"
)
_ABOUT_USED = "dependencies, deps, imports of, imports in, imports for, s imports, import list, 의존성, 임포트 목록"
_KO_USE_VERBS = (
    "쓰는, 쓰고, 쓰나, 써, 쓰지, 사용, 호출, 부르, 불러, 참조, 의존, 임포트, import*, 가져, 끌어, 상속, 필요로"
)
_KO_NOUNS = ("파일", "모듈", "함수", "클래스")
_KO_SUBJECT_PARTICLES = ("이", "가", "은", "는", "에서")
_KO_SUBJECTS = ("누가", "뭐가", "것이", "곳이", "파일이", "모듈이", "함수가", "클래스가", "코드가", "에서")


def direction(prompt: Prompt, mention: Mention) -> str:
    """Which way along the imports the prompt looks from `mention`; '' if it does not."""
    before = tokens.words(prompt.text[max(0, mention.start - 80) : mention.start].lower())
    after = tokens.words(prompt.text[mention.end : mention.end + 100].lower())
    if has_phrase([*before, "_", *after], _ABOUT_USERS):
        return USERS
    if has_phrase([*before, "_", *after], _ABOUT_USED):
        return USED
    if prompt.is_korean:
        return _korean_direction(after) if has_phrase(before + after, _KO_USE_VERBS) else ""
    # In a prompt that says much else, a verb stands beside an ordinary word by chance.
    if mention.text.isalpha() and mention.text.islower() and prompt.subject_count > 3:
        return ""
    return _english_direction(before, after, is_question(prompt))


def _korean_direction(after: list[str]) -> str:
    """The particle after a name tells whether it is the subject of the verb."""
    word = after[0] if after else ""
    particle = next((word.removeprefix(noun) for noun in _KO_NOUNS if word.startswith(noun)), word)
    # In "X는 누가 호출해" the subject comes later.
    has_later_subject = particle in ("은", "는") and any(later.endswith(_KO_SUBJECTS) for later in after[1:4])
    is_subject = particle in _KO_SUBJECT_PARTICLES and not has_later_subject and not has_phrase(after[:2], "어디")
    return USED if is_subject else USERS


def _english_direction(before: list[str], after: list[str], is_asked: bool) -> str:
    """USED for "what X imports" and "imported by X"; USERS for "what imports X" and "X is imported"."""
    ahead = _words_until_verb(after)
    behind = _words_until_verb(before[::-1])
    if not is_asked:
        return BOTH if ahead == 0 else ""
    if behind is not None and behind <= 3 and ahead != 0:
        return USED if before[-1 - behind].endswith("ed") and "by" in before[-behind:] else USERS
    if ahead is not None and (ahead <= 3 or "it" in after[:ahead]):
        is_passive = after[ahead].endswith("ed") and after[ahead] != "need"
        return USERS if is_passive else USED
    return "" if ahead is None and behind is None else BOTH


def _words_until_verb(words: list[str]) -> int | None:
    return next((index for index, word in enumerate(words) if stem(word) in _USE_VERBS), None)
