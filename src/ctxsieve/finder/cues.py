"""What a prompt's wording asks for. If a cue is missed or misread, what the prompt names still comes first."""

from __future__ import annotations

from ctxsieve.core.patterns import lazy
from ctxsieve.finder.prompt import Mention, Prompt

USERS, USED, BOTH = "users", "used", "both"

_VERB = (
    r"\b(?:us(?:e|es|ed|ing)|call(?:s|ed|ing)?|import(?:s|ed|ing)?|depend(?:s|ing|ent)?|rel(?:y|ies|ying)"
    r"|(?:requir|referenc|includ|consum|invok|instantiat|rais)(?:e|es|ed|ing)|(?:need|pull|extend|inherit|load)s?"
    r"|(?:pull|load|extend|need)(?:ed|ing)|subclass(?:es|ed)?|implements|built on|lean(?:s)? on|mix(?:es"
    r"|ed)? in|drags?|brings? in)\b"
)
_RELATES = lazy(_VERB)
_ASKS = lazy(r"\?|\b(?:who|what|which|where|list|find|show|every\w*|any\w*|all|tell|give)\b")
_OF_USERS = lazy(
    r"\b(?:callers?|call ?sites?|usages?|uses of|users of|consumers|dependents|importers|references|refs|impact\w*"
    r"|affect\w*|blast radius|(?:would|will|might|could|what) (?:\w+ )?breaks?|reverse dep\w*|unused|dead code|fallout"
    r"|(?:files|places|else|what) .{0,30}\b(?:update|touch|change|fix)\W*$|who\b"
    r"|implementors|implementations of|subclasses|safe to (?:delete|remove|drop|rename))\b"
    r"|영향|사용처|호출처|호출부|참조처|깨지|깨질|깨져|쓰이|쓰여|사용되|호출되|불리|안 쓰"
)
_OF_USED = lazy(
    r"\b(?:dependencies|deps|imports (?:of|in|for|from|at)|'s (?:\w+ )?imports|import list)\b|의존성|임포트 목록"
)
_KO_VERB = lazy(r"쓰는|쓰고|쓰나|써|쓰지|사용|호출|부르|불러|참조|의존|임포트|import|가져|끌어|상속|필요로")
_KO_SUBJECT = lazy(r"[`'\")]*(?: ?(?:파일|모듈|함수|클래스))?(?:[이가은는]|에서)")
_ITSELF = lazy(
    r"\b(?:explain|walk|defin\w+|implement\w*|declared|source|open|read|look|review|bug|fix|add|write|refactor|clean"
    r"|tests?|how|why|what is|what's|do\W*$|safe|mean|work|live)\b|정의|설명|뭐|버그|추가|수정|고쳐|구현|보여"
    r"|봐|리팩|테스트|왜|어떻게"
)
_RECENT = lazy(
    r"\b(?:yesterday|recent(?:ly)?|lately|earlier|last (?:time|night|week|session|few|commit|change|edit)s?"
    r"|this morning|so far|left off|uncommitted|(?:we|i|you)(?:'ve| have| were| was| had)? (?:just |been "
    r"|last )+\w+(?:ed|ing)"
    r"|(?:did|were|was|have) (?:we|i|you) (?:\w+ )?(?:chang|work|do|touch|edit|decid|cho|modif|agree)\w*)\b"
    r"|어제|아까|방금|최근|지난번|저번|마지막으로|하던"
)
_ABOUT_WORK = lazy(
    r"\b(?:what|which|where|why|show|list|remind|continue|pick up|resume)\b|뭐|무엇|어디|어떤|왜|보여|이어|파일"
)
_DECISION = lazy(r"\b(?:decid|decision|cho[so]|agree|why|progress|left off|status)|결정|정했|왜|진행")
_SEEKS_CODE = lazy(
    r"\b(?:where|which (?:file|module|part|class|function|code|piece)|how (?:do we|does|is|are)|what (?:\w+s"
    r"|part|code)\b"
    r"|the (?:code|part|logic|place|bit)|codebase|in this (?:repo|project)|implement)"
    r"|어디|부분|로직|코드|구현|파일|곳|어떻게"
)
_SEEKS_NO_CODE = lazy(
    r"\b(?:difference between|in general|generally|pros and cons|best (?:way|practice)|your (?:last|previous|answer"
    r"|opinion|explanation)|you (?:said|mean|think|suggested)|what (?:is|are|'s) an? |git |rebase|stash"
    r"|pull request|\bpr\b|(?:commit|push)(?: (?:it|this|that|these|them|and|to|with|the|every|all|what"
    r"|message)|\W*$)|(?:re)?run (?:the |all |it|them)|like i'm|recommend|thank|sounds good|looks good"
    r"|lgtm|go ahead"
    r"|how (?:do|can|would|should) (?:i|you)\b|let me\b|mean\?)"
    r"|차이|추천|커밋 ?(?:해|하|메시지|좀)|푸시 ?[해하]|위에|다시 (?:써|설명|말)|리베이스|고마|감사|돌려|일반적"
    r"|장단점|요약|번역"
)
_ABOUT_TESTS, _ABOUT_DOCS = (
    lazy(r"\b(?:tests?|specs?) (?:for|of|that|cover)|\btested\b|테스트"),
    lazy(r"\b(?:docs|documentation|documented|readme|changelog|guide)\b|문서"),
)


