import random
import re
import string

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import bash, files_under, handle_in, log, open_store

from ctxsieve.core.redaction import CONTEXT_BYTES, FORMAT_CLUES, MASK, redact, redact_speech, redact_text
from ctxsieve.core.secrets.formats import FORMATS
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
        # Names with more after the word that matters
        ("DB_PASSWORD_PROD=", "swordfish", ""),
        ("DB_PASSWORD_REPLICA=", "hunter2", ""),
        ("SECRET_KEY_2=", "swordfish", ""),
        ("TOKEN_FOR_CI=", BODY, ""),
        ("DB_PASS: ", "swordfish", ""),
        ("GPG_PASSPHRASE=", "swordfish", ""),
        # Values that look like words or code
        ("POSTGRES_PASSWORD: ", "supersecret", ""),
        ("  password: ", "swordfish", "\n"),
        ("  password: ", "sword_fish.9", "\n"),
        ('password: "', "two words", '"'),
        ("password = '", 'a"b9c', "'"),
        ("DB_PASSWORD=", "sword(fish", ""),
        ("SECRET_KEY = '", "django-insecure-k2$m(w9&p!4v*8n^3t@6u#1j)5s", "'"),
        ('secret: "', "keyboardcat", '",'),
        ('"refresh_token": "', BODY * 40, '", "a": 1'),
        ("token ", BODY * 40, " was used"),
        (".env:3:DB_PASSWORD=", "sword;fish", ""),
        ("--env DB_PASSWORD=", "swordfish", ",DB_USER=app"),
        ("DB_PASSWORD=", "1.5x9Kq!", ""),
        ("{user=app, password=", "hunter22", ", port=1}"),
        ("user=app password=", "swordfish", " port=1"),
        ("Server=db;Password=", "sword_fish", ";"),
        ("dbPass = '", "hunter22", "'"),
        ("aws_secret_access_key=", "abcde/" + BODY, ""),
        ('"auth": "', "dXNlcjpwYXNz", '"'),
        ("/blob?sv=2020&sig=", BODY + "%3D", ""),
        ("Using key=", BODY.lower(), ""),
        # Other ways to join a name and a value
        ('password: str = "', "swordfish", '"'),
        ('var apiToken string = "', "hunter2hunter2", '"'),
        ("API_TOKEN ?= ", BODY, ""),
        ('if password == "', "swordfish", '":'),
        ("ENV DB_PASSWORD ", "swordfish", ""),
        ("define('DB_PASSWORD', '", "swordfish", "');"),
        ('{"name": "DB_PASSWORD", "value": "', "swordfish", '"}'),
        ('{\n  "name": "API_TOKEN",\n  "value": "', "swordfish", '"\n}'),
        ('<add key="Password" value="', "swordfish", '" />'),
        ("<token>\n  ", BODY, "\n</token>"),
        ("CREATE USER app WITH PASSWORD '", "swordfish", "';"),
        ("alter role app password '", "swordfish", "';"),
        ("machine example.com login app password ", "swordfish", ""),
        ("The password is '", "swordfish", "'"),
        ("| api key | ", BODY, " |"),
        # Colours
        ("\x1b[01;31m\x1b[K", "ghp_\x1b[m\x1b[K" + BODY, ""),
        ("\x1b[0;32m", "sk-" + BODY, "\x1b[0m"),
        ('\x1b[34;1m"password"\x1b[0m\x1b[1;39m: \x1b[0m\x1b[0;32m"', "swordfish", '"\x1b[0m'),
        ("DB_\x1b[31mPASS\x1b[mWORD=", "swordfish", ""),
        # Tokens without a name
        ("", "dop_v1_" + "0f3a9c1e" * 8, ""),
        ("", "hvs." + BODY, "."),
        ("", "acme_live_" + BODY, ""),
        ("-", "ghp_" + BODY, ""),
        ("first\\n", "ghp_" + BODY, ""),
        ("next=%2Fa%3Ft%3D", "ghp_" + BODY, ""),
        ("/bot123456789:", "AA" + BODY[:33], "/getMe"),
        # Commands, headers and files
        ("curl \\\n  -u app:", "swordfish", " example.com"),
        ("mariadb-dump -p", "swordfish", " db"),
        ("sshpass -p ", "swordfish", " ssh host"),
        ("docker login -u app -p ", "swordfish", ""),
        ("redis-cli -h db -a ", "swordfish", " ping"),
        ("CREATE USER app IDENTIFIED BY '", "swordfish", "';"),
        ("create user app identified by '", "swordfish", "';"),
        ('new NetworkCredential("app", "', "swordfish", '")'),
        ("-Dsonar.login=", "0f3a9c1e" * 5, ""),
        ("https://hooks.slack" + ".com/services/", "T0/B0/" + BODY, ""),
        ("https://discord" + ".com/api/webhooks/", "1234/" + BODY * 2, ""),
        ("kind: Secret\nmetadata:\n  name: db\ndata:\n  dsn: ", "c3dvcmRmaXNo", "\n---\ndata:\n  host: postgres\n"),
        ("data:\n  host: postgres\nkind: ConfigMap\n---\ndata:\n  dsn: ", "c3dvcmRmaXNo", "\nkind: Secret\n"),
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
        "time_to_first_token: 0.412345", "seconds_per_api_token=1.25e-05", '"@inquirer/password": "^4.0.15"',
        '"jsonwebtoken": "9.0.2-beta.1"', '"password": "string"', "cc a.c -lmysqlclient -pthread", "gcc -L mysql -pthread",
        "API_KEY=process.env.API_KEY", "SECRET_KEY=base.SECRET_KEY", "API_TOKEN=os.getenv('A')", "http://[user:passwd@]host",
        "postgres://user:password@host/db", "postgres://app:${DB_PASSWORD}@db", "PASSWORD_MIN_LENGTH=12", "PWD=/home/app",
        "DB_PASSWORD_FILE=/run/secrets/db", '"password": "Mot de passe"', '"password": "newPassword"', "password: password2,",
        'ENV_SECRET="AWS_SECRET_ACCESS_KEY"', "a.credentials=!0,b.token=e2.x||t3", "mask = token[:CSRF_SECRET_LENGTH]",
        "'cast_key_st', 'X509_HASH_DIR_CTX'", '"key": "0f3a9c1e-77b2-4c1d-9e0a-5b6c7d8e9f01"', f"public_key = {BODY}",
        "cache_key=" + "0f3a9c1e" * 4, "npm_config_update_notifier_V2_X", "toolu_" + BODY[:24], '["password", "username2"]',
        "OPENAI_API_KEY=your-key-here", "ghp_" + "x" * 36, "--- PASS: TestLogin2 (0.01s)", "  TOKEN: CharList;\n",
        "golang.org/x/oauth2 " + "0f3a9c1e" * 5, "Using saved tokens [-1174686290661531330]", "hexKey: hexPKCS8TestPKCS1Key,",
        "arn:aws:secretsmanager:eu-west-1:123456789012:secret:db-YJ0kIC", "num_scheduled_tokens={cmpl-bf18c0f18332136c: 76}",
        "the key", '["xamzcredential","xamzsecuritytoken"]', "let badCredential=reply.status===401&&retry", "PASSWORD=${DB_PASSWORD}", "TOKEN=$(cat token)", "password: ${{ secrets.DB }}", "TOKEN={{ token }}",
        "Author: Dev2 <dev2@example.com>",
    ],
)  # fmt: skip
def test_ordinary_text_is_left_alone(text):
    assert redact_text(text) == text


