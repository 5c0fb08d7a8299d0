"""Finding what was said and decided, in the logs and in the ledger."""

import json
import re
import subprocess
import time
import unicodedata

import pytest
from rig.client import serve
from support import event, files_under, open_store

from ctxsieve.core.formatting import DAY
from ctxsieve.memory import log
from ctxsieve.memory.question import Question
from ctxsieve.memory.search import History, Scope, day_of

DECISION = "We decided to strip only trailing newlines because indentation matters in YAML."
ENTRY = "- 2025-03-04 12:00:00 UTC [Reasoning/State Only] (decision) Amounts are integer cents, never floats.\n"


def record(session, prompt, answer, days_ago=0):
    with open_store() as store:
        said = [log.LogEntry(log.PROMPT, text=prompt), log.LogEntry(log.REPLY, text=answer)]
        log.append(store, "claude-code", session, "", time.time() - days_ago * DAY, said)


def excerpts(query, asking=""):
    """Of each hit, the message that matches best."""
    with open_store() as store:
        return [
            line
            for hit in History(store, Scope(asking)).find(Question(query), 3, 0.2).hits
            for _, line in hit.lines
            if "(memory:" not in line
        ]


@pytest.fixture
def ledger(project):
    (project / "Docs").mkdir()
    path = project / "Docs/Memory_Ledger.md"
    path.write_text(f"# Ledger\n{ENTRY}", encoding="utf-8")
    return path


def test_an_answer_is_found_with_its_date_and_conversation(talks, ctx):
    talk = talks("0123456789")
    talk.say("How should the loader treat newlines?")
    talk.send(event("Stop", last_assistant_message=DECISION))
    rows = ctx("recall", "trailing", "newlines").text.split("\n")
    origin = f"{day_of(time.time())}, conversation 01234567, claude-code; just now"
    assert re.fullmatch(rf"-- memory:\d+ \({origin}\)", rows[1])
    assert rows[2:4] == [
        "1: prompt: How should the loader treat newlines? (memory:1)",
        f"1: agent's answer: {DECISION}",
    ]
    found = json.loads(ctx("recall", "--json", "newlines").text)
    assert list(found) == ["query", "hits", "corrections", "note"]
    assert list(found["hits"][0]) == ["handle", "label", "created", "lines", "score"]


def test_the_excerpt_is_the_matching_passage_and_show_gives_the_whole(ctx):
    record(
        "a", "Write the report", "Filler line.\n" * 200 + "\nThe quokka column is gone.\n" + "More.\n" * 200 + "End."
    )
    text = ctx("recall", "quokka").text
    assert "The quokka column is gone." in text
    assert len(text) < 600
    name = re.search(r"memory:\d+", text)[0]
    assert "End." in ctx("show", name).text
    with serve() as server:
        assert "End." in server.call("ctx_show", handle=name)


def test_an_identifier_is_not_found_by_its_parts(ctx):
    record("a", "No, go to the host settings", "The route is /hosts.")
    assert ctx("recall", "NoRouteToHost").text.strip() == "[ctx] No match for 'NoRouteToHost'"
    record("b", "It fails", "The log says: no route to host.")
    assert excerpts("NoRouteToHost") == ["agent's answer: The log says: no route to host."]


@pytest.mark.parametrize(
    "query", ["why did we choose Kubernetes?", "쿠버네티스는 왜 쓰기로 했지?", "ci", '"', "_", "a* OR NEAR("]
)
def test_question_words_and_pieces_of_words_match_nothing(query):
    record("a", "Why did we choose this?", "We did decide on specific tabs. 탭으로 하기로 했지요.")
    assert excerpts(query) == []


def test_words_that_nothing_holds_are_named(ctx):
    record("a", "Tidy the loader", DECISION)
    assert "Nothing in the history holds: TOML" in ctx("recall", "trailing newlines indentation TOML").text


@pytest.mark.parametrize(
    ("query", "answer"),
    [
        ("How many retries did we agree on?", "We retry three times."),
        ("auth", "Authentication uses cookies."),
        ("url", "It is read by getBaseURL."),
        ("토큰을 어디에 저장하기로 했었지?", "토큰은 쿠키에 저장합니다."),
        ("큐는 뭘로 정했더라?", "작업 큐로 Postgres를 씁니다."),
        ("경로", unicodedata.normalize("NFD", "경로를 바꿨습니다.")),
        ("ОШИБКА", "Ошибка исправлена."),
    ],
)
def test_other_forms_of_a_word_are_found(query, answer):
    record("a", "Go on", answer)
    record("b", "Go on", "How many did we agree on? 어디에 하기로 했었지?")
    assert excerpts(query)[0] == f"agent's answer: {answer}"


def test_an_answer_is_found_by_the_prompt_that_it_replies_to(ctx):
    record("a", "Redis or Postgres for the queue?", "The second, since it is already there.")
    assert "answer: The second, since" in ctx("recall", "what did we pick for the queue?").text


def test_a_turn_is_found_by_the_subject_of_the_turn_before():
    record("a", "Look at the invoice exporter", "It writes CSV.", days_ago=2)
    record("a", "Go on", "I chose semicolons as separators.", days_ago=2)
    record("b", "Go on", "I chose tabs as separators.")
    found = excerpts("which separators did we choose for the exporter?")
    assert next(line for line in found if "separators" in line) == "agent's answer: I chose semicolons as separators."


