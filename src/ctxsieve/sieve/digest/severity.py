"""How alarming a line is, judged by words and marks that tools of every kind use."""

from __future__ import annotations

from ctxsieve.core.lazy_regex import lazy

CALM, WARNING, TROUBLE, ERROR, FATAL = range(5)

_ENGLISH = {
    FATAL: "fatal panic panicked emerg critical crit segfault sigsegv sigabrt oom oomkilled crashloopbackoff",
    ERROR: "error errors err fail fails failed failure failures failing exception traceback severe "
    "abort aborted aborting crash crashed errored",
    TROUBLE: "denied refused cannot can't couldn't unable invalid missing timeout timedout mismatch mismatched "
    "corrupt corrupted corruption violation violated violates unexpected undefined unresolved killed deadlock "
    "overflow leak leaked lost rejected conflict conflicts unreachable unavailable unhealthy unauthorized "
    "forbidden illegal broken exceeded exceeds exhausted evicted insufficient incompatible inconsistent "
    "malformed unhandled uncaught vulnerability vulnerabilities nan rollback quarantined stalled stuck "
    "diverged destroy destroyed degraded offline notready imagepullbackoff enoent eacces econnrefused",
    WARNING: "warn warning warnings deprecated deprecation caution alert retry retrying dropped dropping "
    "expired stale flaky slow truncated fallback breaking insecure",
}
_WORDS = {word.encode(): level for level, words in _ENGLISH.items() for word in words.split()}
_PHRASES = {
    b"segmentation fault": FATAL,
    b"out of memory": FATAL,
    b"core dumped": FATAL,
    b"not ok": ERROR,
    b"went wrong": ERROR,
    b"no space": ERROR,
    b"could not": TROUBLE,
    b"did not": TROUBLE,
    b"does not": TROUBLE,
    b"not found": TROUBLE,
    b"not permitted": TROUBLE,
    b"no such": TROUBLE,
    b"timed out": TROUBLE,
    b"out of": WARNING,
    b"giving up": TROUBLE,
    b"rolled back": TROUBLE,
}
_PHRASE_WORDS = frozenset(b"fault out dumped not wrong no up back".split())
_FOREIGN = {
    FATAL: "치명 심각 致命 严重 嚴重 💥",
    ERROR: "오류 에러 실패 예외 エラー 失敗 例外 错误 錯誤 失败 异常 異常 ошибка échec ✕ ✖ ✗ ✘ ❌ ⛔",
    TROUBLE: "거부 없습니다 않습니다 못했 초과 불일치 중단 누락 손상 できません ありません 見つかりません 拒否 "
    "タイムアウト 不一致 无法 無法 拒绝 超时 不存在 找不到",
    WARNING: "경고 주의 지연 재시도 警告 注意 遅延 重试 ⚠",
}
_MARKS = [(mark, level) for level, marks in _FOREIGN.items() for mark in marks.split()]
# What a scan of raw bytes looks for, where there is no time to judge each line.
_STEMS = "err fail fatal panic exception warn abort crit denied refused cannot unable"
STEMS = (*f"{_STEMS} {_FOREIGN[FATAL]} {_FOREIGN[ERROR]}".encode().split(), b"not ok")

# Dots, dashes, slashes and underscores stay, so that `errors.py` and `test_failure` are not alarms.
_APART = bytes.maketrans(b'=:"`[](){}<>,;|!?*#\t', b" " * 20)
_SKETCH = bytes(range(256)).lower().translate(bytes.maketrans(b"123456789", b"0" * 9))
_QUIET_LEVELS = frozenset([b"INFO", b"DEBUG", b"TRACE", b"NOTICE", "정보".encode(), "情報".encode()])
_WARNING_LEVELS = frozenset([b"WARN", b"WARNING", "경고".encode(), "警告".encode()])
_PASS_STARTS = ("✓", "✔", "√", "✅", "ok ", "ok\t", "--- PASS", "--- SKIP", "# Subtest")
_PASS_STARTS_TOO = ("PASS", "=== ", "[ ")  # if the pattern agrees
_PASSED = lazy(r"PASS(?:ED)?\b|=== (?:RUN|PAUSE|CONT|NAME)|\[ +(?:OK|RUN) +\]")
_PASS_ENDS = ("...ok", "... ok", " PASSED", "[OK]", "[PASS]")
_NONE_HINTS = (" 0", "=0", ":0", '"0"', '""', "[]", "no ", "zero", "without", "null", "nil", "none", "false")
_NONE = lazy(
    r"(?ai)\b(?:no|0|zero|without) (?:new |known )?(?:err|fail|warn|vuln|conflict|leak|timeout|missing|to destroy)\w*"
    r"|(?:err|fail|warn|timeout|dropped|retr|missing|lost|rejected)\w{0,40}+\"?(?:\s*+[=:]\s*+\"?| (?=0))"
    r"(?:0|null|nil|none|false|\"|\[\])(?![\w.]| [a-z]+ [a-z]|(?<=\")[^,} ])"
)
_NONE_CJK = lazy(
    r"(?:오류|에러|실패|경고|エラー|失敗|警告|错误|失败)\W{0,3}(?:0|없)(?![\d.])"
    r"|(?<!\d)0 ?[个個件]? ?(?:エラー|警告|错误)"
)
_THROWN = lazy(r"[a-z](?:Error|Exception)(?::| \[|$)")
_STATUS = lazy(r"(?:HTTP/[\d.]+\"? |(?i:status)(?:_?[cC]ode)?\"?[=: ] ?\"?)([45])\d\d\b")
_EXIT = lazy(rb"\b(?:rc|returncode|exit(?:ed)?(?: with)?[ _]?(?:code|status)?) +-?[1-9]\d{0,2}\b")
_ALARM_AT = lazy(r"(?ai)error|fail|fatal|panic|exception|오류|실패|エラー|错误")


