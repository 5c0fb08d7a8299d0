"""Query intent: what a prompt's wording asks for. If it is misread, what the prompt names still ranks first.

The phrases are plain strings, since compiling them as patterns would take longer than the search.
"""

from ctxsieve.core import tokens
from ctxsieve.finder.query.prompt import Prompt

_REQUESTS = "who*, what, which, where, list, find, show, every*, any*, all, tell, give"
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
    "what, which, where, who, why, show, list, find, remind, continue, pick up, resume, "
    "뭐, 무엇, 어디, 어떤, 누가, 왜, 보여, 이어, 알려"
)
_MAX_QUESTION_WORDS = 20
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
    "push this, push to, and push, run the, run all, run it, run them, rerun, recommend, thank*, "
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


def has_phrase(words: list[str], phrases: str) -> bool:
    """English phrases match whole words, or with a * the start of one. Korean ones match anywhere."""
    text = f" {' '.join(words)} "
    for phrase in phrases.split(", "):
        if phrase.rstrip("*") in text and (not phrase.isascii() or f" {phrase} ".replace("* ", "") in text):
            return True
    return False


def is_question(prompt: Prompt) -> bool:
    return "?" in prompt.text or has_phrase(prompt.words, _REQUESTS) or has_phrase(prompt.words[:1], "is, are, does")


def asks_about_the_thing_itself(prompt: Prompt) -> bool:
    """As opposed to asking about the code around it."""
    return has_phrase(prompt.words, _ABOUT_ITSELF) or not (is_question(prompt) or prompt.is_korean)


def direct_questions(prompt: Prompt) -> list[list[str]]:
    """The words of each short sentence that asks for something outright, as opposed to musing or telling a story."""
    text = prompt.text.lower()
    for end in ("? ", ". ", "! "):
        text = text.replace(end, "\n")
    sentences = [words for words in map(tokens.words, text.split("\n")) if len(words) <= _MAX_QUESTION_WORDS]
    return [words for words in sentences if has_phrase(words if prompt.is_korean else words[:3], _QUESTION)]


def asks_about_recent_work(prompt: Prompt) -> bool:
    return any(has_phrase(words, _RECENT) and has_phrase(words, _ABOUT_WORK) for words in direct_questions(prompt))


def asks_about_decisions(prompt: Prompt) -> bool:
    return has_phrase(prompt.words, _DECISION)


def search_likelihood(prompt: Prompt) -> int:
    """1 if it is worded as a search for code, -1 if as a chore or a general question, else 0."""
    if has_phrase(prompt.words, _SEEKS_NO_CODE):
        return 0 if has_phrase(prompt.words, _SEEKS_CODE) else -1
    return 1 if has_phrase(prompt.words, _SEEKS_CODE) else 0


def is_a_reply(prompt: Prompt) -> bool:
    """Does it open as an answer to what the agent has just said?"""
    return bool(prompt.words) and (prompt.words[0] in _REPLIES or prompt.words[0].isdigit())


def priors(prompt: Prompt) -> tuple[float, ...]:
    """How likely the user is to mean a source file, a test, a doc, any other file and a vendored one."""
    tests = 0.9 if has_phrase(prompt.words, _ABOUT_TESTS) else 0.4
    return 1.0, tests, 1 if has_phrase(prompt.words, _ABOUT_DOCS) else 0.35, 0.55, 0.35
