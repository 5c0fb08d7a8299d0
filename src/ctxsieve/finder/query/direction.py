"""Whether a prompt asks what uses something, or what that uses."""

from ctxsieve.core import tokens
from ctxsieve.core.lazy_regex import lazy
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

# Ways to ask for the places that call something, or that use it. In the patterns, X stands for its name.
CALLS, USES = "calls", "uses"
_VERBS = {
    CALLS: "call*, invo*, instantiat*, 호출, 부르, 부른, 부름, 불러, 불리, 불려, 콜하",
    USES: "use, uses, used, using, usage*, referenc*, refs, 사용, 쓰는, 쓰고, 쓰이, 쓰여, 쓰나, 쓰지, 써, 참조",
}
_FILLERS = frozenset(
    "the a our my this that function func fn method class helper macro constructor hook named all every actually ever "
    "still currently directly really even else being getting".split()
)
_ASKS_FOR_SITES = lazy(
    r"\b(callers?|call ?sites?|invocations?|calls?|call hierarchy|usages?|uses|references|refs) (of|to|for|into) X"
    r"|^(\w+ )?(callers|call ?sites|usages) X"
    r"|X (s |and its )?(callers?|call ?sites?|usages)\b"
    r"|\b(who|whoever|what|whatever|which|where|wherever|many|any\w*|every\w+|some\w+|places?|code|functions|methods"
    r"|files|tests|find|list|show|do we)( (?!when|if|after|before|how|why|should|can|to\b)\w+){0,5}"
    r" (calls?|calling|(?<=who )called|invokes?|invoking|instantiates?|uses?|using|references?) X"
    r"|\b(where|wherever|everywhere|when|who|what|which|whether|if|many|often|places?|^is|^does)( \w+){0,4}"
    r" X( is| s| gets?| was)? (called|invoked|instantiated|used|referenced)\b(?! for)"
    r"|X( is| gets)? (called|invoked|used)( from| by| in)? (where|who|whom|what|which|anywhere)\b"
)
_KO_ASKS_FOR_SITES = (
    "누가, 누구, 어디, 어느, 어떤, 곳, 는 데, 는데가, 부분, 위치, 지점, 는 함수, 는 메, 는 코드, 는 파일, "
    "는 쪽, 는 애, 는 거, 호출처, 호출부, 호출자, 사용처, 참조처, 목록, 찾아, caller*"
)
_KO_PASSIVES = "호출되, 호출돼, 호출됨, 호출됩, 불리, 불려, 사용되, 사용돼, 쓰이, 쓰여"
_KO_ASKS_OTHERWISE = "하면, 부르면, 쓰면, 할 때, 부를 때, 호출 시, 호출시, 방법, 사용법, 는 법, 해야"
# An ordinary word is a name only if one of these, or nothing, follows it: not in "who calls the payment service".
_AFTER_A_NAME = frozenset(
    "in from and or is s get gets was called invoked used callers call anywhere anyway anymore again exactly here now "
    "please with without on at so".split()
)


def sites_asked_for(prompt: Prompt, mention: Mention) -> str:
    """CALLS if the prompt asks who calls `mention`, USES if it asks where that is used, else ''."""
    before, after = _words_around(prompt, mention)
    wanted = next((kind for kind, verbs in _VERBS.items() if has_phrase(before[-6:] + after[:6], verbs)), "")
    if not wanted:
        return ""
    if prompt.is_korean:
        is_asked = has_phrase(before + after, _KO_ASKS_FOR_SITES) and not has_phrase(after, _KO_ASKS_OTHERWISE)
        is_inward = has_phrase(after, _KO_PASSIVES) or _korean_direction(after) == USERS
        return wanted if is_asked and is_inward else ""
    before, after = ([word for word in words if word not in _FILLERS] for words in (before, after))
    ends_clause = prompt.text[mention.end : mention.end + 1] in "?.,;!\n"
    if not (mention.is_code or ends_clause or not after or after[0] in _AFTER_A_NAME):
        return ""
    return wanted if _ASKS_FOR_SITES.search(" ".join([*before, "X", *after])) else ""


def _words_around(prompt: Prompt, mention: Mention) -> tuple[list[str], list[str]]:
    before = prompt.text[max(0, mention.start - 80) : mention.start]
    return tokens.words(before.lower()), tokens.words(prompt.text[mention.end : mention.end + 100].lower())


def direction(prompt: Prompt, mention: Mention) -> str:
    """Which way along the imports the prompt looks from `mention`; '' if it does not."""
    before, after = _words_around(prompt, mention)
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
