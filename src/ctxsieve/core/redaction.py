"""The one redactor. Everything that ctx stores or logs passes through it first.

It works on bytes, so text that holds no secret comes out byte for byte, and it never adds or removes a line.
"""

import re

from ctxsieve.core.lazy_regex import lazy

MASK = "[ctx-masked-secret]"
_MASK = MASK.encode()

# Literals that must be present, and the pattern to run if one is. Group 1, if any, is kept.
_TOKENS: tuple[tuple[tuple[bytes, ...], bytes], ...] = (
    ((b"ghp_", b"gho_", b"ghu_", b"ghs_", b"ghr_"), rb"gh[pousr]_[A-Za-z0-9]{20,}"),
    ((b"github_pat_",), rb"github_pat_\w{22,}"),
    ((b"glpat-",), rb"glpat-[\w-]{20,}"),
    ((b"AKIA", b"ASIA"), rb"A[KS]IA(?<![A-Z0-9]{5})[A-Z0-9]{16}(?![A-Za-z0-9])"),
    (
        (b"sk-",),
        rb"sk-(?<![A-Za-z0-9-]sk-)(?:(?:ant|proj)-[\w-]{16,}|(?=[\w-]{0,40}\d)[\w-]{0,12}[A-Za-z0-9]{20}[\w-]*)",
    ),
    ((b"k_live_", b"k_test_"), rb"(k_(?<=[sr]k_)(?:live|test)_)[A-Za-z0-9]{16,}"),
    ((b"xox",), rb"xox[abeprs]-[A-Za-z0-9-]{10,}"),
    ((b"hooks.slack",), rb"(hooks\.slack\.com/services/)[\w/]{20,}"),
    ((b"AIza",), rb"AIza[\w-]{35}"),
    ((b"ya29.",), rb"ya29\.[\w-]{20,}"),
    ((b"npm_",), rb"npm_[A-Za-z0-9]{36}"),
    ((b"pypi-Ag",), rb"pypi-Ag[\w-]{30,}"),
    ((b"hf_",), rb"hf_(?<!\whf_)[A-Za-z0-9]{30,}"),
    ((b"SG.",), rb"SG\.[\w-]{20,40}\.[\w-]{30,}"),
    ((b".eyJ",), rb"eyJ(?<![\w-]eyJ)[\w-]{8,}\.eyJ[\w-]{8,}\.[\w-]*"),
    ((b"://",), rb"(://[^\s/:@\"'<>]{0,128}:)(?![$*{<\[%])[^\s/\"'<>]{1,256}(?=@)"),
    ((b"://",), rb"(://)(?=[\w-]{0,64}\d)[\w-]{20,256}(?=@)"),
    ((b"earer ",), rb"(earer (?<=[Bb]earer ))(?=[\w.~+/-]{0,64}\d)[\w.~+/-]{12,}=*"),
    (
        (b"uthorization",),
        rb"(uthorization[\"']?[:=] ?[\"']?(?:[Bb]asic|[Bb]earer|[Tt]oken) )[\w.~+/-]{8,}=*",
    ),
    ((b"mysql", b"mariadb"), rb"(m(?:ysql|ariadb)\w{0,8} (?:[^\n|;]{0,200}? )?-p[\"']?)(?!\$)[^\s\"']+"),
    ((b"ookie:",), rb"(ookie: )(?=[^\r\n]{0,400}=[\w%+/-]{16})[^\r\n\"']+"),
    ((b'"auth"',), rb"(\"auth\": ?\")[A-Za-z0-9+/]{12,}=*"),
    ((b"key-data",), rb"(key-data: )[A-Za-z0-9+/]{20,}=*"),
    ((b" value: ",), rb"((?:PASSWORD|SECRET|TOKEN|API_KEY|SECRET_KEY)\"?\r?\n +value: [\"']?)(?!\$)[^\s\"']+"),
    ((b"curl ",), rb"(curl [^\n]{0,200}?(?:-u|--user) [\"']?[^\s:]{1,64}:)(?!\$)[^\s\"']+"),
)

_KEY_BEGINS = b"PRIVATE KEY"
_PRIVATE_KEY = lazy(
    rb"(-----BEGIN [A-Z ]{0,24}PRIVATE KEY[A-Z ]{0,8}-----)(.{0,12000}?)(?=-----(?:END|BEGIN) |\Z)|"
    rb"(-----BEGIN [A-Z ]{0,24}PRIVATE KEY[A-Z ]{0,8}-----)([\sA-Za-z0-9+/=]+)",
    re.DOTALL,
)
_KEY_MATERIAL = lazy(rb"(?<!\\)[A-Za-z0-9+/]{32,}=*|(?<![^\r\n])[A-Za-z0-9+/]{2,}=+(?![^\r\n])")

