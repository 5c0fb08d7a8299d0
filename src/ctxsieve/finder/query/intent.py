"""Query intent: what a prompt's wording asks for. If it is misread, what the prompt names still ranks first.

The phrases are plain strings, since compiling them as patterns would take longer than the search.
"""

from ctxsieve.core import tokens
from ctxsieve.finder.index.stemming import stem
from ctxsieve.finder.query.prompt import Mention, Prompt

# Directions in the import graph: towards what uses something, towards what it uses, or either way.
USERS, USED, BOTH = "users", "used", "both"

_USE_VERBS = frozenset(
    "use used using call import depend dependent rely requir referenc includ consum invok instantiat rais need pull "
    "extend inherit load subclass mix drag bring lean".split()
)
_REQUESTS = "who*, what, which, where, list, find, show, every*, any*, all, tell, give"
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
_ABOUT_ITSELF = (
    "explain, walk, defin*, implement*, declared, source, open, read, look, review, bug, fix, add, write, refactor, "
    "clean, test*, how, why, what is, what s, what does, safe, mean, work, live*, "
    "정의, 설명, 뭐, 버그, 추가, 수정, 고쳐, 구현, 보여, 봐, 리팩, 테스트, 왜, 어떻게"
)
_RECENT = (
    "yesterday, recently, recent change*, recent work, recent commit*, lately, earlier, last time, last night, "
    "last week, last session, last few commits, last commit*, last change*, this morning, so far, left off, leave off, "
    "uncommitted, we just, i just, you just, were we, was i, we were working, i was working, we been, "
    "did we, did i, did you change, have we changed, have i changed, we decided, "
    "어제, 아까, 방금, 최근, 지난번, 저번, 마지막으로, 하던"
)
_ABOUT_WORK = (
    "work*, chang*, edit*, modif*, touch*, file*, decid*, cho*, agree*, left, leave, doing, do, add*, wrote, fix*, "
    "작업, 수정, 변경, 바꾼, 바뀐, 고친, 파일, 하던, 결정, 정했, 건드"
)
_QUESTION = (
    "what, which, where, why, show, list, remind, continue, pick up, resume, 뭐, 무엇, 어디, 어떤, 왜, 보여, 이어, 알려"
)
_DECISION = "decid*, decision*, cho*, agree*, why, progress, left off, leave off, 결정, 정했, 왜, 진행"
_SEEKS_CODE = (
    "where, which file*, which module*, which part*, which class, which function, which code, which piece, how do we, "
    "how does, how is, how are, what part, what code, the code, the part, the logic, the place, codebase, "
    "in this repo, in this project, implement*, 어디, 부분, 로직, 코드, 구현, 파일, 곳, 어떻게, 기능"
)
_SEEKS_NO_CODE = (
    "difference between, in general, generally, pros and cons, best way, best practice*, your last, your previous, "
    "your answer, your opinion, your explanation, you said, you mean, you think, you suggested, you were, you are, "
    "you have, what is a, what is an, what s a, git, rebase, stash, pull request, pr, commit it, commit this, "
    "commit that, commit these, commit and, commit the, commit everything, commit message, commit with, push it, "
    "push this, push to, and push, run the, run all, run it, run them, rerun, like i m, recommend, thank*, "
    "sounds good, looks good, lgtm, go ahead, how do i, how would i, how do you, let me, "
    "차이, 추천, 커밋해, 커밋하, 커밋 해, 커밋 메시지, 커밋 좀, 푸시해, 푸시하, 리베이스, 고마, 감사, 돌려, "
    "일반적, 장단점, 요약, 번역, "
    "위에, 다시 써, 다시 설명"
)
_REPLIES = frozenset(
    "yes yeah yep no nope ok okay oh ah but and so also right sure hmm 네 응 아 아니 그래 좋아 근데 그럼".split()
)
_ABOUT_TESTS = "test for, tests for, tests of, tests that, tests cover, test covers, tested, spec for, 테스트"
_ABOUT_DOCS = "docs, documentation, documented, readme, changelog, guide, 문서"


