"""How severe a line is, judged by words and marks that tools of every kind use."""

from ctxsieve.core.lazy_regex import lazy

INFO, WARNING, PROBLEM, ERROR, FATAL = range(5)

_ENGLISH = {
    FATAL: "fatal panic panicked emerg critical crit segfault sigsegv sigabrt oom oomkilled "
    "crashloopbackoff lockup oops",
    ERROR: "error errors err fail fails failed failure failures failing exception traceback severe "
    "abort aborted aborting crash crashed errored",
    PROBLEM: "denied refused cannot can't couldn't didn't doesn't unable invalid missing timeout timedout "
    "mismatch mismatched corrupt corrupted corruption violation violated violates unexpected undefined unresolved "
    "killed deadlock overflow leak leaked lost rejected conflict conflicts unreachable unavailable unhealthy "
    "unauthorized forbidden illegal broken exceeded exceeds exhausted evicted insufficient incompatible "
    "inconsistent malformed unhandled uncaught vulnerability vulnerabilities nan rollback quarantined "
    "stalled stalls hung stuck unschedulable diverged destroy destroyed degraded offline notready imagepullbackoff "
    "enoent eacces econnrefused",
    WARNING: "warn warning warnings deprecated deprecation caution alert retry retrying dropped dropping "
    "expired stale flaky slow truncated fallback breaking insecure terminated sigterm sigkill restarting restarted "
    "cancelled canceled disconnected outdated",
}
_WORDS = {word.encode(): level for level, words in _ENGLISH.items() for word in words.split()}
_PHRASES = {
    **dict.fromkeys(["segmentation fault", "out of memory", "core dumped"], FATAL),
    **dict.fromkeys(["not ok", "went wrong", "no space", "severity  high", "severity high"], ERROR),
    **dict.fromkeys(["could not", "can not", "did not", "does not", "not found", "not permitted", "no such"], PROBLEM),
    **dict.fromkeys(["timed out", "giving up", "rolled back"], PROBLEM),
    "out of": WARNING,
}
# Every phrase has one of these words, so most lines need not be searched for phrases.
_PHRASE_WORDS = frozenset(b"fault out dumped not wrong no up back high".split())
_OTHER_LANGUAGES = {
    FATAL: "치명 심각 致命 严重 嚴重 💥",
    ERROR: "오류 에러 실패 예외 エラー 失敗 例外 错误 錯誤 失败 异常 異常 ошибка échec ✕ ✖ ✗ ✘ ❌ ⛔",
    PROBLEM: "거부 없습니다 않습니다 못했 초과 불일치 중단 누락 손상 できません ありません 見つかりません 拒否 "
    "タイムアウト 不一致 无法 無法 拒绝 超时 不存在 找不到",
    WARNING: "경고 주의 지연 재시도 警告 注意 遅延 重试 ⚠",
}
_MARKS = {mark: level for level, marks in _OTHER_LANGUAGES.items() for mark in marks.split()}
# What a scan of raw bytes looks for, where there is no time to judge each line.
_STEMS = "err fail fatal panic exception warn abort crit denied refused cannot unable"
STEMS = (*f"{_STEMS} {_OTHER_LANGUAGES[FATAL]} {_OTHER_LANGUAGES[ERROR]}".encode().split(), b"not ok")

