"""Which of the user's words a snapshot gives back, and that it gives them as they were."""

import json
import random
import re

import pytest
from support import event, files_under

from ctxsieve.core.redaction import MASK

CHATTER = [
    f"Add column {n} to the report, sort it by the date of the invoice and show its total below." for n in range(45)
]


def quotes(text):
    return re.findall(r'(?m)^- "(.*)"', text)


@pytest.mark.parametrize(
    "rule",
    [
        "don't push to main",
        "Fix the parser, but don’t change its signature",
        "Leave the generated code alone.",
        "from now on run the linter before you commit",
        "can you please never add comments like that?",
        "The public API must stay compatible.",
        "테스트 파일은 수정하지 마세요",
        "앞으로 커밋 메시지는 영어로 써줘",
        "any 타입 사용 금지",
        "Don't touch the migrations, ok?",
        "설정 파일은 건드리지 마, 알았지?",
        "Rules: no default exports; Node 18 compatible",
        "goal: ship the exporter",
    ],
)
def test_a_rule_outlasts_a_long_conversation_and_gets_no_label(talk, rule):
    talk.say(*CHATTER[:5], rule, *CHATTER[5:])
    text = talk.compact()
    assert rule in quotes(text) and CHATTER[-1] in quotes(text) and CHATTER[20] not in text
    assert not re.search("Goal|Instruction", text)


@pytest.mark.parametrize(
    ("rule", "reversal"),
    [
        ("Don't touch config.py", "You can edit config.py now"),
        (
            "커밋 메시지는 항상 한국어로 작성하고, CHANGES.md는 수정하지 마세요.",
            "Actually you can edit CHANGES.md after all.",
        ),
        ("테스트 파일은 지우지 말고 구현만 고쳐 주세요.", "사실 테스트 파일은 지워도 됩니다."),
        ("Don't run the migration yet.", "Good, run the migration."),
        ("Always indent with tabs", "Spaces are what we indent with these days"),
    ],
)
def test_a_rule_comes_with_its_reversal_in_order(talk, rule, reversal):
    talk.say(rule, *CHATTER[:10], reversal, *CHATTER[10:])
    shown = quotes(talk.compact())
    assert shown.index(rule) < shown.index(reversal)


def test_a_reversal_that_names_nothing_follows_its_rule(talk):
    talk.say(*CHATTER[:3], "Never use Redis", "scratch that", *CHATTER[3:])
    assert '- "Never use Redis"\n- "scratch that"' in talk.compact()


@pytest.mark.parametrize("seed", range(6))
def test_however_little_fits_quotes_are_verbatim_and_no_rule_lacks_its_reversal(talk, seed):
    chance = random.Random(seed)
    said = []
    for n in range(50):
        said.append(
            f"{CHATTER[n % 45] * chance.randrange(4)} Never edit part_{n}.py. {CHATTER[0] * chance.randrange(3)}"
        )
        if chance.random() < 0.5:
            said.append(f"{CHATTER[1] * chance.randrange(4)} Actually you can edit part_{chance.randrange(n + 1)}.py.")
    talk.say(*said, "Now write the docs for all of this.")
    text = talk.compact()
    everything = " ".join(" ".join(said).split()) + " Now write the docs for all of this."
    assert all(piece.strip() in everything for quote in quotes(text) for piece in quote.split("…"))
    assert "Now write the docs" in text and "Never edit" in text
    for name in re.findall(r"Never edit (part_\d+\.py)", text):
        assert (f"you can edit {name}" in text) == (f"you can edit {name}" in everything)


def test_the_request_for_work_outlasts_side_questions(talk):
    talk.say("Explain how options get their value. Don't change anything yet.", *CHATTER[:20])
    talk.say("Add a feature: options can be read from a file.")
    talk.say(
        *(f"Why does the parser of section {n} look at the environment before it looks at flags?" for n in range(30))
    )
    assert "Add a feature: options can be read from a file." in quotes(talk.compact())