def _has(words: list[str], phrases: str) -> bool:
    """English phrases match whole words, or with a * the start of one. Korean ones match anywhere."""
    text = f" {' '.join(words)} "
    for phrase in phrases.split(", "):
        if phrase.rstrip("*") in text and (not phrase.isascii() or f" {phrase} ".replace("* ", "") in text):
            return True
    return False


def _is_question(prompt: Prompt) -> bool:
    return "?" in prompt.text or _has(prompt.words, _REQUESTS) or _has(prompt.words[:1], "is, are, does")


def direction(prompt: Prompt, mention: Mention) -> str:
    """Which way along the imports the prompt looks from `mention`; '' if it does not."""
    before = tokens.words(prompt.text[max(0, mention.start - 80) : mention.start].lower())
    after = tokens.words(prompt.text[mention.end : mention.end + 100].lower())
    if _has([*before, "_", *after], _ABOUT_USERS):
        return USERS
    if _has([*before, "_", *after], _ABOUT_USED):
        return USED
    if prompt.is_korean:
        return _korean_direction(after) if _has(before + after, _KO_USE_VERBS) else ""
    # In a prompt that says much else, a verb stands beside an ordinary word by chance.
    if mention.text.isalpha() and mention.text.islower() and prompt.subject_count > 3:
        return ""
    return _english_direction(before, after, _is_question(prompt))


def _korean_direction(after: list[str]) -> str:
    """The particle after a name tells whether it is the subject of the verb."""
    word = after[0] if after else ""
    particle = next((word.removeprefix(noun) for noun in _KO_NOUNS if word.startswith(noun)), word)
    # In "X는 누가 호출해" the subject comes later.
    has_later_subject = particle in ("은", "는") and any(later.endswith(_KO_SUBJECTS) for later in after[1:4])
    is_subject = particle in _KO_SUBJECT_PARTICLES and not has_later_subject and not _has(after[:2], "어디")
    return USED if is_subject else USERS


def _english_direction(before: list[str], after: list[str], is_question: bool) -> str:
    """USED for "what X imports" and "imported by X"; USERS for "what imports X" and "X is imported"."""
    ahead = _words_until_verb(after)
    behind = _words_until_verb(before[::-1])
    if not is_question:
        return BOTH if ahead == 0 else ""
    if behind is not None and behind <= 3 and ahead != 0:
        return USED if before[-1 - behind].endswith("ed") and "by" in before[-behind:] else USERS
    if ahead is not None and (ahead <= 3 or "it" in after[:ahead]):
        is_passive = after[ahead].endswith("ed") and after[ahead] != "need"
        return USERS if is_passive else USED
    return "" if ahead is None and behind is None else BOTH


def _words_until_verb(words: list[str]) -> int | None:
    return next((index for index, word in enumerate(words) if stem(word) in _USE_VERBS), None)


def asks_about_the_thing_itself(prompt: Prompt) -> bool:
    """As opposed to asking about the code around it."""
    return _has(prompt.words, _ABOUT_ITSELF) or not (_is_question(prompt) or prompt.is_korean)


def asks_about_recent_work(prompt: Prompt) -> bool:
    return all(_has(prompt.words, phrases) for phrases in (_RECENT, _ABOUT_WORK, _QUESTION))


def asks_about_decisions(prompt: Prompt) -> bool:
    return _has(prompt.words, _DECISION)


def search_likelihood(prompt: Prompt) -> int:
    """1 if it is worded as a search for code, -1 if as a chore or a general question, else 0."""
    if _has(prompt.words, _SEEKS_NO_CODE):
        return 0 if _has(prompt.words, _SEEKS_CODE) else -1
    return 1 if _has(prompt.words, _SEEKS_CODE) else 0


def is_a_reply(prompt: Prompt) -> bool:
    """Does it open as an answer to what the agent has just said?"""
    return bool(prompt.words) and (prompt.words[0] in _REPLIES or prompt.words[0].isdigit())


def priors(prompt: Prompt) -> tuple[float, ...]:
    """How likely the user is to mean a source file, a test, a doc and any other file."""
    return 1.0, 0.9 if _has(prompt.words, _ABOUT_TESTS) else 0.4, 1 if _has(prompt.words, _ABOUT_DOCS) else 0.45, 0.55
