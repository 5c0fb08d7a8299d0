"""Values that are secret because of the name that they are given.

Code and prose use the same names, and a mask there hides facts for good. So the vaguer the name, and the more the line
looks like code, the more the value itself must look like a secret.
"""

import re
from collections.abc import Iterator

from ctxsieve.core.lazy_regex import lazy
from ctxsieve.core.secrets import names, values

_NAME_BYTES = b"abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_.-"
_LINE_STARTS = (b"\n", b"\r", b"\xef\xbb\xbf", b"+", b":", b"\t")  # also in a diff, and after a line number

# The ways from the end of a name to the start of its value.
_SIGN = lazy(  # name = …, "name": …, name: str = …, name == "…"
    rb"\\?[\"']?\]?(?:(?:: ?| )&?(?:[Ss]tr(?:ing)?|SecretStr))?[ \t]{0,40}+"
    rb"(?:[=!]==? ?(?=[\"'])|=>|[:?.+]{0,3}=|:)[ \t]{0,40}+"
)
_FIELD = lazy(rb"\\?[\"']?,?\s{0,40}+\\?[\"']?(?:Parameter)?(?:value|Value|VALUE)\\?[\"']? ?[:=] ?")  # name, then value
_ARGUMENT = lazy(rb"[\"'], ?(?=[\"'])")  # define('name', '…')
_TAG = lazy(rb">\s{0,40}+(?=[^<\r\n]{1,4000}+\s{0,40}+</)")
_SPACES = lazy(rb" {1,40}+(?!-)")
# What must lead to the name, for the last ways to count.
_SETTERS = (b"define(", b"put(", b"getenv(", b"environ.get(", b"ENV.fetch(", b"setProperty(", b"etenv(", b"setdefault(")
_COMMAND = lazy(rb"(?:\bENV|\bsetx|\bsetenv|\blogin \S+|\bconfig(?:ure)? set)\s+$")
_SQL = lazy(rb"(?i)\b(?:with|encrypted|login|(?:user|role) \S+) $")

# Only the start of a long value is read to judge it. Otherwise a line of names would be read again for each of them.
_JUDGED_BYTES = 128
_VALUE = lazy(rb"[bru@]?(\\?[\"'`])((?:(?!\1)(?:[^\r\n\\]|\\[^\r\n])){1,128}+)(\1)?|([^\s\"'`\\,;&<>(){}\[\]]{1,128})")
_REST_OF_VALUE = lazy(rb"[^\s\"'`\\,;&<>]*")
# A long string right after the name, whatever joins them: a table, a sentence, a call.
_NEAR = lazy(rb"(?:[ \t\"'`\\:=>(\[\]{|,*]|\b(?:is|string)\b|\d:){1,40}+([\w+/~-][\w+/~.!-]{14,126}[\w+/~-]=*)")
_REST_OF_LINE = lazy(rb"[^\s\"']{0,200}+(?![^\r\n])")
_EXPRESSION = lazy(rb"[!*@:-]*[A-Za-z_$][\w$]*+(?:!?\.[A-Za-z_$#]|\?|\|\||==?[^=]|::|\+\w+$)|![01]|/[\^\\]")
_HASH = lazy(rb"[0-9a-f]{12}")
_SETTING = lazy(  # a setting that code reads from somewhere else
    rb"(?:process\.env|import\.meta|os|env|config|settings|secrets|self|this|var)\.|[a-z.]+\.[A-Z]+_[A-Z_]+$"
)


def find(data: bytes, places: list[tuple[int, int]]) -> Iterator[tuple[int, int]]:
    """Each place runs from somewhere in a name to its end."""
    done = 0
    for start, end in sorted(places):
        if end > done:
            before = data[max(0, start - 64) : start]
            lead = before.rstrip(_NAME_BYTES)
            span = _secret_after(data, lead, before[len(lead) :] + data[start:end], end)
            done = span[1] if span else end
            if span:
                rest = done - span[0] >= _JUDGED_BYTES - 2 and _REST_OF_VALUE.match(data, done)
                done = rest.end() if rest else done
                yield span[0], done


