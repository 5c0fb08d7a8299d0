"""The readers of hosts' transcripts, on what the real hosts' tests cannot bring about: forks, repeats and damage."""

import codecs
import json
import sqlite3
from contextlib import closing
from dataclasses import astuple

import pytest
from rig import transcripts as sample
from rig.transcripts import MILLISECONDS, OpenCodeDatabase, codex_line

from ctxsieve.conversation.recording import SUMMARY, SWEEP, Usage
from ctxsieve.core.errors import CtxError
from ctxsieve.hosts import recordings

USAGE = Usage(input=400, cache_read=600, output=50)
# The host, its conversation, where that is kept, and the variable that moves the first folder.
FORMATS = {
    "codex": ("codex", sample.codex, ".codex/sessions/2026/03/01/rollout-{}.jsonl", "CODEX_HOME"),
    "older codex": ("codex", sample.older_codex, ".codex/archived_sessions/rollout-{}.jsonl", "CODEX_HOME"),
    "copilot": ("copilot-cli", sample.copilot, ".copilot/session-state/{}/events.jsonl", "COPILOT_HOME"),
    "gemini": ("gemini-cli", sample.gemini, "./.gemini/tmp/shop/chats/session-{}.jsonl", "GEMINI_CLI_HOME"),
    "kimi": ("kimi", sample.kimi, ".kimi-code/sessions/wd_shop/{}/agents/main/wire.jsonl", "KIMI_CODE_HOME"),
    "pi": ("pi", sample.pi, ".pi/agent/sessions/--shop--/{}.jsonl", "PI_CODING_AGENT_SESSION_DIR"),
    "qwen": ("qwen-code", sample.qwen, ".qwen/projects/-shop/chats/{}.jsonl", "QWEN_RUNTIME_DIR"),
}
every_format = pytest.mark.parametrize("form", FORMATS)


def lines(records):
    return b"".join(json.dumps(record).encode() + b"\n" for record in records)


def write(path, data):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.unlink(missing_ok=True)  # far quicker than truncating, on some file systems
    path.write_bytes(data if isinstance(data, bytes) else lines(data))
    return path


@pytest.fixture
def save(home):
    def save(form, name, data=None):
        _, conversation, place, _ = FORMATS[form]
        return write(home / place.format(name), conversation(name) if data is None else data)

    return save


def read(host):
    reader = recordings.reader_of(host)
    return [recording for path in reader.find() for recording in reader.read(path)]


def paid(host):
    """Each request once, as the audit counts them."""
    return [*{request.id: request for recording in read(host) for request in recording.requests}.values()]


def assert_whole(recording):
    first, second = (request for request in recording.requests if not request.is_aside)
    assert recording.first_prompt == "Fix it."
    assert [(request.model, request.usage) for request in (first, second)] == [("model-1", USAGE)] * 2
    assert first.time == pytest.approx(MILLISECONDS / 1000, abs=1)
    assert (first.follows, second.follows) == ("", SUMMARY)
    assert [(part.kind, part.size) for part in first.arrived + second.reply] == [("prompt", 7), ("prose", 5)]
    assert [(part.kind, part.tool, part.subject, part.call_id) for part in first.reply + second.arrived] == [
        ("call", "shell", "ls", "c1"),
        ("result", "shell", "ls", "c1"),
    ]
    assert second.arrived[0].size == len(sample.RESULT.encode())


@every_format
def test_a_conversation_is_found_recognised_and_read(form, save, home, monkeypatch):
    host, _, place, variable = FORMATS[form]
    path = save(form, "one")
    write(home / ".gemini/tmp/shop/.project_root", b"/shop")
    assert recordings.files_in(home) == [path]
    assert [name for name in recordings.FOLDERS if name != "claude-code" and read(name)] == [host]
    assert recordings.host_of(path) == host
    (recording,) = read(host)
    assert (recording.host, recording.id, recording.agent, recording.project) == (host, "one", "", "/shop")
    assert (len(recording.requests), recording.damaged_lines) == (2, 0)
    assert_whole(recording)

    monkeypatch.setenv("HOME", str(home / "elsewhere"))
    monkeypatch.setenv(variable, str(home / place.partition("/")[0]))
    assert recordings.reader_of(host).find() == [path]