# Dots, dashes, slashes and underscores stay, so that `errors.py` and `test_failure` do not count as errors.
_SEPARATORS_TO_SPACES = bytes.maketrans(b'=:"`[](){}<>,;|!?*#\t', b" " * 20)
_NORMALIZE = bytes(range(256)).lower().translate(bytes.maketrans(b"123456789", b"0" * 9))
_QUIET_LEVELS = frozenset([b"INFO", b"DEBUG", b"TRACE", b"NOTICE", "정보".encode(), "情報".encode()])
_WARNING_LEVELS = frozenset([b"WARN", b"WARNING", "경고".encode(), "警告".encode()])
_LETTERS = {b"W": WARNING, b"E": ERROR, b"F": ERROR}
_PASS_STARTS = ("✓", "✔", "√", "✅", "ok ", "ok\t", "--- PASS", "--- SKIP", "# Subtest")
_LIKELY_PASS_STARTS = ("PASS", "=== ", "[ ")  # if the pattern agrees
_PASSED = lazy(r"PASS(?:ED)?\b|=== (?:RUN|PAUSE|CONT|NAME)|\[ +(?:OK|RUN) +\]")
_PASS_ENDS = ("...ok", "... ok", " PASSED", "[OK]", "[PASS]")
_NONE_HINTS = (" 0", "=0", ":0", '"0"', '""', "[]", "no ", "zero", "without", "null", "nil", "none", "false")
_NONE = lazy(
    r"(?ai)\b(?:no|0|zero|without) (?:new |known )?(?:err|fail|warn|vuln|conflict|leak|timeout|missing|to destroy)\w*"
    r"|(?:\b\w{1,40}+\"?\s*+[=:]\s*+\"?|\b(?:err|fail|warn|timeout|dropped|retr|missing|lost|rejected)\w{0,40}+ (?=0))"
    r"(?:0|null|nil|none|false|\"|\[\])(?![\w.]| [a-z]+ [a-z]|(?<=\")[^,} ])"
)
_NONE_CJK = lazy(
    r"(?:오류|에러|실패|경고|エラー|失敗|警告|错误|失败)\W{0,3}(?:0|없)(?![\d.])"
    r"|(?<!\d)0 ?[个個件]? ?(?:エラー|警告|错误)"
)
_THROWN = lazy(r"[a-z](?:Error|Exception)(?::| \[|$)")
_STATE_ENDS = tuple(
    b"Exceeded Failed Denied Refused Unavailable NotFound BackOff Error FAILED DOWN -UNEXPECTED-".split()
)
_QUOTED = lazy(r"\"[^\"]*\"|(?<!\w)'[^']*'")
_PROGRESS_WORDS = (" passed", " started", " skipped")
_STATUS = lazy(r"(?:HTTP/[\d.]+\"? |(?i:status)(?:_?[cC]ode)?\"?[=: ] ?\"?)([45])\d\d\b")
_EXIT = lazy(rb"\b(?:rc|returncode|exit(?:ed)?(?: with)?[ _]?(?:code|status)?) +-?[1-9]\d{0,2}\b")
_ERROR_WORD = lazy(r"(?ai)error|fail|fatal|panic|exception|오류|실패|エラー|错误")


def passed(line: str) -> bool:
    """Does `line` report a test that passed or began? Such a line is INFO whatever the test is called."""
    text = line.strip()
    if text.startswith(_PASS_STARTS) or (text.startswith(_LIKELY_PASS_STARTS) and _PASSED.match(text)):
        return True
    if text.endswith("%]"):  # pytest's progress
        text = text.rpartition("[")[0].rstrip()
    return text.endswith(_PASS_ENDS) or (text.endswith(" sec") and " Passed " in text[-30:])


def severity(line: str) -> int:
    level = _level(line)
    if not level or passed(line):
        return INFO
    lower = f" {line.lower()}"
    rest = line
    if any(hint in lower for hint in _NONE_HINTS):  # "0 errors" and "error: null" are not errors
        rest = _NONE.sub(" ", rest)
    if any(word in lower for word in _PROGRESS_WORDS) and ('"' in line or "'" in line):
        unquoted = _QUOTED.sub(" ", rest)  # of `Test "reports an error" passed`, the name says nothing
        rest = unquoted if any(word in unquoted for word in _PROGRESS_WORDS) else rest
    if not line.isascii() and ("0" in line or "없" in line):
        rest = _NONE_CJK.sub(" ", rest)
    return level if rest == line else _level(rest)


def normalized(line: str) -> str:
    """`line` in lower case with each digit a 0, to look for phrases in. That is quicker than compiling a pattern."""
    return line.encode(errors="replace").translate(_NORMALIZE).decode()


def error_columns(line: str, start: int = 0) -> list[int]:
    """The columns of the first few error words in a long line."""
    found: list[int] = []
    while len(found) < 3 and (word := _ERROR_WORD.search(line, start)):
        found.append(word.start())
        start = word.start() + 200
    return found