def direction(prompt: Prompt, mention: Mention) -> str:
    """Which way along the imports the prompt looks from `mention`; '' if it does not."""
    text = prompt.text.lower()
    before, after = text[max(0, mention.start - 80) : mention.start], text[mention.end : mention.end + 80]
    around = f"{before} _ {after}"
    if _OF_USERS.search(around):
        return USERS
    if _OF_USED.search(around):
        return USED
    if prompt.is_korean:
        if not _KO_VERB.search(around):
            return ""
        return USED if _KO_SUBJECT.match(after) and "어디" not in after[:12] else USERS
    # Beside an ordinary word, in a prompt that says much else, the verb is chance.
    if mention.text.isalpha() and mention.text.islower() and sum(idea.is_subject for idea in prompt.ideas) > 3:
        return ""
    # "what X imports" and "imported by X" look down; "what imports X" and "X is imported" look up.
    verb = _RELATES.search(after)
    earlier = [*_RELATES.finditer(before)]
    if not _ASKS.search(text):
        return BOTH if verb else ""
    if earlier and before[earlier[-1].end() :].count(" ") <= 4 and not (verb and verb.start() < 3):
        return USED if earlier[-1][0].endswith("ed") and " by " in before[earlier[-1].end() :] else USERS
    if verb and after[: verb.start()].count(" ") <= 4:
        return USERS if verb[0].endswith("ed") else USED
    return BOTH if verb or earlier else ""


def asks_about_the_thing_itself(prompt: Prompt) -> bool:
    """As opposed to its surroundings."""
    text = prompt.text.lower()
    return bool(_ITSELF.search(text)) or not (_ASKS.search(text) or prompt.is_korean)


def asks_about_recent_work(prompt: Prompt) -> bool:
    text = prompt.text.lower()
    return bool(_RECENT.search(text) and _ABOUT_WORK.search(text))


def asks_about_decisions(prompt: Prompt) -> bool:
    return bool(_DECISION.search(prompt.text.lower()))


def leaning(prompt: Prompt) -> int:
    """1 if it is worded as a search for code, -1 if as a chore or a general question, else 0."""
    text = prompt.text.lower()
    return bool(_SEEKS_CODE.search(text)) - bool(_SEEKS_NO_CODE.search(text))


def priors(prompt: Prompt) -> tuple[float, ...]:
    """How likely each role of file is to be meant."""
    text = prompt.text.lower()
    return 1.0, 0.9 if _ABOUT_TESTS.search(text) else 0.4, 1.0 if _ABOUT_DOCS.search(text) else 0.45, 0.55