def test_a_question_with_no_topic_finds_the_decisions_of_its_time():
    record("old", "Go on", "We decided on tabs.", days_ago=40)
    record("last week", "Go on", DECISION, days_ago=7)
    record("today", "Let's go with SQLite", "All tests pass.")
    wanted = [f"agent's answer: {DECISION}", "prompt: Let's go with SQLite", "agent's answer: We decided on tabs."]
    assert excerpts("what did we decide last week?") == wanted
    assert excerpts("지난주에 뭘 결정했지?") == wanted


def test_the_question_being_answered_is_no_hit(talk):
    talk.say("Why did we drop Redis?")
    assert excerpts("why did we drop Redis?", asking="s1") == []
    assert excerpts("why did we drop Redis?") == ["prompt: Why did we drop Redis?"]


def test_a_rare_answer_is_found_among_many_that_hold_its_common_words():
    record("old", "Go on", "The exporter writes quokka files.", days_ago=9)
    with open_store() as store:
        noise = [log.LogEntry(log.REPLY, text=f"The exporter writes {number} files.") for number in range(500)]
        log.append(store, "h", "new", "", time.time(), noise)
    assert "quokka" in excerpts("exporter writes quokka files")[0]


def test_since_and_session(ctx, ledger):
    record("old", "Count in cents", "Done.", days_ago=10)
    record("new", "Round the cents", "Done.", days_ago=1)

    def found(*arguments):
        return set(re.findall("Count|Round|Amounts", ctx(*arguments, "cents").text))

    assert found("recall") == {"Count", "Round", "Amounts"}
    assert found("recall", "--since", "7d") == found("search", "--since", "1w") == {"Round"}
    assert found("recall", "--since", day_of(time.time() - 10 * DAY)) == {"Count", "Round"}
    assert found("recall", "--session", "old") == {"Count"}
    for wrong in ("soon", "2026-13-01"):
        assert "a date such as 2026-12-01, or an age" in ctx("recall", "--since", wrong, "cents", status=1).errors
    assert "goes with a QUERY" in ctx("recall", "--since", "7d", status=2).errors


def test_a_ledger_entry_comes_with_its_place_and_author(ctx, ledger):
    for arguments in ("init -q", "add Docs", "-c user.name=Mina -c user.email=m@example.com commit -qm Decide"):
        subprocess.run(["git", *arguments.split()], cwd=ledger.parents[1], check=True)
    text = ctx("recall", "why not floats for amounts?").text
    assert re.search(r"-- Docs/Memory_Ledger.md:2 \(2025-03-0\d, ledger, by Mina; \d+ d ago\)\n2: decision: Am", text)


def test_a_conflicted_or_unreadable_ledger_fails_no_search(ctx, ledger):
    record("a", "Count in cents", "Done.")
    ledger.write_text(
        f"<<<<<<< ours\n{ENTRY}=======\n- (knowledge) Cents are signed\n>>>>>>> theirs\n", encoding="utf-8"
    )
    text = ctx("recall", "cents").text
    assert "Amounts" in text
    assert "Memory_Ledger.md:4 (ledger)\n" in text
    ledger.write_bytes(ENTRY.encode() + b"\0")
    result = ctx("recall", "cents")
    assert "Count in cents" in result.text
    assert "The ledger was not searched" in result.errors


def test_a_denied_ledger_is_not_searched(ctx, ledger, project):
    (project / ".claude").mkdir()
    (project / ".claude/settings.json").write_text('{"permissions": {"deny": ["Read(Docs/**)"]}}', encoding="utf-8")
    for command in ("recall", "search"):
        assert "No match" in ctx(command, "cents").text


def test_decisions_of_other_conversations_come_beside_stored_text_and_their_commands_on_request(talks, ctx):
    record("old", "토큰을 갱신하는 방식은 rotation으로 하자", DECISION, days_ago=7)
    talks("old").run("make quokka")
    ctx.store("".join(f"test {number}: trailing newlines ok\n" for number in range(900)))
    talk = talks("new")
    talk.say("Look into the flaky uploads")
    talk.run("git commit -m 'Retry uploading'")
    with serve() as server:

        def search(query, **options):
            meta = {"sessionId": "new"}
            return server.call("ctx_search", queries=[query], meta=meta, **options)

        assert re.search(
            r"another conversation old, .*\n.*\n1: agent's answer: We", search("what did we decide last week?")
        )
        assert "1: prompt: 토큰을" in search("토큰 갱신")
        assert re.search(r"this conversation; just now\)\n1: prompt: Look", search("flaky"))
        assert re.findall(r"(?m)^--(?: (ctx|memory):|$)", search("trailing newlines")) == ["ctx", "", "", "memory"]
        assert re.findall(r"-- (ctx|memory):", search("why did we strip trailing newlines?")) == ["memory", "ctx"]
        assert "No match" in search("quokka")
        assert "make quokka" in search("quokka", source="session-events")
        assert "No match" in search("indentation", since="2d")
        timeline = search("uploads", sort="timeline")
        assert timeline.index("flaky") < timeline.index("Retry uploading")


def test_a_search_leaves_no_copy_of_the_text(ctx, data):
    record("a", "Go on", "We decided on Zanzibar.")
    assert "We decided" in ctx("search", "Zanzibar").text
    holders = {path.name for path in files_under(data) if b"zanzibar" in path.read_bytes().lower()}
    assert holders <= {"store.db", "store.db-wal"}