# A value is also a secret because of the name that it is given.
_NAMES = b"token secret passw _pass pwd credential _key -key ikey tkey skey ekey".split()
_COLOUR = rb"(?:\x1b\[[0-9;]*[mK])*"
_ASSIGNED = lazy(
    rb"(?P<rest>(?:ord|d|s|_key_base)?)"
    + _COLOUR
    + rb"\\?[\"'\]]?(?P<sign> {0,24}(?:=>|:=|[=:]) {0,24}|>| )(?P<quote>\\?[\"'])?"
    rb"(?P<value>(?(quote)[^\"'\\\r\n]{1,512}|[^\s\"'\\,;&<>(){}\[\]\x1b]{1,512}(?![(\[])))",
    re.IGNORECASE,
)
_NAME_BYTES = bytes(c for c in range(128) if chr(c).isalnum()) + b"_.-"
_SECRET_KEY = lazy(rb"(?:api|secret|access|private|signing|encryption|account|auth|master)[_-]?key$")
_HARMLESS_NAME = lazy(rb"(?:page|next|continuation|sync|max|num|bos|eos|pad|unk|cancel\w*)[_-]?token$")
_NOT_A_SECRET = lazy(  # a variable, a placeholder, a path, a plain word
    rb"\$(?:[({]|[A-Z_0-9]+$|[a-z_]+$)|[<{%*=]|\[ctx-|[.~]{0,2}/[a-z_.]+(?:/|$)"
    rb"|(?i:true|false|null|none|nil|yes|no|on|off|undefined|redacted|required|password|option|flag|argument)$"
)
_REFERENCE = lazy(  # an attribute, a constant, a type, or a name such as my-tls-cert-2
    rb"[A-Za-z_]+(?:\.[A-Za-z_]\w*)+$|[A-Z]+(?:_[A-Z]+)+$|(?:[A-Z][a-z]+\d*)+(?:String|Str|Type)$|(?:[a-z]+-){3,}\d*$"
)
_REST_OF_WORD = lazy(rb"[^\s\"']*+(?![^\r\n])")
_SPOKEN_NAMES = "password,passwd,passphrase,pw,secret,token,api key,비번,비밀번호,암호,토큰,키".split(",")
_SPOKEN = lazy(
    rf"(?i)((?<![a-z])(?:{'|'.join(_SPOKEN_NAMES)})(?:(?: for \S+(?: \S+)?)? is:?| ?[:=]|[은는이가]) *[`'\"]?)"
    r"([!#-&(-_a-~]{5,200}[!#-&(*+/-:<-_a-~])"
)
_HEX = b"0123456789abcdef"
_DIGITS = frozenset(b"0123456789")


def redact(data: bytes) -> bytes:
    """`data` with each recognised secret replaced by MASK."""
    # The dozens of literals are first looked for in the distinct lines without their hex digits,
    # which for repetitive output is far less text.
    condensed = b"\n".join(set(data.translate(None, _HEX).split(b"\n")))
    if _KEY_BEGINS in condensed:
        data = _PRIVATE_KEY.sub(lambda m: (m[1] or m[3]) + _KEY_MATERIAL.sub(_MASK, m[2] or m[4] or b""), data)
    for literals, pattern in _TOKENS:
        if any(literal.translate(None, _HEX) in condensed and literal in data for literal in literals):
            compiled = re.compile(pattern)
            data = compiled.sub(rb"\1" + _MASK if compiled.groups else _MASK, data)
    pieces = []
    done = 0
    for start, end in sorted(_named_values(data, condensed)):
        if start >= done:
            pieces += [data[done:start], _MASK]
            done = end
    return b"".join([*pieces, data[done:]]) if pieces else data


def redact_text(text: str) -> str:
    return redact(text.encode(errors="replace")).decode(errors="replace")


def redact_speech(text: str) -> str:
    """Also mask a secret that a person hands over in a sentence, as in "the password is Tr0ub4dor"."""
    text = redact_text(text)
    if any(word in text.lower() for word in _SPOKEN_NAMES):
        return _SPOKEN.sub(lambda found: found[1] + MASK if _looks_random(found[2]) else found[0], text)
    return text