@every_format
def test_a_fork_repeats_its_originals_ids_and_a_like_conversation_does_not(form, save):
    host, conversation, *_ = FORMATS[form]
    save(form, "one")
    copied = conversation("one") if host == "codex" else conversation("one")[1:]
    save(form, "fork", conversation("fork")[:1] + copied)
    assert sum(len(recording.requests) for recording in read(host)) == 4
    assert len(paid(host)) == 2
    save(form, "two")
    assert len(paid(host)) == 4


@every_format
def test_damaged_lines_are_skipped_and_counted(form, save):
    host, conversation, *_ = FORMATS[form]
    first, *rest = conversation("one")
    damage = b'[1]\n{"type": 7}\n{"type": "\xff"}\n\0\0\n' + b"[" * 50_000 + b"\n"
    data = codecs.BOM_UTF8 + lines([first]) + b"\n" + damage + lines(rest) + lines(rest[-1:])[:-9]
    assert recordings.host_of(save(form, "one", data.replace(b"\n", b"\r\n"))) == host
    (recording,) = read(host)
    assert recording.damaged_lines == 6
    assert_whole(recording)


def mangled(value):
    """`value` with each of its fields in turn left out, or of another type."""
    yield from (None, True, -1, 1.5, 10**30, "text", [None], {"text": 1})
    if isinstance(value, dict):
        for key, inner in value.items():
            yield {other: kept for other, kept in value.items() if other != key}
            yield from (value | {key: changed} for changed in mangled(inner))
    elif isinstance(value, list | tuple) and value:
        yield from ([changed, *value[1:]] for changed in mangled(value[0]))


def assert_well_typed(found):
    for recording in found:
        assert {type(text) for text in (recording.id, recording.agent, recording.project)} == {str}
        for request in recording.requests:
            assert (type(request.id), type(request.model), type(request.time)) == (str, str, float) and request.id
            assert all(type(tokens) is int and 0 <= tokens < 10**13 for tokens in astuple(request.usage))
            assert all(
                [*map(type, astuple(part))] == [str, int, str, str, str] for part in request.arrived + request.reply
            )


@every_format
def test_no_field_can_break_a_reader(form, save):
    host, conversation, *_ = FORMATS[form]
    records = conversation("one")
    encoded = [lines([record]) for record in records]
    for place, record in enumerate(records):
        for changed in mangled(record):
            path = save(form, "one", b"".join([*encoded[:place], lines([changed]), *encoded[place + 1 :]]))
            assert_well_typed(recordings.reader_of(host).read(path))


@pytest.mark.parametrize("host", [host for host in recordings.FOLDERS if host != "claude-code"])
def test_a_missing_file_raises_and_is_not_created(host, home):
    with pytest.raises((OSError, CtxError)):
        list(recordings.reader_of(host).read(home / "gone"))
    assert not (home / "gone").exists()


def test_a_count_that_is_not_a_number_is_damage_but_half_a_character_is_not(save):
    cut = sample.pi_reply("cut", {"type": "text", "text": "\ud83d"})
    save("pi", "one", [*sample.pi("one"), cut, sample.pi_reply("bad", usage=sample.PI_TOKENS | {"input": "400"})])
    (recording,) = read("pi")
    assert (len(recording.requests), recording.damaged_lines) == (3, 1)


def test_codex_forks_that_copy_with_new_times_or_inherit_totals(save):
    save("codex", "1", sample.older_codex("1"))
    copied = [record | {"timestamp": "2026-03-02T00:00:00Z"} for record in sample.older_codex("1")]
    source = {"subagent": {"thread_spawn": {"parent_thread_id": "1"}}}
    own = [sample.codex_answer(), sample.codex_count(3)]
    save("codex", "2", [codex_line("session_meta", id="2", forked_from_id="1", source=source), *copied, *own])
    save("codex", "3", [codex_line("session_meta", id="3", history_base={"thread_id": "1"}), sample.codex_count(2)])
    assert [(recording.id, recording.agent) for recording in read("codex")] == [("1", ""), ("1", "2"), ("3", "")]
    assert [request.usage for request in paid("codex")] == [USAGE] * 3