def passed(line: str) -> bool:
    """Does `line` report a test that passed or began? Such a line is calm whatever the test is called."""
    text = line.strip()
    if text.startswith(_PASS_STARTS) or (text.startswith(_PASS_STARTS_TOO) and _PASSED.match(text)):
        return True
    if text.endswith("%]"):  # pytest's progress
        text = text.rpartition("[")[0].rstrip()
    return text.endswith(_PASS_ENDS) or (text.endswith(" sec") and " Passed " in text[-30:])


def severity(line: str) -> int:
    level = _level(line)
    if not level or passed(line):
        return CALM
    lower, rest = f" {line.lower()}", line
    if any(hint in lower for hint in _NONE_HINTS):  # "0 errors" and "error: null" are no alarms
        rest = _NONE.sub(" ", rest)
    if not line.isascii() and ("0" in line or "없" in line):
        rest = _NONE_CJK.sub(" ", rest)
    return level if rest == line else _level(rest)


def sketch(line: str) -> str:
    """`line` in lower case with each digit a 0, to look for phrases in. That is quicker than compiling a pattern."""
    return line.encode(errors="replace").translate(_SKETCH).decode()


def alarm_columns(line: str, start: int = 0) -> list[int]:
    """Where the first few alarming words of a long line stand."""
    found: list[int] = []
    at = start
    while len(found) < 3 and (word := _ALARM_AT.search(line, at)):
        found.append(word.start())
        at = word.start() + 200
    return found


def _level(line: str) -> int:
    data = line.encode(errors="replace").translate(_APART).replace(b". ", b" ").rstrip(b".")
    lower = data.lower()
    words, plain = lower.split(), line.lower()  # text is quicker to look through than bytes
    level = CALM
    if not _WORDS.keys().isdisjoint(words):
        cased = data.split()
        for position, word in enumerate(words):
            if found := _WORDS.get(word, CALM):
                # "error" in the middle of a sentence is weaker than ERROR, or than "error:".
                text = cased[position].decode()
                stressed = position == 0 or text.isupper() or f"{text}:" in line or f"{text}[" in line
                labelled = words[position - 1] in (b"level", b"severity", b"status", b"state")
                level = max(level, found if stressed or labelled or found < ERROR else TROUBLE)
    if not _PHRASE_WORDS.isdisjoint(words):
        level = max([level, *(found for phrase, found in _PHRASES.items() if phrase in lower)])
    if ("Error" in line or "Exception" in line) and _THROWN.search(line):
        level = max(level, ERROR)
    if ("HTTP/" in line or "status" in plain) and (status := _STATUS.search(line)):
        level = max(level, ERROR if status[1] == "5" else WARNING)
    if (("rc" in plain and b"rc" in words) or "exit" in plain or "returncode" in plain) and _EXIT.search(lower):
        level = max(level, ERROR)
    if not line.isascii():
        level = max([level, *(found for mark, found in _MARKS if mark in line)])
    if level > WARNING:  # a log line's own level outranks the words in its message
        head = data.split(None, 9)[:9]
        if not _WARNING_LEVELS.isdisjoint(head):
            return min(level, TROUBLE)
        if not _QUIET_LEVELS.isdisjoint(head):
            return TROUBLE if level >= ERROR else WARNING
    return level
