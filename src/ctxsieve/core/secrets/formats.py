"""Secrets that have a fixed place in some syntax: a key file, a URL, a header or a command."""

import re
from collections.abc import Iterator

from ctxsieve.core.lazy_regex import lazy

_ARGUMENT = rb"[\"']?([^\s\"'`\\]+)"
_MYSQL_PASSWORD = rb"(?:dump|admin|import|check|-[a-z]+)?(?:\.exe)? (?:[^\n|;&]{0,200}? )?-p(?!thread)" + _ARGUMENT
_QUOTED = rb"[\"']([^\"'\r\n]{1,200})[\"']"
_SECRET_DATA = rb"^( {0,8}+)(?:data|stringData):\r?\n(?P<entries>(?:\1[ \t][^\n]*+\n?){1,200}+)"

# A clue, and the patterns to run if it is in the text. The group is the secret.
FORMATS: dict[bytes, tuple[bytes, ...]] = {
    b"PRIVATE KEY": (
        rb"(?s)-----BEGIN [A-Z0-9 ]{0,24}PRIVATE KEY[A-Z ]{0,8}-----"
        rb"(?P<key>.{0,12000}?(?=-----(?:END|BEGIN) |\Z)|[\sA-Za-z0-9+/=]+)",
    ),
    b"://": (
        rb"://[^\s/:@\"'<>\[]{0,128}+:([^\s/\"'<>]{1,256})@[\w\[$<{]",
        rb"://(?=[\w-]{0,64}\d)([\w-]{20,256})@",
    ),
    b"earer ": (rb"earer (?<=[Bb]earer )(?=[\w.~+/-]{0,64}\d)([\w.~+/-]{12,}=*)",),
    b"uthorization": (
        rb"uthorization\\?[\"']?\]? ?[:=,] ?\\?[\"']?(?i:basic|bearer|token|bot|api-?key|ssws) "
        rb"(?![a-z]{1,15}\b[^\"'\r\n]|[A-Z_]+\b)([\w.~+/-]{8,}=*)",
    ),
    b"ookie:": (rb"ookie: (?=[\w.-]{1,64}=)(?=[^\r\n\"']{0,400}=(?![A-Z]+_)[\w%+/-]{16})([^\r\n\"'\\]+)",),
    b"curl ": (rb"curl (?:(?!curl )[^\n]|(?<=\\)\n){0,300}?(?<!\S)(?:-u|--user)[ =]+[\"']?[^\s:]{0,64}:" + _ARGUMENT,),
    b"mysql": (rb"mysql(?<![\w-]mysql)" + _MYSQL_PASSWORD,),
    b"mariadb": (rb"mariadb(?<![\w-]mariadb)" + _MYSQL_PASSWORD,),
    b"sshpass": (rb"sshpass -p ?" + _ARGUMENT,),
    b"docker login": (rb"docker login (?:[^\n|;&]{0,200}? )?-p +" + _ARGUMENT,),
    b"redis-cli": (rb"redis-cli (?:[^\n|;&]{0,200}? )?-a +" + _ARGUMENT,),
    b"IDENTIFIED ": (rb"IDENTIFIED (?:WITH \w+ )?BY " + _QUOTED,),
    b"identified by": (rb"identified by '([^\s'%]{1,200})' ?;",),
    b"kind: Secret": (  # people write the kind first, and kubectl the data
        rb"(?m)kind: Secret\r?\n(?:(?!---|[ -]*+(?:apiVersion|kind):)[^\n]*+\n){0,40}?" + _SECRET_DATA,
        rb"(?m)" + _SECRET_DATA + rb"\1kind: Secret\r?$",
    ),
    b"hooks.slack": (rb"hooks\.slack\.com/(?:services|workflows|triggers)/([\w/+]{20,})",),
    b"office.com/": (rb"office\.com/webhook(?:b2)?/([\w@/-]{60,})",),
    b"discord.com/": (rb"discord\.com/api/webhooks/([\w/-]{60,})",),
    b"&sig=": (rb"&sig=([\w%+/]{32,}=*)",),
    b'"auth"': (rb'"auth": ?"(?=[^"]{0,64}[0-9=]|[^"]{0,64}[A-Z]{2})([A-Za-z0-9+/]{12,}=*)"',),
    b"sonar.login": (rb"sonar\.login[ =:\"',]{1,6}([0-9a-f]{40})",),
    b"NetworkCredential(": (rb"NetworkCredential\(\"[^\"\n]{1,64}\", ?" + _QUOTED,),
}
# In a group with one of these names, only some parts are secret.
_PARTS = {
    "key": lazy(rb"(?:\\[nr]|(?<!\\))([A-Za-z0-9+/]{32,}=*|(?<![^\r\n])[A-Za-z0-9+/]{2,}=+(?![^\r\n]))"),
    "entries": lazy(rb"(?m)^[ \t]++[\w.-]++: +[\"']?([\w+/][^\s\"']{3,}+)[\"']?\r?$"),
}


def find(data: bytes, clues: list[bytes]) -> Iterator[tuple[int, int]]:
    for clue in clues:
        if clue == b"://" and b"@" not in data:  # most URLs have no user, and this saves compiling
            continue
        for pattern in FORMATS[clue]:
            for found in re.finditer(pattern, data):
                yield from _secrets_in(found)


def _secrets_in(found: re.Match[bytes]) -> list[tuple[int, int]]:
    from ctxsieve.core.secrets.values import is_stand_in

    if group := found.lastgroup:
        return [part.span(1) for part in _PARTS[group].finditer(found.string, *found.span(group))]
    return [] if is_stand_in(found[1]) else [found.span(1)]
