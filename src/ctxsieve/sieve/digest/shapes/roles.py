"""What a field of a record is for, judged by its key, and whether its value reports trouble."""

from functools import lru_cache

from ctxsieve.core.lazy_regex import lazy
from ctxsieve.sieve.digest import severity

OTHER, STATE, FLAG, ERROR, MESSAGE, PLACE = range(6)

_WORD = lazy(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+|[^\x00-\x7f]+")
# The key of an error is one of these words, which may have one of the others before it and after it.
_ERROR_WORDS = "err error errors fail fails failure failures failed failing exception exceptions 오류 에러 실패".split()
_BEFORE_ERROR = ("", *"is has num total last rerun".split())
_AFTER_ERROR = "count message messages msg detail details reason text code type info stacktrace tests testsuites checks"
_EXIT_KEYS = ("exitcode", "exitstatus", "returncode", "rc")
_ROLE_WORDS = {
    STATE: "state status statuscode conclusion result outcome verdict level levelname severity confidence phase "
    "health reason action event type value 상태 결과",
    FLAG: "ok passed success succeeded successful healthy ready valid available",
    MESSAGE: "message messages msg text detail details description summary title longrepr rendered stack trace "
    "stacktrace backtrace traceback output stdout stderr 메시지",
    PLACE: "file filename filepath path uri line lineno linenumber linestart row location classname",
}
_ROLES = {word: role for role, words in _ROLE_WORDS.items() for word in words.split()}
# The keys that name a record and those that identify it, the best first.
_NAMES = (
    "fullname fulltitle fulldescription testname name displayname title test login subject summary 이름 "
    "filepath target package"
).split()
_IDS = "identifier number key id sha".split()
# States that are bad, though the word would not be in a line of a log.
_BAD_STATES = {
    **dict.fromkeys("regression down dead firing high crashloop backoff".split(), severity.ERROR),
    **dict.fromkeys("not cancelled canceled medium moderate unknown terminating unstable".split(), severity.WARNING),
}
_NUMBERED_LEVELS = {"1": severity.WARNING, "2": severity.ERROR, "40": severity.WARNING}  # linters, then loggers
_NUMBERED_LEVELS |= {"50": severity.ERROR, "60": severity.FATAL}
EMPTY = frozenset(["", "null", "[]", "{}"])
_NO_ERROR = EMPTY | {"0", "0.0", "false", "none", "ok", "no", "-", "<nil>"}
_MAX_STATE = 50


@lru_cache(4096)
def words_of(key: str) -> tuple[str, ...]:
    """The words of the last part of a dotted key, in lower case."""
    return tuple(word.lower() for word in _WORD.findall(key.rpartition(".")[2])) or ("",)


@lru_cache(4096)
def plain(key: str) -> str:
    """The last part of a key, spelt the same whatever its case and separators."""
    return "".join(words_of(key))


@lru_cache(4096)
def is_error_key(key: str) -> bool:
    """Is this the key of an error, of a part of one, or of a count of them?"""
    return any(role(part) == ERROR for part in key.split("."))


@lru_cache(4096)
def role(key: str) -> int:
    if _names_error(plain(key)):
        return ERROR
    if plain(key) in ("name", "code") and plain(key.rpartition(".")[0]) in ("state", "status"):
        return STATE
    return _ROLES.get(plain(key)) or _ROLES.get(words_of(key)[-1], OTHER)


def _names_error(key: str) -> bool:
    parts = (key.partition(word) for word in _ERROR_WORDS if word in key)
    return key in _EXIT_KEYS or any(
        before in _BEFORE_ERROR and after in ("", *_AFTER_ERROR.split()) for before, _, after in parts
    )


def naming_rank(key: str, as_id: bool) -> int:
    """How well a field names its record, or with `as_id` identifies it: 1 is best, and 0 is not at all."""
    known = _IDS if as_id else _NAMES
    depth = key.count(".")
    if depth > 2 or is_error_key(key) or role(key) == STATE:
        return 0
    if plain(key) in known:
        return 1 + known.index(plain(key)) + depth * 20
    return 30 + depth * 20 if words_of(key)[-1] == ("id" if as_id else "name") else 0


def state_level(value: str) -> int:
    """The severity of a state such as `CREATE_FAILED`, `timedOut` or `503`."""
    if len(value) > _MAX_STATE:
        return severity.INFO
    if value.isdigit():
        return {"5": severity.ERROR, "4": severity.PROBLEM}.get(value[0], 0) if len(value) == 3 else severity.INFO
    words = [word.lower() for word in _WORD.findall(value) if len(word) > 1]
    if words[:1] in (["no"], ["on"]):  # "NoError", and a policy such as "OnFailure"
        return severity.INFO
    known = (_BAD_STATES.get(word, 0) for word in (*words, "".join(words[-2:])))
    return max(severity.severity(" ".join(words).upper()), severity.severity(value), *known)


def trouble(key: str, value: str) -> int:
    """The severity of what this field says of its record."""
    kind = role(key)
    if kind == FLAG:
        return severity.ERROR if value.lower() == "false" else severity.INFO
    if kind == STATE and not is_error_key(key):
        if not value.isdigit() or "status" in plain(key):
            return state_level(value)
        return _NUMBERED_LEVELS.get(value, 0) if plain(key) in ("level", "severity") else severity.INFO
    return severity.ERROR if is_error_key(key) and value[:9].lower() not in _NO_ERROR else severity.INFO


def can_report_trouble(key: str) -> bool:
    return role(key) in (STATE, FLAG) or is_error_key(key)
