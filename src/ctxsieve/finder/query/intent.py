"""What a prompt's wording asks for. If a cue is missed or misread, what the prompt names still comes first.

Cues are plain phrases, since compiling them as patterns would take longer than the search.
"""

from __future__ import annotations

from ctxsieve.core import tokens
from ctxsieve.finder.index.stemming import stem
from ctxsieve.finder.query.prompt import Mention, Prompt

USERS, USED, BOTH = "users", "used", "both"


_VERBS = frozenset(
    "use used using call import depend dependent rely requir referenc includ consum invok instantiat rais need pull "
    "extend inherit load subclass mix drag bring lean".split()
)
_ASKS = "who*, what, which, where, list, find, show, every*, any*, all, tell, give"
_OF_USERS = (
    "caller*, call site*, callsite*, usage*, uses of, users of, consumers, dependents, importers, references, refs, "
    "impact*, affect*, blast radius, would break, will break, might break, could break, what breaks, reverse dep*, "
    "unused, dead code, fallout, who, whom, to touch, to update, rename, renaming, implementors, implementations of, "
    "subclasses, safe to delete, safe to remove, "
    "영향, 사용처, 호출처, 호출부, 참조처, 깨지, 깨질, 깨져, 쓰이, 쓰여, 사용되, 호출되, 불리, 안 쓰"
)
_OF_USED = "dependencies, deps, imports of, imports in, imports for, s imports, import list, 의존성, 임포트 목록"
_KO_VERBS = "쓰는, 쓰고, 쓰나, 써, 쓰지, 사용, 호출, 부르, 불러, 참조, 의존, 임포트, import*, 가져, 끌어, 상속, 필요로"
_KO_NOUNS, _KO_SUBJECT = ("파일", "모듈", "함수", "클래스"), ("이", "가", "은", "는", "에서")
_KO_DOER = ("누가", "뭐가", "것이", "곳이", "파일이", "모듈이", "함수가", "클래스가", "코드가", "에서")
_ITSELF = (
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


def _asks(prompt: Prompt) -> bool:
    return "?" in prompt.text or _has(prompt.words, _ASKS) or _has(prompt.words[:1], "is, are, does")


def direction(prompt: Prompt, mention: Mention) -> str:
    """Which way along the imports the prompt looks from `mention`; '' if it does not."""
    before = tokens.words(prompt.text[max(0, mention.start - 80) : mention.start].lower())
    after = tokens.words(prompt.text[mention.end : mention.end + 100].lower())
    if _has([*before, "_", *after], _OF_USERS):
        return USERS
    if _has([*before, "_", *after], _OF_USED):
        return USED
    if prompt.is_korean:
        particle = (
            next((after[0].removeprefix(noun) for noun in _KO_NOUNS if after[0].startswith(noun)), after[0])
            if after
            else ""
        )
        # In "X는 누가 호출해" the subject comes later.
        has_other = _has(after[:2], "어디") or (
            particle in ("은", "는") and any(w.endswith(_KO_DOER) for w in after[1:4])
        )
        is_subject = particle in _KO_SUBJECT and not has_other
        return (USED if is_subject else USERS) * _has(before + after, _KO_VERBS)
    # Beside an ordinary word, in a prompt that says much else, the verb is chance.
    if mention.text.isalpha() and mention.text.islower() and sum(idea.is_subject for idea in prompt.ideas) > 3:
        return ""
    ahead, behind = ([at for at, word in enumerate(words) if stem(word) in _VERBS] for words in (after, before[::-1]))
    if not _asks(prompt):
        return BOTH * (ahead[:1] == [0])
    # "what X imports" and "imported by X" look down; "what imports X" and "X is imported" look up.
    if behind and behind[0] <= 3 and ahead[:1] != [0]:
        return USED if before[-1 - behind[0]].endswith("ed") and "by" in before[-behind[0] :] else USERS
    if ahead and (ahead[0] <= 3 or "it" in after[: ahead[0]]):
        is_passive = after[ahead[0]].endswith("ed") and after[ahead[0]] != "need"
        return USERS if is_passive else USED
    return BOTH * bool(ahead or behind)


def asks_about_the_thing_itself(prompt: Prompt) -> bool:
    """As opposed to its surroundings."""
    return _has(prompt.words, _ITSELF) or not (_asks(prompt) or prompt.is_korean)


def asks_about_recent_work(prompt: Prompt) -> bool:
    return all(_has(prompt.words, phrases) for phrases in (_RECENT, _ABOUT_WORK, _QUESTION))


def asks_about_decisions(prompt: Prompt) -> bool:
    return _has(prompt.words, _DECISION)


def search_likelihood(prompt: Prompt) -> int:
    """1 if it is worded as a search for code, -1 if as a chore or a general question, else 0."""
    return _has(prompt.words, _SEEKS_CODE) - _has(prompt.words, _SEEKS_NO_CODE)


def is_a_reply(prompt: Prompt) -> bool:
    """Does it open as an answer to what the agent has just said?"""
    return bool(prompt.words) and (prompt.words[0] in _REPLIES or prompt.words[0].isdigit())


def priors(prompt: Prompt) -> tuple[float, ...]:
    """How likely each role of file is to be meant."""
    return 1.0, 0.9 if _has(prompt.words, _ABOUT_TESTS) else 0.4, 1 if _has(prompt.words, _ABOUT_DOCS) else 0.45, 0.55
