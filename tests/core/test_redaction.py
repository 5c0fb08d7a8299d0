import re

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import bash, files_under, handle_in, log, open_store

from ctxsieve.core.redaction import MASK, redact, redact_text
from ctxsieve.store import entries
from ctxsieve.store.blob import BLOCK_BYTES

# Made up, and put together here so that scanners do not take them for real ones.
BODY = "Zq7xK2mW9pL4vB8nR3tY6uH1jD5sF0gA2cE4"
KEY = f"-----BEGIN RSA PRIVATE KEY-----\n{BODY}{BODY}\n{BODY}==\n-----END RSA PRIVATE KEY-----\n"


@pytest.mark.parametrize(
    ("before", "secret", "after"),
    [
        ("token ", "ghp_" + BODY, " was used"),
        ("", "AKIA" + "Q7XK2MW9PL4VB8NR", ""),
        ("key: ", "sk-ant-" + BODY, ""),
        ("https://bot:", "hunter2", "@example.com/repo.git"),
        ("https://", BODY, "@example.com/repo.git"),
        ("Authorization: Bearer ", BODY, ""),
        ("TOKEN=", "x", " make"),
        ("export DB_PASSWORD='", "correct horse", "'"),
        ("\x1b[31mAPI_KEY\x1b[m=", BODY, ""),
        ('{"client_secret": "', BODY, '"}'),
        ('{\\"apiKey\\":\\"', BODY, '\\"}'),
        ("password: ", "hunter2", ""),
        ("aws_secret_access_key     = ", "/" + BODY, ""),
        ("DB_PASSWORD=", "$uP;er9x", ""),
        ("password: ", "correcthorsebattery", ""),
        ("'password' => '", "hunter2", "',"),
        ("<password>", "hunter2", "</password>"),
        ("Uid=sa;Pwd=", "hunter22", ";"),
        ("mysql -uroot -p", "hunter2", " db"),
        ("postgres://app:", "p@ss99", "@db/x"),
        ("STRIPE_KEY=", BODY, ""),
        ("Cookie: ", "session=" + BODY, ""),
        ("- name: DB_PASSWORD\n  value: ", "hunter2", ""),
        ("mysql --password ", "swordfish", " db"),
        ("GET /a?access_token=", BODY, "&b=1"),
        ("", f"eyJ{BODY}.eyJ{BODY}.{BODY}", ""),
    ],
)
def test_secrets_are_masked_and_nothing_else(before, secret, after):
    assert redact_text(before + secret + after) == before + MASK + after


@pytest.mark.parametrize(
    "text",
    [
        "token = self.next_token()", "password: str", "MAX_TOKENS=4096", "TOKEN=$GITHUB_TOKEN", "tokens: 1234567890",
        "if password == other1:", "primary_key=order_id_2024", "secretName: tls-cert-2026", "task-runner-for-the-big-job-123",
        "api_key=os.environ['KEY']", "test_password.py::test_reset2 PASSED",
        "TESTS_PASS=142", "OLD_PWD=src", "api_key: Base64String;", "token = base64url_token", "--password PASSWORD",
        "Unexpected token: 'u0041bcd'", "secret: my-tls-cert-2024 not found", 'label.password = "Password"',
        "ssh://git@example.com:22/repo",
        "Unexpected token: '}'", "next_page_token=abc123def456", "src/token.py:123:45: error", "TESTS_PASSED=12",
    ],
)  # fmt: skip
def test_ordinary_text_is_left_alone(text):
    assert redact_text(text) == text


@given(st.lists(st.sampled_from([KEY, KEY[:70], "TOKEN=", "password: ", "a1b2c3d4e5", "\n", " ", '"', "://u:p@h"])))
def test_masking_keeps_every_line(parts):
    data = "".join(parts).encode()
    assert redact(data).count(b"\n") == data.count(b"\n")


@pytest.mark.parametrize("secret", [KEY, f"TOKEN={BODY}\n"])
def test_a_secret_across_two_blocks_is_masked(secret):
    with open_store() as store:
        spool = entries.new_spool(store)
        spool.write(b"filler\n" * ((BLOCK_BYTES - len(secret) // 2) // 7) + secret.encode() + b"filler\n" * 9)
        spool.close()
        stored = b"".join(spool.raw())
    assert MASK.encode() in stored
    assert BODY[:12].encode() not in stored


def test_no_file_that_ctx_writes_holds_a_secret(ctx, data):
    output = log() + f"ERROR cloning https://bot:{BODY}@example.com\n{KEY}"
    command = f"TOKEN={BODY} make"
    ctx.hook(bash(command, "") | {"hook_event_name": "PreToolUse"})
    shown = ctx.replaced(bash(command, output))["stdout"]
    ctx("digest", stdin=output.encode("utf-16"))
    ctx("hook", f"TOKEN={BODY}")
    assert "secrets masked" in shown
    assert MASK in ctx("search", "--source", handle_in(shown), "cloning").text
    assert MASK in (data / "faults.log").read_text(encoding="utf-8")
    for path in files_under(data):
        stored = path.read_bytes().lower().replace(b"\0", b"")
        assert BODY.lower().encode() not in stored, path


@pytest.mark.parametrize(("start", "end"), [("", "\r"), ("", "\r\n"), ("\ufeff", "\n")])
def test_an_env_files_values_are_masked_to_their_ends_however_it_is_saved(start, end):
    assert redact_text(start + f"DB_PASSWORD=ab;cd&1{end}" * 2) == start + f"DB_PASSWORD={MASK}{end}" * 2


@given(
    st.lists(st.sampled_from([*"\n\r =:\"'>", "--", "token", "PASSWORD", "_key", "x1y2z3w4q5", "\x1b[0m"])).map("".join)
)
def test_only_masks_differ_from_the_text(text):
    assert re.fullmatch(".+".join(map(re.escape, redact_text(text).split(MASK))), text)
