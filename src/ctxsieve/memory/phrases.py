"""How people word instructions, changes of mind and small talk, in English and Korean."""

import re


def _any(words: str) -> str:
    return f"(?:{'|'.join(word.strip() for word in words.split(','))})"


def _compile(*patterns: str) -> re.Pattern[str]:
    return re.compile("|".join(patterns), re.IGNORECASE)


def _clause(*openings: str) -> str:
    """A clause that begins in one of these ways, as an order does."""
    joined = r"\s(?:and|but|so)\s(?=please|do not|don'?t|never|always|only|leave|let'?s|make sure)|\((?=do|never)"
    return rf"(?:^|[,;:]\s*|\s[-–—]+\s|{joined})(?:{_FILLER}[,:!]?\s+){{0,4}}(?:{'|'.join(openings)})"


_FILLER = _any(
    "please, pls, and, but, also, so, ok, okay, oh, now, just, then, yes, yeah, no, nope, well, hm+, wait, btw, "
    "actually, again, important, note, rule, remember, reminder, one more thing, from now on, going forward, "
    "whatever you do, by the way, for now, can you, could you, you should, we should, i'd, i would, let'?s"
)
_NOT_AN_ORDER = _any(
    "know, think, worry, mind, see, understand, get, remember, care, believe, recall, bother, seem, like, feel, "
    "have, need, really, even, currently, actually, quite, yet, we, you, they, i"
)
_ACTION = _any(
    "use, touch, edit, change, modify, commit, push, add, run, delete, remove, write, create, call, import, install, "
    "merge, rename, break, log, skip, ask, depend, exceed, deploy, upgrade, mock, print"
)
_REPORTING_VERB = r"\w+(?:[^s]s|ed)\b"  # as in "never returns" and "always failed"
# A Korean sentence that tells someone to do something, by its ending.
_KO_MUST = r"야 ?(?:해요?|돼요?|한다|함|합니다|됩니다)"
_KO_ORDER = (
    rf"(?:줘요?|세요|십시오|[해써하쓰가두][라자]|시다|것|도록|{_KO_MUST}|(?<!실패)(?<!발생)해"
    rf"|[써둬려켜봐뤄춰겨워꿔쳐]|바람)\W*$"
)

