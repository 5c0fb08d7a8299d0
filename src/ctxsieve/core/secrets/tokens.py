"""Tokens that give themselves away, wherever they stand: by a vendor's prefix, or by a mark inside."""

import re
from collections.abc import Iterator

from ctxsieve.core.lazy_regex import lazy
from ctxsieve.core.secrets import values

_ANY_BODY = rb"(?:[a-z]{2,12}\.)?[\w-]{16,}+(?:\.[\w-]{6,}+)*"
# What follows a prefix, and the prefixes that it follows. A prefix that could be chance needs an exact body.
_PREFIXES = {
    _ANY_BODY: (
        b"ghp_ gho_ ghu_ ghs_ ghr_ github_pat_ glpat- gldt- glrt- glcbt- glft- glffct- glimt- glagent- gloas- glptt- "
        b"glsoat- GR1348941 npm_ pypi-Ag rubygems_ CLOJARS_ dckr_pat_ dckr_oat_ sgp_ bkua_ CCIPAT_ pul- pnu_ ico- "
        b"sk- sk_ rk_live_ rk_test_ rk_prod_ whsec_ sq0atp- sq0csp- shpat_ shpca_ shppa_ shpss_ FLWSECK "
        b"hf_ api_org_ gsk_ xai- pplx- r8_ nvapi- tvly- lsv2_ pcsk_ ya29. GOCSPX- doo_v1_ dop_v1_ dor_v1_ HRKU- "
        b"fo1_ tk-us- sbp_ sb_secret_ nfp_ tskey- hvs. hvb. hvr. dp.pt. dp.st. dp.ct. dp.sa. dp.scim. dp.audit. "
        b"pscale_tkn_ pscale_pw_ pscale_oauth_ sha256~ AGE-SECRET-KEY-1 glsa_ dt0c01. sntryu_ NRAA- NRAK- NRII- PMAK- "
        b"xoxa- xoxb- xoxe- xoxe. xoxo- xoxp- xoxr- xoxs- xapp- SG. xkeysib- lin_api_ ntn_ figd_ rdme_ fio-u- p8e- "
        b"aio_ duffel_test_ duffel_live_ shippo_live_ shippo_test_ sm_aat_ sm_pat_ sm_sat_ s-s4t2 sqp_ squ_ sqa_"
    ),
    rb"[\w+/=-]{30,}": (
        b"ops_eyJ sntrys_ glc_ fm1a_ fm1r_ fm2_ eyJrIjoi ZXlK ABSK bedrock-api-key- ATATT3 ATCTT3 AKCp cmVmdGtu"
    ),
    rb"[A-Z0-9]{16}(?![A-Za-z0-9+])": b"AKIA ASIA ABIA ACCA",
    rb"[\w-]{35}": b"AIza",
    rb"[0-9a-fA-F]{32}(?:-\d)?\b": b"dapi SK key-",
    rb"[a-z0-9]{43}\b": b"oy2",
    rb"[0-9]{6,12}_[A-Za-z0-9]{30,36}\b": b"live_",
    rb"[A-Za-z0-9]{20}\b": b"LTAI",
    rb"[A-Za-z0-9]{54}\b": b"EZAK EZTK",
    rb"[A-Za-z0-9]{100,}+(?![+/=])": b"EAAM EAAC",
    rb"[A-Za-z0-9]{14}\.[0-9a-f]{64}\b": b"pat",
    rb"[\w-]{22}\.[A-Za-z0-9]{24}\.[A-Za-z0-9]{20}\b": b"pat. sat.",
    rb"[A-Z0-9]{26,32}\b": b"API-",
    rb"[A-Z0-9]{6}(?:-[A-Z0-9]{5,11}){4,5}\b": b"A3-",
    rb"[0-9a-f]{24}-[0-9a-f]{146}\b": b"v1.0-",
    rb"[\w-]{8,}+\.ey[\w-]{8,}+\.[\w-]*": b"eyJ eyA ewo",  # a JWT
    rb"(?<=[0-9]{6}:AA)[\w-]{32,33}(?![\w-])": b"AA",  # a Telegram bot's
}
_MARKS = (b".atlasv1.", b"Q~", b"_mmk", b"JQQJ9")
# Most vendors now write a short tag and a long body in both cases, so this also finds those that are not listed.
_TAGGED = lazy(rb"(?!pk_|cs_|phc_)[a-z]{2,10}_(?:[a-z0-9]{1,8}_)?(?=\w*[A-Z])(?=\w*[a-z])[A-Za-z0-9]{32,128}")
_SEPARATORS_AS_SPACES = bytes.maketrans(b"_-.", b"   ")
_LONGEST_LEAD = 64  # how far into a word a token may start


def _by_first_bytes() -> dict[bytes, list[tuple[bytes, bytes]]]:
    index: dict[bytes, list[tuple[bytes, bytes]]] = {}
    for body, prefixes in _PREFIXES.items():
        for prefix in prefixes.split():
            index.setdefault(prefix[:2], []).append((prefix, body))
    return index


_BY_FIRST_BYTES = _by_first_bytes()


def find(data: bytes, words: list[tuple[int, int]]) -> Iterator[tuple[int, int]]:
    done = 0
    for start, end in words:
        if start >= done and (span := _token_in(data, start, end)):
            done = span[1]
            yield span


def _token_in(data: bytes, start: int, end: int) -> tuple[int, int] | None:
    start += {b"\\": 1, b"%": 2}.get(data[start - 1 : start], 0)  # the rest of an escape: \n, %3D
    word = data[start:end].rstrip(b".")
    place = start
    for piece in word[:_LONGEST_LEAD].translate(_SEPARATORS_AS_SPACES).split(b" "):
        for prefix, body in _BY_FIRST_BYTES.get(data[place : place + 2], ()):
            fits = data.startswith(prefix, place) and end - place >= 20
            found = fits and re.compile(body).match(data, place + len(prefix))
            if found and len(set(found[0])) > 6 and not (body == _ANY_BODY and _is_words(found[0])):
                return place, found.end()
        place += len(piece) + 1
    if 34 < len(word) < 200:
        is_tagged = b"_" in word and word[-32:].isalnum() and _TAGGED.fullmatch(word)
        if (is_tagged or any(map(word.__contains__, _MARKS))) and values.is_random(word):
            return start, start + len(word)
    return None


def _is_words(body: bytes) -> bool:
    """As in `npm_config_update_notifier`."""
    return values.longest_run(body) < 20 and not values.is_random(body)