def _secret_after(data: bytes, lead: bytes, name: bytes, end: int) -> tuple[int, int] | None:
    if names.kind_of(name) == names.HARMLESS or lead.endswith((b"expected ", b"::")):  # a parser's or a test's words
        return None
    ends_path = lead.endswith(b"/") and lead[-2:-1].isalnum() and data[end : end + 1] == b" "
    if ends_path or (name == b"secret" and b":secretsmanager:" in lead):  # the name of a package or of a resource
        return None
    if (link := _link(data, lead, name, end)) and (found := _VALUE.match(data, link.end())):
        assignment = _Assignment(lead, name, link[0], found)
        if assignment.is_secret():
            return assignment.span()
    if (
        values.longest_run(data[end : end + 80]) >= 8
        and (near := _NEAR.match(data, end))
        and _is_key(name, near[1], data[near.end() : near.end() + 1])
    ):
        return near.span(1)
    return None


def _link(data: bytes, lead: bytes, name: bytes, end: int) -> re.Match[bytes] | None:
    if link := _SIGN.match(data, end):
        return link
    if b"value" in data[end : end + 60].lower() and (link := _FIELD.match(data, end)):
        return link
    if lead.endswith(b"<"):
        return _TAG.match(data, end)
    if lead[:-1].rstrip().endswith(_SETTERS):
        return _ARGUMENT.match(data, end)
    if not data.startswith(b" ", end):
        return None
    is_flag = name.startswith(b"--") or name.lower() == b"-password"
    if data.startswith((b" is '", b' is "'), end):
        return _SPACES.match(data, end + len(b" is"))
    is_sql = data.startswith(b" '", end) and (name == b"PASSWORD" or _SQL.search(lead))
    return _SPACES.match(data, end) if is_flag or is_sql or _COMMAND.search(lead) else None


def _is_key(name: bytes, value: bytes, follower: bytes) -> bool:
    """Is the value random enough to be masked whatever the syntax?"""
    if follower == b"(" or b"\\" in value or b" " in value or not values.is_random(value) or values.is_stand_in(value):
        return False
    if (value.isalpha() and value.islower()) or (len(value) < 40 and b"Key" in value):  # words run together
        return False
    if values.longest_run(value) < 16 and b"." in value and _EXPRESSION.match(value):
        return False
    if names.kind_of(name) == names.VAGUE:
        is_any_key = name.lower().strip(b"0123456789") in (b"key", b"keys", b"s3key")  # as in a map or a cache
        is_id = value.isupper() or (value.islower() and _HASH.search(value))
        return values.has_digit(value) and not value.lstrip(b"-").isdigit() and not (is_any_key and is_id)
    return True