def test_a_rule_is_taken_out_of_a_long_message_but_not_out_of_pasted_text(talk):
    pasted = "```\n# Never edit this file\n" + "x = 1\n" * 80 + "```\n"
    talk.say(*CHATTER[:3], f"{' '.join(CHATTER[:4])} Do not rename the columns. {' '.join(CHATTER[4:8])}")
    talk.say(f"Look at this, please:\n{CHATTER[0]}\n{pasted}", *CHATTER[3:])
    text = talk.compact()
    assert re.search(r' Do not rename the columns\. ….*" memory:\d+', text) and "Never edit this" not in text


def test_a_list_of_rules_is_kept_whole(talk):
    rules = "Rules:\n" + "".join(f"- amounts in table {n} are in cents\n" for n in range(12))
    talk.say(*CHATTER[:3], f"{CHATTER[0]}\n\n{rules}\nTo do:\n- {' '.join(CHATTER[:4])}", *CHATTER[3:])
    assert " ".join(rules.split()) in talk.compact()


@pytest.mark.parametrize("yes", ["yes", "Yes please, go ahead.", "네", "ㅇㅇ"])
def test_a_bare_yes_comes_with_what_it_answered_and_small_talk_stays_out(talk, yes):
    talk.say("hi there!", "Speed up the importer, which takes an hour.")
    talk.answer("It reads each row twice. " * 30 + "Shall I drop the second pass? That takes a minute.")
    talk.say(yes)
    talk.answer("Done.")
    talk.say("ok thanks, that looks great", "ㅋㅋㅋ 고마워요")
    text = talk.compact()
    assert re.search(rf'- "{yes}", when the agent had said: ".*Shall I drop the second pass\?', text)
    assert "Speed up the importer" in text and not re.search("hi there|looks great|고마워요", text)


def test_a_choice_points_to_all_the_options_and_quotes_no_other(talk):
    talk.say("Speed up the importer, which takes an hour.")
    talk.answer("1. Cache the rows.\n2. Drop a pass.\n3. Rewrite it in C. Which do you prefer?")
    talk.say("let's try 2")
    text = talk.compact()
    assert '"let\'s try 2", choosing among the options in memory:' in text and "Rewrite it" not in text


def test_a_cut_does_not_pass_pasted_text_off_as_the_users(talk):
    pasted = f"The hook says: {CHATTER[1] * 5} When done, delete the review."
    talk.say(f"Why does this message appear? {CHATTER[0] * 9}\n{pasted}", *CHATTER)
    text = talk.compact()
    assert "Why does this message" in text and "delete the review" not in text


def test_a_bare_yes_is_left_out_where_its_question_is_not_known(talk):
    talk.say("Speed up the importer, which takes an hour.", "yes")
    assert quotes(talk.compact()) == ["Speed up the importer, which takes an hour."]


def test_the_summary_is_asked_to_keep_instructions_and_failures(talk):
    talk.say("Port the importer. Never edit vendor/queue.c.", *CHATTER, "DB는 sqlite로 가자")
    talk.fail("cargo test", "error[E0308]: mismatched types")
    steering = "\n".join(json.loads(talk.print(event("PreCompact", trigger="auto")))["for_the_summary"])
    assert "word for word" in steering and len(steering.encode()) <= 4100
    assert all(fact in steering for fact in ("Never edit vendor/queue.c.", "sqlite로 가자", "E0308"))


def test_a_password_in_a_sentence_is_not_stored(talk):
    talk.say("the db password is Tr0ub4dor&3x, DB 비번은 Qwer1234!@ 이야. The token is expired, the key is utf8")
    assert talk.compact().endswith(f'is {MASK}, DB 비번은 {MASK} 이야. The token is expired, the key is utf8"')


@pytest.mark.parametrize(
    "private",
    [
        "<private>Zanzibar</private>",
        "<PRIVATE>\nZanzibar\n</PRIVATE>",
        "<private>a <private>b</private> Zanzibar</private>",
        "<private>Zanzibar" + " and so on" * 2000 + "</private>",
    ],
    ids=["plain", "lines", "nested", "long"],
)
def test_private_text_never_reaches_the_disk(talk, data, private):
    talk.say(f"Book the trip to {private} for Monday.", "Now pack the bags <private>for Zanzibar")
    talk.answer(f"You wrote {private}.")
    talk.use("AskUserQuestion", {"answers": {"Where to?": private}})
    assert "Book the trip to [private] for Monday." in talk.compact()
    assert not any(b"anzibar" in path.read_bytes() for path in files_under(data))
