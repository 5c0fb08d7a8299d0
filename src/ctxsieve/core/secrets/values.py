"""What a value says about itself: that dice made it, or that it only stands for a secret."""

from ctxsieve.core.lazy_regex import lazy

_PIECE = lazy(rb"[A-Z]?[a-z]+|[A-Z]+(?![a-z])|[0-9]+")
_SOUNDS = bytes(b"vc"[byte not in b"aeiouyAEIOUY"] for byte in range(256))
_SEPARATORS_AS_SPACES = bytes.maketrans(b"_-./:=", b"      ")

_STOCK_WORDS = frozenset(
    b"true false null none nil yes no on off undefined redacted hidden masked filtered required optional empty unset "
    b"default enabled disabled invalid incorrect missing expired unknown option flag argument value text "
    b"str string bytes boolean number object any pass passwd password passphrase pwd token key "
    b"user username email".split()
)
_PLACEHOLDER_STARTS = (b"$(", b"$env:", b"<", b"{", b"[", b"(", b"%(", b"%s", b"#{", b"**", b"=", b"arn:")
_PLACEHOLDER_PARTS = (b"${", b"{{", b"[ctx-", b"://", b":\\")
_PLACEHOLDER_ENDS = (b"...", b"_here", b"-here", b"xxxx")
_VARIABLE = lazy(rb"\$(?:[A-Z_0-9]+$|[a-z_]+$|[a-z]+[A-Z][a-z])|%\w+%$")
_PATH = lazy(rb"[.~]{0,2}/[a-z_.]+(?:/|$)|[a-z]{3,}[_-][a-z_-]{3,}/")
_NUMBER = lazy(
    rb"[~^>v]?[0-9]+\.[0-9][0-9a-z.+-]*$|[0-9]{4}-[0-9][0-9]-|[0-9,]+(?:[mun]?s|[kKMG]B?|%)$|0x[0-9a-fA-F]{1,8}$"
)
_ALGORITHMS = frozenset(b"aes sha rsa hs rs es md utf base argon pbkdf ed int uint float oauth".split())
_ALGORITHM = lazy(rb"([a-z]+)-?[0-9]{1,5}(?:id|(?:[-_][a-z]+[0-9]*)*)")


def pieces_of(text: bytes) -> list[bytes]:
    """`Base64UrlEncoder` is base, 64, url and encoder."""
    return [piece.lower() for piece in _PIECE.findall(text[:200])]


def has_digit(text: bytes) -> bool:
    return len(text.translate(None, b"0123456789")) < len(text)


def longest_run(text: bytes) -> int:
    """The length of the longest part between separators."""
    return max(map(len, text.translate(_SEPARATORS_AS_SPACES).split(b" ")))


def is_random(text: bytes) -> bool:
    """Is it long, and mostly not made of words or of short parts, as `X509_HASH_DIR_CTX` is?"""
    if len(text) < 16 or longest_run(text) < 8 or len(set(text)) < 6:
        return False
    pieces = pieces_of(text)
    return sum(len(piece) for piece in pieces if _is_word(piece)) < sum(map(len, pieces)) * 0.55


def _is_word(piece: bytes) -> bool:
    sounds = piece.translate(_SOUNDS)
    rare_letters = len(piece) - len(piece.translate(None, b"jqxz"))
    return len(piece) >= 3 and sounds.count(b"v") * 6 >= len(piece) and b"ccccc" not in sounds and rare_letters < 2


def is_stand_in(value: bytes) -> bool:
    """Is it a placeholder, a variable, a type, a path, a version, a measurement or the name of an algorithm?"""
    lower = value.lower()
    if lower in _STOCK_WORDS or lower.startswith(_PLACEHOLDER_STARTS) or lower.endswith(_PLACEHOLDER_ENDS):
        return True
    if any(part in lower for part in _PLACEHOLDER_PARTS) or (lower.startswith(b"your") and not has_digit(value)):
        return True
    if value.startswith((b"$", b"%")):
        return bool(_VARIABLE.match(value))
    if b"/" in value and _PATH.match(value):
        return True
    if not has_digit(value):
        return False
    algorithm = _ALGORITHM.fullmatch(lower)
    return bool(algorithm and algorithm[1] in _ALGORITHMS) or bool(longest_run(value) < 20 and _NUMBER.match(value))