class _Assignment:
    def __init__(self, lead: bytes, name: bytes, sign: bytes, found: re.Match[bytes]) -> None:
        self.lead, self.name, self.sign, self.data = lead, name, sign, found.string
        self.quoted = bool(found[1])
        self.start, self.end = found.span(2 if self.quoted else 4)
        self.value = self.data[self.start : self.end]
        is_whole = len(self.value) < _JUDGED_BYTES
        self.after = self.data[found.end() : found.end() + 2] if is_whole else b".."
        self.is_unclosed = self.quoted and is_whole and not found[3]
        self.in_list = self.after.strip()[:1] in (b",", b")", b"}") or lead.endswith((b",", b"("))
        # Written as in a settings file, a query, a log, a flag or a connection string, and not as in code.
        ends_line = (self.after[:1] in b"\r\n&" and self.after != b"&&") or self.after in (b" #", b"\\n")
        is_pair = sign == b"=" and (self.after[:1] == b" " or (lead.endswith(b";") and name[:1].isupper()))
        self.is_setting = (ends_line or is_pair) and sign != b" = " and not self.in_list
        # A variable of the environment, in a shell, an env file, a Dockerfile or YAML. Its value is never code.
        is_joined = not self.quoted and self.after[1:].isupper()  # A=1,B=2
        is_code = (
            (self.in_list and not is_joined)
            or lead.endswith((b"var ", b"const "))
            or (sign == b": " and self.after == b";\n")
        )
        is_set = sign in (b"=", b": ", b" ") and not is_code
        self.is_variable = name.isupper() and (is_set or sign.lstrip(b"\\\"'")[:1] in b",\r\n" or b"value" in sign)

    def span(self) -> tuple[int, int]:
        """On a line of its own, as in an env file, the value runs to the line's end whatever it holds."""
        lead = self.lead.removesuffix(b"export ").rstrip(b" ")
        is_alone = (not lead or lead.endswith(_LINE_STARTS)) and (self.sign == b"=" or self.is_variable)
        if is_alone and not self.quoted and (rest := _REST_OF_LINE.match(self.data, self.end)):
            return self.start, rest.end()
        return self.start, self.end

    def is_secret(self) -> bool:
        kind, value = names.kind_of(self.name), self.value
        if _is_key(self.name, value, self.after[:1]):
            return True
        is_mixed = values.has_digit(value) and not value.isdigit()
        if kind == names.VAGUE:
            fits = (
                self.is_variable and is_mixed and len(value) >= 6 and (b"PASSW" in self.name or b"SECRET" in self.name)
            )
        elif b" " in value:
            fits = self._is_phrase(kind)
        else:
            fits = self._fits_password(is_mixed) if kind == names.PASSWORD else self._fits_secret(is_mixed)
        return fits and not (values.is_stand_in(value) or self._is_code() or self._repeats_name())

    def _fits_secret(self, is_mixed: bool) -> bool:
        value = self.value
        if self.is_variable and (self.sign == b"=" or len(value) >= 8):
            return not value.isdigit() or len(value) > 7
        is_label = len(value) - len(value.translate(None, b"-_:.")) > 2 and values.longest_run(value) < 12
        is_chosen = self.quoted and b"secret" in names.words_of(self.name) and values.longest_run(value) == len(value)
        return (is_mixed or is_chosen) and len(value) >= 8 and not is_label

    def _fits_password(self, is_mixed: bool) -> bool:
        value = self.value
        if value.isdigit() and b"passw" not in self.name.lower():  # a count of passes
            return False
        if self.is_variable:
            return True
        if len(value) < 4 or not (is_mixed or value.isascii()):
            return False
        if self.quoted or values.has_digit(value) or self.sign.strip() in (b"", b">"):
            return True
        return len(value) >= 6 and self.is_setting and not value.istitle()

    def _is_phrase(self, kind: int) -> bool:
        """Are these words a passphrase, rather than a label or a message?"""
        value = self.value
        if value.startswith(b" ") or value.endswith((b":", b" ")):
            return False
        is_sentence = value[:1].isupper() or value.endswith(b".") or not value.isascii() or b"pass" in value
        return self.is_variable or (kind == names.PASSWORD and not is_sentence)

    def _is_code(self) -> bool:
        value = self.value
        if value.isupper() and b"_" in value and not values.has_digit(value):  # a constant
            return True
        if self.quoted:
            return (
                self.is_unclosed or self.after[:1].isalnum() or value.startswith((b"+", b",", b")"))
            )  # those quotes are two strings' ends
        is_expansion = value.endswith((b"$", b"%", b"#")) and self.after[:1] in (b"{", b"(")
        if is_expansion or (b"." in value and _SETTING.match(value)):
            return True
        if self.is_variable:
            return self.after in (b"()", b'("', b"('", b'["', b"['")
        if self.after[:1] in (b"(", b"[") or value.endswith((b"String", b"Str", b"Type", b"Array")):
            return True
        if values.has_digit(value) and (self.is_setting or value[:1].isdigit()):
            return False
        if _EXPRESSION.match(value) or (b"_" in value and not self.is_setting):
            return True
        is_logged = self.sign == b"=" and len(value) >= 8 and values.has_digit(value[:-1])  # {user=a, password=…, …}
        return (self.in_list or self.after[:1] == b";") and not (self.is_setting or is_logged)

    def _repeats_name(self) -> bool:
        """As a label or a variable does: `password: "newPassword"`, `token = token2`."""
        if self.is_variable or self.sign.isspace():
            return False
        word, pieces = names.words_of(self.name)[-1], values.pieces_of(self.value)
        if self.quoted:
            return word in pieces and not values.has_digit(self.value) and word != b"secret"
        return word in pieces and self.value.replace(b"_", b"").isalnum() and not self.value[-2:].isdigit()