@pytest.mark.parametrize("text", ["암호는 AES256 으로 해", "the token is sha-256 hashed", "토큰은 v1.2.3 에서 바꿔"])
def test_an_algorithm_or_a_version_in_a_prompt_is_no_secret(text):
    assert redact_speech(text) == text


def test_every_format_has_its_clue():
    assert set(FORMAT_CLUES) == set(FORMATS)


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


@pytest.mark.parametrize(
    "text", [KEY, f"- name: API_TOKEN\n  value: {BODY}\n", f'"password": "my {BODY}", ', f" ghp_{BODY} "]
)
def test_a_secret_is_masked_wherever_a_stream_is_cut(text):
    data = text.encode()
    for cut in range(len(data)):
        first, second = data[:cut], data[cut:]
        joined = redact(first, following=second) + redact(second, preceding=first)
        assert joined.replace(MASK.encode() * 2, MASK.encode()) == redact(data)


@pytest.mark.parametrize(("filler", "name"), [(b"filler\n", b"- name: DB_PASSWORD\n"), (b"filler_", b'"password": ')])
@pytest.mark.parametrize("margin", [0, CONTEXT_BYTES])
def test_a_name_in_one_block_masks_its_value_in_the_next(filler, name, margin):
    value = b'  value: "swordfish"\n' if name.endswith(b"\n") else b'"swordfish",'
    start = (filler * BLOCK_BYTES)[: BLOCK_BYTES - margin - len(name) - 3] + b"." + filler[-1:]
    data = start + name + value + filler * 9000
    with open_store() as store:
        spool = entries.new_spool(store)
        spool.write(data)
        spool.close()
        is_masked = b"".join(spool.raw()) == data.replace(b"swordfish", MASK.encode())
    assert is_masked


@pytest.mark.parametrize("alphabet", [string.ascii_letters + string.digits + "+/", "0123456789abcdef"])
@pytest.mark.parametrize("form", ["glpat-{}", "api_key = {}", "MAPS_KEY={}"])
def test_nearly_all_random_keys_are_masked(alphabet, form):
    dice = random.Random(1)
    letters = alphabet.replace("+/", "_-") if form.startswith("glpat") else alphabet
    keys = ["".join(dice.choices(letters, k=32)) for _ in range(300)]
    assert sum(redact_text(form.format(key)).endswith(MASK) for key in keys) >= 294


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