def test_an_older_rollout_that_a_newer_codex_has_resumed(save):
    tokens = sample.codex_tokens() | {"cache_write_input_tokens": 300}
    usage = codex_line("token_usage_record", turn_id="later", response_id="resp_3", usage=tokens)
    summary = codex_line("compacted", compaction_response_id="resp_3")
    save("codex", "one", [*sample.older_codex("one"), sample.codex_answer(), usage, sample.codex_count(3), summary])
    assert [(request.usage, request.is_aside) for request in paid("codex")] == [
        (USAGE, False),
        (USAGE, False),
        (Usage(100, 600, 300, 50), True),
    ]


def test_an_early_codex_wrote_the_count_before_the_reply(save):
    meta, _, turn, prompt, _, call, result, count, _, summary, answer, last_count = sample.older_codex("one")
    call["payload"]["arguments"] = json.dumps({"command": ["bash", "-lc", "ls"]})
    save("codex", "one", [meta, prompt, turn, count, call, result, summary, turn, count, last_count, answer])
    assert_whole(*read("codex"))


def test_geminis_older_document_its_resumed_copy_and_a_subagent(save, home):
    header, *records = sample.gemini("one")
    messages = {record["id"]: record for record in records if "id" in record}
    path = save("gemini", "one").with_suffix(".json")
    write(path, json.dumps(header | {"messages": [*messages.values(), 7]}, indent=2).encode())
    header, *records = sample.gemini("aide")
    write(path.parent / "one/aide.jsonl", [header | {"kind": "subagent"}, *records])
    aide, document, _ = read("gemini-cli")
    assert path in recordings.files_in(home) and recordings.host_of(path) == "gemini-cli"
    assert_whole(document)
    assert (document.damaged_lines, aide.id, aide.agent) == (1, "one", "aide")
    assert len(paid("gemini-cli")) == 4
    write(path, path.read_bytes()[:-9])
    with pytest.raises(CtxError):
        read("gemini-cli")


def test_qwens_events_add_only_the_requests_that_have_no_reply(save):
    records = [*sample.qwen("one"), sample.qwen_event("one", 8, 2000, subagent_name="aide")]
    records.append(sample.qwen_event("one", "summary", 3000))
    path = save("qwen", "one", records)
    save("qwen", "two", [record | {"sessionId": "two", "forkedFrom": {"sessionId": "one"}} for record in records])
    reply = sample.qwen_line("one", 9, "assistant", usageMetadata=sample.qwen_tokens(2000))
    write(path.parent.parent / "subagents/one/agent-aide.jsonl", [reply | {"agentId": "aide", "isSidechain": True}])
    assert [(recording.id, recording.agent) for recording in read("qwen-code")] == [
        ("one", ""),
        ("one", "aide"),
        ("two", ""),
    ]
    assert sorted((request.usage.context, request.model, request.is_aside) for request in paid("qwen-code")) == [
        (1000, "model-1", False),
        (1000, "model-1", False),
        (2000, "model-1", False),
        (3000, "model-1", True),
    ]


def test_kimis_subagents_and_summaries(save):
    records = sample.kimi("aide")
    write(
        save("kimi", "one").parent.parent / "agent-0/wire.jsonl",
        [*records, records[5] | {"usageScope": "session", "time": 5}],
    )
    aide, _ = read("kimi")
    assert (aide.id, aide.agent, [request.is_aside for request in aide.requests]) == (
        "one",
        "agent-0",
        [False, False, True],
    )


