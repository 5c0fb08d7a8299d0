"""Wordings that suggest which of the user's sentences matter, in English and Korean.

They only choose what fits into a snapshot. Nothing is labelled by them, so a wrong guess costs room and not truth.
"""

from ctxsieve.core.lazy_regex import lazy

_CLAUSE_START = r"(?:^|[,;:(.!] ?|\s[-–—]+\s|\b(?:and|but|so|also|please|just|ok|okay|let'?s|we|you) )"

# Meant to hold beyond the task in hand.
LASTING = lazy(
    rf"(?im){_CLAUSE_START}(?:always|never|do not|don'?t (?!know|think|worry|see|understand|need|have|get|like|care)"
    r"|only (?:use|edit|touch|change|run|commit)|stop \w+ing|no more|remember|stick to)\b|^avoid\b"
    r"|\b(?:from now on|going forward|in (?:the )?future|at all times|every time|whenever|each time|off[- ]limits"
    r"|must(?:n'?t)?|should(?: always| never| not|n'?t)|not allowed|let'?s not|(?:i|we) (?:prefer|don'?t want)"
    r"|before (?:you )?(?:commit|push)\w*|leave .{1,60} (?:alone|as is)|rules? (?:for|of) th\w+)\b"
    r"|지[는도]? ?(?:마(?:[라세십요]|\b)|말[고아것자라도 ])|금지|면 ?안 ?(?:돼|됩|된다)|그대로 ?(?:둬|두)"
    r"|항상|언제나|반드시|절대|무조건|앞으로|이제부터|지금부터|매번|때마다|규칙"
)
# A ban on all change lasts only until the user asks for one.
FOR_ONE_TURN = lazy(r"(?i)(?:don'?t|do not) \w+ (?:anything|any code)(?! (?:in|under|outside|else|that)\b)|아무 ?것도")
# A requirement, a choice, a permission or a change of mind.
DECIDING = lazy(
    r"(?i)\b(?:should|need to|ha(?:s|ve) to|make sure|ensure|keep|use|prefer|rather|instead|not|no|only|decided|agreed"
    r"|go with|(?:name|call) it|switch|actually|after all|scratch|forget|ignore|never ?mind|second thought|changed my"
    r"|you (?:can|may)|feel free|go ahead|no longer|any ?more|(?:is|are|it's) (?:ok|okay|fine|allowed))\b|n't\b"
    r"|야 ?(?:해|돼|한다|함|합니다|됩니다)|로 ?(?:하자|가자|해|합시다|갑시다|결정|통일)"
    r"|기로|쓰자|써 ?줘|사용|대신|말고|꼭"
    r"|도 ?(?:돼|됩|된다|됨|괜찮|좋)|않아도|아니[다야,. ]|사실|역시|취소|잊어|무시|만 "
)
# Takes back what was said just before, without naming it.
TAKES_BACK = lazy(
    r"(?i)\b(?:actually|scratch|forget|ignore|cancel|never ?mind|second thought|changed my|wait|sorry|i meant?)\b"
    r"|^no\b|아니[다야,. ]|방금|취소|사실|역시"
)
QUESTION = lazy(r"(?i)[?？]\W{0,3}$|^(?:why|what|how|where|which|who|is|are|does|did)\b|(?:나요|까요?|는지|니)\W{0,3}$")
POLITE_REQUEST = lazy(r"(?i)\b(?:can|could|would|will|shall) (?:you|we)\b|줄래|주실래|줄 수|주시겠")

# The two labels that a user can give.
GOAL = lazy(r"(?i)\s*(?:/goal\s|(?:new )?goal ?:|목표 ?:)")
RULES = lazy(r"(?im)^[ \t#*]*(?:rules|규칙)\** ?:\**")

# In a very long conversation, a message from the middle is read only if it has one of these.
WORTH_READING = (
    *("never", "always", "don_t", "do not", "must", "from now on", "rules:", "goal"),
    *("actually", "after all", "instead", "you can", "you may", "no longer"),
    *("지 마", "지 말", "항상", "절대", "금지", "앞으로", "규칙", "목표", "도 돼", "도 됩", "취소", "대신"),
)

# One of these, with nothing but small talk round it, answers the agent and means nothing without its question.
CHOICES = frozenset("first second third b c 1 2 3 4 1번 2번 3번 1번으로 2번으로 3번으로".split())
YES_OR_NO = CHOICES | frozenset(
    "yes yeah yep yup y sure no nope n ok okay k ahead do proceed both option agreed "
    "네 넵 예 응 ㅇㅇ ㅇㅋ 오케이 그래 좋아 좋아요 아니 아니요 아니오 그렇게 진행 진행해 진행해줘".split()
)
THANKS = frozenset("thanks thank thx ty 고마워 고마워요 고맙습니다 감사 감사합니다 수고 수고했어".split())
SMALL_TALK = THANKS | frozenset(
    "hi hello hey yo morning good afternoon evening you great nice cool awesome perfect lgtm fine right well done "
    "please pls go on continue it that this the a one so much lot looks sounds lol haha wow oh ah hmm and let lets s "
    "work job how are today there again try keep going carry i m back all very really makes sense got now then was "
    "안녕 안녕하세요 좋네 좋네요 좋습니다 계속 계속해 다시 잘했어 정말 너무 해줘 해 줘 주세요".split()
)
HOST_COMMANDS = frozenset("/exit /quit /clear /compact /context /cost /help /model /resume /status /usage".split())
# Words that do not say what a sentence is about.
COMMON = frozenset(
    "an to of in for with at by from as is be or not don t never always must should can may we our my your me use "
    "using touch edit change modify file files folder any anything only just also but make sure actually instead "
    "rather than want will ll longer more anymore what about after if when they them these those have has need "
    "yet are were new add like some into other see get "
    "절대 항상 반드시 앞으로 이제 사실 그냥 역시 말고 대신 파일 폴더 수정 변경 사용 하지 마세 해도 됩니".split()
)