def _level(line: str) -> int:
    data = line.encode(errors="replace").translate(_SEPARATORS_TO_SPACES).replace(b". ", b" ").rstrip(b".")
    lower = data.lower()
    words = lower.split()
    plain = line.lower()  # text is quicker to look through than bytes
    level = INFO if _WORDS.keys().isdisjoint(words) else _word_level(line, words, data.split())
    if "BUG: " in line and "DEBUG: " not in line:
        level = FATAL
    if not _PHRASE_WORDS.isdisjoint(words):
        level = max(level, _highest(_PHRASES, lower.decode()))
    if ("Error" in line or "Exception" in line) and _THROWN.search(line):
        level = max(level, ERROR)
    if ("HTTP/" in line or "status" in plain) and (status := _STATUS.search(line)):
        level = max(level, ERROR if status[1] == "5" else WARNING)
    if (("rc" in plain and b"rc" in words) or "exit" in plain or "returncode" in plain) and _EXIT.search(lower):
        level = max(level, ERROR)
    if not line.isascii():
        level = max(level, _highest(_MARKS, line))
    return level if plain == line and line.isascii() else _with_capitals(level, data)


def _with_capitals(level: int, data: bytes) -> int:
    """The level of a line, once its logger's own level and the states that it names are taken into account."""
    first_words = data.split(None, 9)[:9]
    level = max(level, _letter_level(first_words, data))
    level = _capped(level, first_words) if level > WARNING else level
    return PROBLEM if level < PROBLEM and _has_bad_state(data) else level


def _letter_level(first_words: list[bytes], data: bytes) -> int:
    """A level given as one letter: `E: ` at the start, `E` after a time, `E/Tag`, or `E0301` with the date."""
    for position, word in enumerate(first_words[:-2]):
        if word[:1].isdigit():
            continue
        is_alone = len(word) == 1 and (position >= 4 or data.startswith(word + b"  "))
        is_joined = word[1:2] == b"/" or (len(word) in (5, 7) and word[1:].isdigit())
        return _LETTERS.get(word[:1], INFO) if is_alone or is_joined else INFO
    return INFO


def _has_bad_state(data: bytes) -> bool:
    """Is one of the words a state such as `DeadlineExceeded` or `CREATE_FAILED`, and not the name of a test?"""
    if not any(map(data.__contains__, _STATE_ENDS)):
        return False
    states = [word for word in data.split() if word.endswith(_STATE_ENDS) or b"-UNEXPECTED-" in word]
    states = [word for word in states if word == b"DOWN" or not word.endswith(b"DOWN")]
    return any(word.isupper() or (word.isalpha() and word[:1].isupper() and word[:4] != b"Test") for word in states)


def _word_level(line: str, words: list[bytes], cased_words: list[bytes]) -> int:
    level = INFO
    for position, word in enumerate(words):
        if found := _WORDS.get(word, INFO):
            # "error" in the middle of a sentence is weaker than ERROR, or than "error:".
            text = cased_words[position].decode()
            is_first = position == 0 or (position == 1 and text == "error" and cased_words[0].islower())  # `npm error`
            stressed = is_first or text.isupper() or f"{text}:" in line or f"{text}[" in line
            labelled = words[position - 1] in (b"level", b"severity", b"status", b"state")
            level = max(level, found if stressed or labelled or found < ERROR else PROBLEM)
    return level


def _highest(levels: dict[str, int], text: str) -> int:
    return max((level for part, level in levels.items() if part in text), default=INFO)


def _capped(level: int, first_words: list[bytes]) -> int:
    """A log line's own level outranks the words in its message."""
    if not _WARNING_LEVELS.isdisjoint(first_words):
        return PROBLEM
    is_quiet_glog = first_words and first_words[0][:1] == b"I" and first_words[0][1:].isdigit()
    if is_quiet_glog or not _QUIET_LEVELS.isdisjoint(first_words):
        return PROBLEM if level >= ERROR else WARNING
    return level
