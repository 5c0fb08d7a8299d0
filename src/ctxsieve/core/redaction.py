"""The one redactor. Everything that ctx stores or logs passes through it first.

It works on bytes, so text that holds no secret comes out byte for byte, and it never adds or removes a line.
This module looks for clues, which is cheap, and puts in the masks. The modules of `secrets/` follow up the clues,
and are loaded only if there are any.
"""

from ctxsieve.core.lazy_regex import lazy

MASK = "[ctx-masked-secret]"
CONTEXT_BYTES = 16_000  # how much of a stream to show `redact` on each side of a block

Span = tuple[int, int]

# The keys of `secrets.formats.FORMATS`.
FORMAT_CLUES = (
    b"PRIVATE KEY", b"://", b"earer ", b"uthorization", b"ookie:", b"curl ", b"mysql", b"mariadb", b"sshpass",
    b"docker login", b"redis-cli", b"IDENTIFIED ", b"identified by", b"kind: Secret", b"hooks.slack", b"office.com/",
    b"discord.com/", b"&sig=", b'"auth"', b"sonar.login", b"NetworkCredential(",
)  # fmt: skip
# Every name that `secrets.names` knows has a word that ends in one of these.
_NAME_CLUES = (
    b"token secret password passwd passphrase _pass .pass dbpass pwd credential key auth authorization".split()
)
_SPOKEN_NAMES = "password,passwd,passphrase,pw,secret,token,api key,비번,비밀번호,암호,토큰,키".split(",")

_HEX = b"0123456789abcdef"
_LOWER = b"abcdefghijklmnopqrstuvwxyz"
_ALPHANUMERIC = _LOWER + _LOWER.upper() + b"0123456789"
_WORD_BYTES = _ALPHANUMERIC + b"_-.~"
_PLAIN_BYTES = _LOWER + b"_-."
_UUID_BYTES = _HEX + b"-"
_OTHER_BYTES = bytes(range(256)).translate(None, _WORD_BYTES)
# Tables that turn text into its outline, in which `find` can look for a long run.
_WORDS_AS_W = bytes.maketrans(_WORD_BYTES + _OTHER_BYTES, (b"w" * len(_WORD_BYTES)).ljust(256))
_LETTERS_AS_W = bytes.maketrans(_WORD_BYTES + _OTHER_BYTES, (b"w" * len(_ALPHANUMERIC)).ljust(256))
_LONG_WORD = b"w" * 20
_COLOUR = lazy(rb"(\x1b\[[0-9;]*[mK])")


def redact(data: bytes, preceding: bytes = b"", following: bytes = b"") -> bytes:
    """`data` with each recognised secret replaced by MASK. A block of a stream comes with the text around it."""
    whole = preceding + data + following
    spans = _find_in_coloured(whole) if b"\x1b" in whole else _find(whole)
    if not spans:
        return data
    pieces: list[bytes] = []
    done, limit = len(preceding), len(preceding) + len(data)
    for start, end in sorted(spans):
        if end > done and start < limit:
            if start > done or not pieces:  # secrets that touch or overlap share a mask
                pieces += [whole[done:start], MASK.encode()]
            done = end
    return b"".join([*pieces, whole[done:limit]])


def redact_text(text: str) -> str:
    return redact(text.encode(errors="replace")).decode(errors="replace")


def redact_speech(text: str) -> str:
    """Also mask a secret that a person hands over in a sentence, as in "the password is Tr0ub4dor"."""
    text = redact_text(text)
    if any(word in text.lower() for word in _SPOKEN_NAMES):
        from ctxsieve.core.secrets import speech

        return speech.mask(text, _SPOKEN_NAMES, MASK)
    return text


def _find(data: bytes) -> list[Span]:
    # Clues are first looked for in the distinct lines without their hex digits: in repetitive output, far less text.
    condensed = b"\n".join(set(data.translate(None, _HEX).split(b"\n")))
    spans: list[Span] = []
    if words := _odd_words(data):
        from ctxsieve.core.secrets import tokens

        spans += tokens.find(data, words)
    if clues := [clue for clue in FORMAT_CLUES if clue.translate(None, _HEX) in condensed and clue in data]:
        from ctxsieve.core.secrets import formats

        spans += formats.find(data, clues)
    condensed = condensed.lower().translate(None, _HEX)
    if names := _names(data, [clue for clue in _NAME_CLUES if clue.translate(None, _HEX) in condensed]):
        from ctxsieve.core.secrets import assignments

        spans += assignments.find(data, names)
    return spans


def _odd_words(data: bytes) -> list[Span]:
    """The long words with several capitals or digits, other than hashes, constants and versioned names."""
    outline = data.translate(_WORDS_AS_W) + b" "
    spans = []
    end = 0
    while (start := outline.find(_LONG_WORD, end)) >= 0:
        end = outline.find(b" ", start)
        word = data[start:end]
        oddities = word.translate(None, _PLAIN_BYTES)
        if len(oddities) < 3 or not word.strip(_UUID_BYTES) or (word.isupper() and oddities.isalpha()):
            continue
        if len(oddities) > 12 or word.translate(_LETTERS_AS_W).find(b"wwwwwwww") >= 0:
            spans.append((start, end))
    return spans


def _names(data: bytes, clues: list[bytes]) -> list[Span]:
    """From each clue to the end of the name that it is in, unless that is plainly a word in a sentence."""
    lower = data.lower() if clues else b""
    spans = []
    for clue in clues:
        end = 0
        while (start := lower.find(clue, end)) >= 0:
            end = start + len(clue)
            joint = data[end - 1 : end + 1]
            if joint.isalpha() and (joint.islower() or joint.isupper()) and joint[1:] not in b"sS":
                continue  # "author", "tokenize", "PASSED"
            text = lower[end : end + 160]
            after = text.lstrip(_WORD_BYTES)
            end += len(text) - len(after)
            is_vague = clue == b"auth" or (clue == b"key" and lower[start - 1 : start] not in _WORD_BYTES)
            if _has_long_run(after) if is_vague else _may_have_value(lower, start, after):
                spans.append((start, end))
    return spans


def _may_have_value(lower: bytes, start: int, after: bytes) -> bool:
    sign = after.lstrip(b"\\\"'] \t")[:3]
    if sign[:1] in b"=:>":
        return sign[:2] != b"::" or sign[2:] in b":="
    if (
        after.startswith((b" '", b" is '", b' is "'))
        or after.find(b"=", 0, 10) >= 0
        or after.find(b"value", 0, 60) >= 0
    ):
        return True
    lead = lower[max(0, start - 64) : start].rstrip(_WORD_BYTES)
    if lead.endswith((b'("', b"('", b"env ", b"set ", b"setx ")) or lead.find(b"login ") >= 0:
        return True
    return lower.startswith(b"-", max(0, start - 64) + len(lead)) or _has_long_run(after)


def _has_long_run(after: bytes) -> bool:
    return after[:72].partition(b"\n")[0].translate(_LETTERS_AS_W).find(b"wwwwwwwwww") >= 0


def _find_in_coloured(data: bytes) -> list[Span]:
    """`grep` and `jq` put colour codes between a name and its value, and even inside them."""
    parts = _COLOUR.split(data)
    spans = _find(b"".join(parts[::2]))
    if not spans:
        return []
    from bisect import bisect_left, bisect_right
    from itertools import accumulate

    code_places = list(accumulate(map(len, parts[::2])))
    shifts = [0, *accumulate(map(len, parts[1::2]))]
    return [
        (start + shifts[bisect_right(code_places, start)], end + shifts[bisect_left(code_places, end)])
        for start, end in spans
    ]
