import pytest

from ctxsieve.core.redaction import MASK
from ctxsieve.memory import instructions, log
from ctxsieve.memory.log import LogEntry


def standing(*said):
    entries = [item if isinstance(item, LogEntry) else LogEntry(log.PROMPT, text=item) for item in said]
    return [instruction.text for instruction in instructions.standing(entries)]


@pytest.mark.parametrize(
    "said",
    [
        "don't push to main",
        "Fix the parser, but don’t change its signature",
        "Leave the generated code alone.",
        "from now on run the linter before you commit",
        "can you please never add comments like that?",
        "The public API must stay compatible.",
        "We decided on cursor pagination.",
        "테스트 파일은 수정하지 마세요",
        "앞으로 커밋 메시지는 영어로 써줘",
        "any 타입 사용 금지",
        "Don't touch the migrations, ok?",
        "설정 파일은 건드리지 마, 알았지?",
        "DB는 sqlite로 가자",
    ],
)
def test_an_instruction_is_kept_as_it_was_put(said):
    assert standing(said) == [said.replace("’", "'")]


@pytest.mark.parametrize(
    "said",
    [
        "thanks, that was quick",
        "I don't know why it fails, it never returns",
        "don't worry about it",
        "we don't use Redis, right?",
        "Should we use Redis, or is that too much?",
        "Add a button; put it on the left",
        'The page says "Do not reload. Always log out first." on mobile',
        "Look at this:\n```\n# Never edit this file\n```",
        "> You must not use eval\nError: the value must be positive",
        'got this:\nTraceback:\n  File "x.py", line 3\n    f()\nValueError: bad\nNever call commit() here\nany idea?',
        "switch to the main branch and pull",
        "걱정하지 마",
        "이거 항상 실패해",
        "왜 로그인이 안 돼?",
    ],
)
def test_what_only_sounds_like_one_is_not(said):
    assert standing(said) == []


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("Use tabs for indentation", "Use spaces for indentation"),
        ("Let's go with Celery", "Use Dramatiq instead of Celery"),
        ("Use yarn", "use pnpm"),
        ("Don't touch config.py", "You can edit config.py now"),
        ("Use lodash", "Don't use lodash"),
        ("Set the timeout to 30s", "Actually, make the timeout 60s"),
        ("config.py는 수정하지 마", "이제 config.py 수정해도 돼"),
        ("캐시는 redis로 하자", "캐시는 그냥 메모리로 가자"),
    ],
)
def test_a_reversal_leaves_only_the_final_form(first, second):
    assert standing(first, "Add the login page", second) == [second]


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("Use Postgres for orders", "Use SQLite for tests"),
        ("Never touch migrations/", "You can add one index in migrations, just this once"),
        ("Don't touch a.py and don't rename b.py", "You can edit a.py now"),
        ("백엔드 테스트는 pytest로 하자", "프론트 테스트는 jest 대신 vitest로 하자"),
        ("main에 절대 푸시하지 마", "feature 브랜치에는 푸시해도 돼"),
        ("Do not touch tax.py", "Use tax.py as the model for refunds"),
        ("Do not touch tax.py", "You can read tax.py"),
        ("Never push to main", "Actually, use pnpm instead"),
    ],
)
def test_what_is_not_plainly_reversed_stays(first, second):
    assert standing(first, second) == [first, second]


def test_a_ban_for_the_moment_lapses():
    edit = LogEntry(log.CHANGED, "a.py")
    assert standing("Don't change anything, just look", edit) == ["Don't change anything, just look"]
    assert standing("Don't change anything, just look", "ok, fix it", edit) == []
    assert standing("Don't change anything in lib/", "ok, fix it", edit) == ["Don't change anything in lib/"]
    assert standing("Don't commit yet", "now commit") == []
    assert standing("Use Redis", "scratch that") == []


def test_a_list_of_rules_is_kept_whole():
    assert standing("Rules:\n- no default exports\n- Node 18 compatible\n\nTo do:\n- add a page") == [
        "no default exports",
        "Node 18 compatible",
    ]


def test_a_rule_in_unknown_words_stays_while_there_is_space(talk):
    talk.say("Build the invoice page", "amounts are in cents, not dollars", *(f"Add column {n}" for n in range(9)))
    assert "amounts are in cents" in talk.compact()


def test_a_password_in_a_sentence_is_not_stored(talk):
    talk.say("the db password is Tr0ub4dor&3x, DB 비번은 Qwer1234!@ 이야. The token is expired, the key is utf8")
    assert talk.compact().endswith(f'is {MASK}, DB 비번은 {MASK} 이야. The token is expired, the key is utf8"')


@pytest.mark.parametrize(
    ("ban", "aside", "order"),
    [
        ("Don't run the migration yet.", "Run the tests.", "OK, go ahead and run the migration."),
        ("Don't delete the old table yet.", "Add an index to the old table.", "Back up and delete the old table."),
        ("Don't deploy yet.", "Why did the last deploy fail?", "Can you deploy now?"),
        ("Don't commit yet.", "Commit messages are too long here.", "Looks good, commit it"),
        ("아직 배포하지 마.", "배포 스크립트 좀 보여줘", "이제 배포해줘"),
    ],
)
def test_a_ban_for_now_goes_only_when_that_very_thing_is_ordered(ban, aside, order):
    assert ban in standing(ban, aside)
    assert ban not in standing(ban, aside, order)