FORBIDS = _compile(
    _clause(
        rf"(?:do not|don'?t)(?: ever)? (?!{_NOT_AN_ORDER}\b)",
        rf"never,? (?!mind|{_REPORTING_VERB})|(?:we|you) (?:never|don't|do not) {_ACTION}\b",
        r"avoid |(?:stop|quit) \w+ing\b|no more |hands off|stay (?:out|away)|under no circ|refrain |hold off"
        r"|steer clear",
        r"no (?:new|extra|other|additional|external|third|breaking|force)\b|try not to|no (?:\S+ ){1,4}please",
        r"leave .{1,80}(?:alone|as is|as it is|as they are|untouched|unchanged)",
    ),
    r"\b(?:let'?s not|(?:can|could|would) you (?:please )?not|must ?(?:not|n't|never)|rather (?:you|we) (?:not"
    r"|didn't))\b",
    rf"\bshould ?(?:never|not|n't) (?:be \w+ed|{_ACTION})\b",
    rf"\b(?:we|you) (?:can't|cannot|may not|are not to) {_ACTION}\b|\b(?:i|we) (?:don't|do not|never) want\b",
    r"\b(?:off[- ]limits|(?:is|are) (?:not allowed|forbidden|banned|frozen|read-only|out of scope))\b",
    r"^(?!i |we |it |th).{0,200}\bwithout (?:touching|changing|modifying|breaking|adding|editing|using)\b",
    r"(?<!걱정하)(?<!신경 쓰)(?<!신경쓰)지[는도]? ?(?:마(?:[라세십요]|\b)|말[고아것자라도 ])|금지(?![어된])"
    r"|지 ?않(?:도록|게)|선 안",
    r"[으하리꾸쓰우치]면 ?안 ?(?:돼|됩|된다|됨)(?![서는])|그대로 ?(?:둬|두|놔)",
    r"ㄴㄴ|삼가|지양|자제|그만 ?\S|피해 ?(?:줘|주)|안 \S+으면 (?:좋|해)|까지.{1,30}보류",
)
REQUIRES = _compile(
    _clause(
        rf"(?:we |you )?(?:always (?!{_REPORTING_VERB}|fun|nice|good|the|a\b)|only {_ACTION}\b)",
        r"keep (?!going|\w+ing\b|it up)|stick (?:to|with) |(?:i |we )?(?:prefer |rather )|follow ",
        r"(?:make sure|ensure|be sure) (?:to|that|you|we|all|every)\b|remember (?:to|that)\b",
        r"(?:ask|check with) (?:me )?(?:before|first)",
        r"(?:answer|reply|respond|write)(?: \w+){0,3} in (?:english|korean|japanese|chinese|german|french|spanish)",
        r"(?:whenever|every time|each time|before) (?:you|\w+ing)\b.{1,80},",
        rf"{_ACTION} .{{1,80}} (?:before|after) (?:every|each|you|committing|pushing)\b",
        r"(?:all|every|any|each|new) (?:\S+ ){1,4}(?:should|needs?|ha(?:s|ve) to|gets?|go(?:es)? in)\b",
    ),
    r"\b(?:from now on|going forward|in (?:the )?future|at all times|should always|as a rule|by convention)\b",
    r"\bmust (?!have \w+ed|be (?:a|the|some)\b)|\b(?:has|have|needs?) to (?:stay|remain|keep|support)\b",
    r"\b(?:always|never|we)\b.{1,80}\bin this (?:codebase|repo|project)\b|^(?:rule|constraint|requirement"
    r"|convention)s?: ",
    rf"(?:항상|언제나|반드시|무조건|앞으로(?! 가)|이제부터|지금부터|매번|때마다|절대(?! ?[경값])|유지|전에는?"
    rf"|때는).{{0,120}}{_KO_ORDER}",
    rf"(?:한국어|영어)로.{{0,40}}{_KO_ORDER}|^(?!나 |저 |내가|제가).*{_KO_MUST}\W*$|선호|(?:에서"
    rf"|안에서)만 .{{1,30}}{_KO_ORDER}",
    r"만 (?:사용|써|쓰|수정|고쳐)|필수|[할쓸킬] 것\W*$|^(?:규칙|제약|원칙) ?: ",
)
CHOOSES = _compile(
    _clause(
        r"(?:we'll |we will |we're going to |i want to |i want you to )?(?:use (?!\S+ to (?:find|search|look"
        r"|check|see))"
        r"|go (?:back )?(?:with|for) |(?:go back|switch(?: back| over)?(?: from \S+)?) to (?!.*\b(?:branch|main"
        r"|master)\b)"
        r"|stay (?:with|on) )",
        r"(?:set|make|change) (?:the )?\S+(?: \S+)? (?:to |at )?\d|make (?:it|that) \d|(?:name|call) (?:it|them) ",
        r"(?:store|put|return|write|do|keep|go)\b.{1,120}\b(?:instead|rather than)\b|we use \D|\S+ it is\W*$",
    ),
    r"\b(?:(?:we|i)(?:'ve| have)? (?:decided|agreed|chose|settled)|(?:we're|we are|i'm) going with)\b|^decision:",
    r"^\w+,? not \w+\W*$|changed? my mind\W+\w",
    r"로 ?(?:하자|가자|합시다|갑시다|할게|갈게|간다|결정|정했|통일|바꾸자|변경하자)|기로 (?:했|하자|함|결정)|는 걸로",
    rf"쓰자|사용하자|씁시다|사용합시다|쓸게|(?<!그거 )(?<!이거 )(?:대신|말고).{{1,80}}{_KO_ORDER}"
    rf"|\d\S*로 (?:바꿔|변경해)",
    r"(?:(?<!나 )써|사용해|사용하|쓰)(?: ?줘| ?주세요|세요|라)?\W*$",
)
OPENS_RULES = _compile(
    r"(?:\w+ ){0,3}(?:rules?|constraints?|conventions?|guidelines?|규칙|제약|원칙|주의 ?사항)[^:]{0,30}:\W*$"
)
# Too weak to call a sentence an instruction, but a reason to keep it while there is space.
MAY_INSTRUCT = _compile(
    r"\b(?:no|not|never|always|only|all|every|any|should|must|need|have to|prefer|rather|please|before|unless|until)\b",
    r"n't\b|[은는] |안 |말|항상|꼭|만 |전에|좋겠|주세요",
)
PERMITS = _compile(
    r"\b(?:you(?: can| may| are free to|'re free to)|feel free|go ahead and|no longer|any ?more|no need to)\b",
    r"\b(?:it's|it is|is|are)(?: now)? (?:ok|okay|fine|allowed)\b",
    r"\b(?:forget|ignore|drop|scratch|lift) (?:what i said|my|the rule|that rule|about)\b",
    r"[해써어아쳐꿔려워]도 ?(?:돼|됩|된다|됨|괜찮|좋)|않아도|취소|무시해|해제|잊어|알아서",
)
ONLY_LOOKS = _compile(r"\b(?:read|look|see|find|check|open|refer|reference|example|copy|call)\b|읽|봐도|보고|참고|참조")
ABOUT_USING = _compile(r"\b(?:us(?:e|ing)|add|install|import|depend|switch|go with)\b|쓰지|쓰면|사용|추가|도입")
# Bans that last until the user moves on: of all change, or of one step.
JUST_LOOK = _compile(
    r"(?:don'?t|do not) \w+ (?:anything|any (?:code|changes|files))"
    r"(?! (?:in|under|outside|inside|else|that|related)\b)",
    r"아무 ?것도",
)
NOT_YET = _compile(r"\byet\b|아직")
BANNED_VERB = _compile(r"(?:don'?t|\bnot) (\w+)", r"\b(\w{1,30}?)[은는을를]? ?하지 ?[마말]")
# The verb of an order, and not the noun of "commit messages should be short".
ORDERED_VERB = _compile(
    rf"(?:^|[,;:] |\b(?:and|then|you can|you may) )(?:(?:{_FILLER}|go ahead and|you can)[,:!]? ){{0,4}}"
    r"([a-z]+)\b(?! [가-힣]| (?:\w+ )?(?:should|must|is|are|was|were|looks?|needs?|failed)\b)",
    r"\b(\w{1,30}?)[을를도]? ?(?:(?:좀|진행|시작) ?)?(?:해(?![서야])|하자|하세요|합시다|하고)",
)
ONLY_IN_PART = _compile(r"\b(?:only|just|once|this time|except|one)\b", r"이번만?|한 ?번만|[^지]만 ")
CHANGES_MIND = _compile(
    r"\b(?:actually|instead|scratch that|changed? (?:my mind|of plans?)|on second thought|never ?mind|after all)\b",
    r"\b(?:forget (?:that|it)|go back to|switch|rather|correction|make (?:it|that))\b|^(?:no|nope|wait)\b",
    r"아니[다야,. ]|역시|취소|다시 생각|생각이? 바뀌|생각해 ?보니|그냥|대신|말고|바꾸자|변경하자",
)
TAKES_BACK = _compile(
    r"\W*(?:(?:actually|no|wait|oh)\W+)*(?:scratch|forget|never ?mind|ignore|cancel) that\b", r".{0,8}방금.{0,12}취소"
)
# What is turned down, in a sentence that chooses something else.
REJECTED = _compile(
    r"(?:\b(?:instead of|rather than|in place of|switch(?: over)? from|forget(?: about)?|drop)|, not) "
    r"(?:the |using |an? )?([\w.+#/-]+)",
    r"([\w.+#/-]{1,60}?)[은는을를]? ?(?:대신|말고)",
)
PURPOSE = _compile(r"\b(?:for|as) (?:the |our |all |an? )?([\w-]+)", r"([\w-]{1,40}?)(?:[은는]|에는|용으로는?) ")
BLOCKED = _compile(
    r"\b(?:blocked (?:on|by|until)|blocker|(?:we're|we are|i'm|i am|still) waiting (?:on|for)|on hold)\b",
    r"\b(?:can't|cannot) .{1,60} until\b|막혀 ?있|기다리(?:는 중|고 있)|대기 ?중|보류",
)
UNBLOCKED = _compile(
    r"\b(?:unblocked|no longer blocked|not blocked|came through|arrived|(?:got|have|received) the)\b",
    r"\b(?:is (?:back|ready|up)|approved|granted|resolved)\b|해결됐|해결되었|풀렸|받았|승인(?:됐|났|되었)|나왔",
)
NAMES_GOAL = _compile(
    r"/goal |\W*(?:(?:the|our|my|new|next) )*(?:goal|objective)(?: now)?(?::| is\b)|\W*(?:new|next|different) task\b",
    r"(?:새|새로운|다음) (?:작업|목표)|(?:이번 |오늘 |최종 )?목표(?: ?:|는)",
)
IS_SMALL_REQUEST = _compile(
    r"/|(?:run|git|ls|cd|show|list|check|read|open|look|status)\b|\S+ (?:돌려|보여|실행|확인|읽어|열어)"
)
IS_QUESTION = _compile(
    r"[?？]\W{0,3}$|^(?:why|what(?!ever)|how|where|which|who|is|are|does|did|do (?:we|you|i))\b",
    r"(?:나요|까요?|는지|니)\W{0,3}$",
)
# What turns an order into a question in form only. "Right?" is not one: it asks.
QUESTION_TAG = _compile(
    r"[,.] ?(?:ok|okay|alright|all right|got it|understood|agreed|deal|please|(?:will|would|can|could) you)\?+$",
    r"[,. ] ?(?:알았[지어죠]요?|알겠[지어죠]요?|오케이|응)[?？]+$",
)
ASKS_POLITELY = _compile(r"(?:\w+\W+){0,2}(?:can|could|would|will) (?:you|we)\b", r".*(?:줄래|주실래|줄 수|주시겠)")
SMALL_TALK = frozenset(
    "hi hello hey yo morning good afternoon evening thanks thank thx ty you ok okay k yes yeah yep yup sure no nope "
    "great nice cool awesome perfect lgtm fine right well done please pls go on ahead continue proceed do it that "
    "this so much a lot looks sounds lol haha wow oh ah hmm and let lets s the work job how are today there again "
    "try keep going carry i m back all very really makes sense got now then "
    "안녕 안녕하세요 고마워 고마워요 고맙습니다 감사 감사합니다 "
    "네 넵 예 응 ㅇㅇ ㅇㅋ 오케이 좋아 좋아요 좋네 좋네요 좋습니다 "
    "그래 계속 계속해 "
    "진행 진행해 진행해줘 해줘 줘 주세요 "
    "다시 수고 수고했어 잘했어 아니 아니요 그렇게 정말 너무".split()
)
CHORES = frozenset(
    "commit push pr create open make these changes them can we 커밋 푸시 커밋해 커밋해줘 푸시해줘".split()
)
# Words that do not say what an instruction is about.
STOP_WORDS = SMALL_TALK | frozenset(
    "an to of in for with at by from as is be or not don t never always must should can may we our my your me use "
    "using touch edit change modify file files folder directory any anything under only just also but make sure "
    "actually instead rather than want will ll ever free feel longer more anymore what said about forget ignore rule "
    "alone leave avoid stop switch set after mind second thought scratch stick prefer allowed re d ve decided "
    "절대 항상 반드시 앞으로 이제 이제부터 그냥 역시 말고 대신 파일 폴더 디렉터리 수정 변경 사용 "
    "건드리 건드려 쓰지 쓰자 하자 가자 마 마세요 돼 "
    "바꿔 유지해 유지 초로 초 방식 아니다 keep 잊어줘 얘기 알아서 whenever like need asking ask without 묻지 않고 "
    "돼요 됩니다 써 써도 써줘 아까 취소".split()
)
KO_ENDING = _compile(r"(?:하지|해도|하자|해줘|하세요|해|으로|에서|에는|[은는이가을를로도만에지])$")
# Choosing one of a row rules the others out.
ALTERNATIVES = [
    frozenset(row.split())
    for row in (
        "postgres postgresql mysql mariadb sqlite mongodb mongo dynamodb",
        "redis memcached",
        "npm yarn pnpm bun",
        "pip poetry uv pipenv conda",
        "jest vitest mocha",
        "pytest unittest",
        "tabs spaces 탭 스페이스 공백",
        "react vue svelte angular",
        "flask django fastapi",
        "rest graphql grpc",
        "json yaml toml xml",
        "requests httpx aiohttp urllib",
        "axios fetch",
        "webpack vite rollup esbuild",
        "maven gradle",
        "kafka rabbitmq sqs",
        "jwt sessions cookies",
        "english korean 영어 한국어",
    )
]