def test_copilots_subagent_shares_the_file(save):
    records = sample.copilot("one")
    records[4:4] = [record | {"agentId": "aide"} for record in sample.copilot("aide")[1:]]
    save("copilot", "one", records)
    main, aide = read("copilot-cli")
    assert_whole(main)
    assert_whole(aide)
    assert (aide.id, aide.agent, aide.project) == ("one", "aide", "/shop")


def test_pis_abandoned_branches_sweeps_and_asides(save):
    warming = {"input": 0, "output": 1, "cacheRead": 0, "cacheWrite": 900, "cacheWrite1h": 900}
    later = [
        sample.pi_entry("left", "branch_summary", parentId="prompt", usage=sample.PI_TOKENS),
        sample.pi_entry("warm", "usage", model="model-2", usage=warming),
        sample.pi_entry("sweep", "custom", customType="ctx-sweep", data={}),
        sample.pi_reply("one-1") | {"parentId": "sweep", "timestamp": "2026-03-02T00:00:00Z"},
    ]
    save("pi", "one", [*sample.pi("one"), *later])
    assert [(request.model, request.usage, request.is_aside, request.follows) for request in paid("pi")[2:]] == [
        ("model-1", USAGE, True, ""),
        ("model-2", Usage(0, 0, 900, 1, 900), True, ""),
        ("model-1", USAGE, False, SWEEP),
    ]


@pytest.fixture
def database(home):
    return OpenCodeDatabase(home / ".local/share/opencode/opencode.db")


@pytest.mark.parametrize("version", ["add_v1", "add_v2"])
def test_opencodes_subagents_and_forks(version, database):
    add = getattr(database, version)
    add("one")
    add("aide", parent="one")  # whose requests have the same times and counts
    add("inner", parent="aide")
    add("fork", created=MILLISECONDS + 9000)
    found = read("opencode")
    assert recordings.host_of(database.path) == "opencode"
    assert [(one.id, one.agent) for one in found] == [("one", ""), ("one", "aide"), ("one", "inner"), ("fork", "")]
    for recording in found:
        assert_whole(recording)
        assert (recording.project, recording.damaged_lines) == ("/shop", 0)
    assert [request.usage for request in paid("opencode")] == [USAGE] * 9


def test_an_upgraded_session_counts_once_and_a_title_is_what_the_totals_add(database):
    database.add_v1("one")
    database.add_v2("one")
    database.add_v2("fork", created=MILLISECONDS + 9000, fork_of="one", totals=(70, 0, 0, 5, 2))
    assert [request.usage for request in paid("opencode")] == [USAGE, USAGE, USAGE, Usage(70, output=7)]


def test_a_database_in_use_is_read_with_its_log_and_left_unchanged(database):
    with closing(sqlite3.connect(database.path, isolation_level=None)) as host:
        host.execute("SELECT * FROM session").fetchall()  # an open connection keeps later writes in the log
        before = database.path.read_bytes()
        database.add_v2("one")
        host.execute("BEGIN IMMEDIATE")
        host.execute("DELETE FROM session_message")
        assert_whole(*read("opencode"))
        assert database.path.read_bytes() == before


def test_no_row_can_break_opencodes_reader(database):
    database.add_v1("one")
    database.add_v2("two", parent="two")
    with closing(sqlite3.connect(database.path)) as db, db:
        for table in ("part", "session_message"):
            for *columns, data in db.execute(f"SELECT * FROM {table}").fetchall():
                changes = [None, 7, b"\xff", data[:-3], *map(json.dumps, mangled(json.loads(data)))]
                marks = ", ".join("?" * len(columns))
                db.executemany(f"INSERT INTO {table} VALUES ({marks}, ?)", [(*columns, one) for one in changes])
        db.execute("INSERT INTO session_v2 (id, directory, time_created) VALUES (3, 4, 'text')")
    found = read("opencode")
    assert_well_typed(found)
    assert len(found) == 3 and all(recording.damaged_lines for recording in found)
    write(database.path, database.path.read_bytes()[:200])
    with pytest.raises(CtxError):
        read("opencode")