def _looks_random(word: str) -> bool:
    is_code = any(mark in word for mark in ("(", "/", "[ctx", "::"))
    return not is_code and any(map(str.isdigit, word)) and (not word.isdigit() or len(word) > 5)


def open_key_start(data: bytes) -> int:
    """Where a private key begins that `data` does not finish, or -1. A stream must not be cut there."""
    start = data.rfind(b"-----BEGIN ", max(0, len(data) - 12000))
    return start if start >= 0 and b"-----END " not in data[start:] else -1


def _named_values(data: bytes, condensed: bytes) -> list[tuple[int, int]]:
    condensed = condensed.lower().translate(None, _HEX)
    names = [name for name in _NAMES if name.translate(None, _HEX) in condensed]
    lower = data.lower() if names else b""
    spans = []
    for name in names:
        end = 0
        while (start := lower.find(name, end)) >= 0:
            end = start + len(name)
            found = _ASSIGNED.match(data, end) if _may_be_assigned(lower, end) else None
            if found and (secret_end := _secret_end(data, found)):
                spans.append((found.start("value"), secret_end))
    return spans


def _may_be_assigned(lower: bytes, name_end: int) -> bool:
    """Most such names are words in a sentence, which can be told without compiling the pattern."""
    sign = lower[name_end : name_end + 40].lstrip(_NAME_BYTES).lstrip(b"\\\"'] ")[:1]
    return sign in (b"=", b":", b">", b"\x1b") or b"--" in lower[max(0, name_end - 48) : name_end]


def _secret_end(data: bytes, found: re.Match[bytes]) -> int:
    """Where the value of `name = value` ends, if it is a secret; else 0."""
    value, sign = found.group("value", "sign")
    name_end = found.end("rest")
    end = found.end("value")
    before = data[max(0, name_end - 48) : name_end]
    lead = before.rstrip(_NAME_BYTES)
    name = before[len(lead) :]
    if (sign == b" " and not name.startswith(b"--")) or (sign == b">" and not lead.endswith(b"<")):
        return 0
    if lead.endswith((b"expected ", b"::")) or _NOT_A_SECRET.match(value):
        return 0
    rest = _REST_OF_WORD.match(data, end, end + 200)
    if not _is_secret(name, sign, value, bool(found["quote"]), ends_line=bool(rest)):
        return 0
    # On a line of its own, as in an env file, the value runs to the line's end whatever it holds.
    starts_line = not lead or lead.endswith((b"\n", b"\r", b"\xef\xbb\xbf"))
    return rest.end() if rest and sign == b"=" and not found["quote"] and starts_line else end


def _is_secret(name: bytes, sign: bytes, value: bytes, quoted: bool, ends_line: bool) -> bool:
    """Code and prose use the same names, and masking those would hide facts."""
    lower = name.lower()
    is_variable = name.isupper() and sign == b"="
    if lower.endswith(b"key") and not _SECRET_KEY.search(lower):
        return is_variable and _has_digit(value) and len(value) >= 20 and value.replace(b"_", b"").isalnum()
    if lower.endswith((b"_pass", b"pwd")):  # also a count of tests, or a folder
        return sign == b"=" and len(value) >= 6 and not value.isdigit() and b"/" not in value
    if _HARMLESS_NAME.search(lower) or (lower.endswith(b"s") and b"credential" not in lower):
        return False  # "tokens: 12", "secrets: inherit"
    if is_variable:
        return b"passw" in lower or not value.isdigit() or len(value) > 7
    return _is_secret_literal(lower, sign, value, quoted, ends_line)


def _is_secret_literal(name: bytes, sign: bytes, value: bytes, quoted: bool, ends_line: bool) -> bool:
    """Outside an environment variable, the value may also be code or prose. `name` is in lower case."""
    in_code = sign == b" = " and not quoted and name.rpartition(b"_")[2] in value.lower()
    if in_code or b" " in value or (not quoted and _REFERENCE.match(value)):
        return False
    if b"passw" in name:
        is_passphrase = ends_line and len(value) >= 12 and value.isalpha() and value.islower()
        return len(value) >= 4 and (_has_digit(value) or quoted or sign in b" >" or is_passphrase)
    return len(value) >= 8 and _has_digit(value) and not value.isdigit()


def _has_digit(value: bytes) -> bool:
    return not _DIGITS.isdisjoint(value)
