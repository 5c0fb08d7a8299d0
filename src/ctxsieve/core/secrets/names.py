"""What a name says about its value."""

from functools import lru_cache

from ctxsieve.core.secrets.values import pieces_of

# The kinds of name. The later the kind, the less its value has to look like a secret.
HARMLESS = 0  # `cache_key`, `token_id`
VAGUE = 1  # `stripe_key`, `auth`, `token_for_ci`
SECRET = 2  # `api_key`, `client_secret`
PASSWORD = 3

_ENDINGS = (  # of the name's words, run together
    (PASSWORD, rb"password passwd passphrase pwd pass"),
    (HARMLESS, rb"pagetoken nexttoken continuationtoken synctoken maxtoken numtoken bostoken eostoken padtoken"),
    (HARMLESS, rb"unktoken cancellationtoken canceltoken firsttoken pertoken publickeytoken idempotencytoken"),
    (HARMLESS, rb"requesttoken"),
    (SECRET, rb"token secret credential credentials apikey secretkey accesskey privatekey signingkey encryptionkey"),
    (SECRET, rb"accountkey authkey masterkey"),
    (HARMLESS, rb"publickey pubkey cachekey primarykey foreignkey sortkey partitionkey rowkey objectkey hostkey"),
    (HARMLESS, rb"idempotencykey gpgkey sitekey projectkey websocketkey monkey"),
    (VAGUE, rb"key keys auth authorization apitokens accesstokens secrets"),
)
_KINDS = [(kind, tuple(endings.split())) for kind, endings in _ENDINGS]
# Last words that tell one secret from another, and last words that make it something else.
_VARIANTS = frozenset(
    b"prod production dev development stage staging test qa live local old new backup primary secondary "
    b"base b value plain raw hex data v admin root ro rw".split()
)
_PROPERTIES = frozenset(
    b"id ids uuid guid name names file path dir url uri endpoint arn ref hash hashes sha digest checksum fingerprint "
    b"version type algorithm address py js ts go rs rb c h cpp cs php java json txt md html".split()
)
_SECRET_WORDS = frozenset(b"password passwd passphrase secret token key apikey credential credentials".split())


@lru_cache(maxsize=4096)
def words_of(name: bytes) -> tuple[bytes, ...]:
    """The name's words in lower case, up to the last that matters: `DB_PASSWORD_PROD_2` is a db password."""
    words = [piece for piece in pieces_of(name) if piece.isalpha()]
    while words and words[-1] in _VARIANTS:
        words.pop()
    return tuple(words)


@lru_cache(maxsize=4096)
def kind_of(name: bytes) -> int:
    words = words_of(name)
    if not words or words[-1] in _PROPERTIES:
        return HARMLESS
    joined = b"".join(words)
    if joined.endswith((b"pass", b"pwd")) and not _is_short_for_password(name, words):
        return VAGUE
    for kind, endings in _KINDS:
        if joined.endswith(endings):
            return kind
    return HARMLESS if _SECRET_WORDS.isdisjoint(words) else VAGUE


def _is_short_for_password(name: bytes, words: tuple[bytes, ...]) -> bool:
    """`PWD` and `OLD_PWD` are folders, and compilers and tests have passes too."""
    others = (b"old", b"first", b"second", b"last", b"next", b"render", b"test", b"tests", b"should", b"must", b"to")
    return name not in (b"PWD", b"OLDPWD") and not (len(words) > 1 and words[-2] in others)
