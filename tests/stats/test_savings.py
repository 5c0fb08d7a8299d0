"""The savings are honest: the host's own baseline, every cost, and a loss shown as a loss."""

import json
import os

import pytest
from support import after, bash, event, files_under, handle_in, log, read, source

from ctxsieve.store import savings


def stats(ctx, scope="conversation", *options, **more):
    return json.loads(ctx("stats", "--json", *options, **more).text)[scope]


def test_the_baseline_is_what_the_host_would_have_delivered(ctx, home):
    (home / "overflow.txt").write_text(log(20_000), encoding="utf-8")
    ctx.hook(bash("make", log(500), {"persistedOutputPath": str(home / "overflow.txt")}))
    assert stats(ctx)["baseline_bytes"] == 2300
    ctx.hook(after("Grep", {"pattern": "a"}, {"mode": "content", "content": log(900), "numFiles": 0, "filenames": []}))
    assert stats(ctx)["baseline_bytes"] == 4600


def test_with_nothing_replaced_nothing_is_saved(ctx):
    ctx.hook(bash("make | head -400", log()))
    ctx.hook(event("PostToolUseFailure", tool_name="Bash", tool_input={"command": "x"}, error=log(100)))
    ctx.store(log())  # by a person
    assert (stats(ctx)["calls"], stats(ctx)["net_bytes"], stats(ctx, "all_time")["net_bytes"]) == (2, 0, 0)


def test_the_saving_is_to_the_byte_and_fetching_it_all_back_is_a_loss(ctx):
    shown = ctx.replaced(bash("make", log()))["stdout"]
    assert stats(ctx)["net_bytes"] == len(log()) - len(shown.encode())
    assert "ctx: saved" in ctx("statusline").text
    ctx("show", handle_in(shown))
    assert stats(ctx)["net_bytes"] < 0
    assert stats(ctx)["sources"]["follow-ups"]["calls"] == 1
    assert "This conversation: net loss" in ctx("stats").text
    assert "ctx: lost" in ctx("statusline").text


@pytest.mark.usefixtures("folding")
def test_lines_read_after_a_fold_and_a_repeated_call_are_follow_ups(ctx, project):
    lines = source().split("\n")
    ctx.hook(read(project / "a.py", source()))
    ctx.hook(read(project / "a.py", "\n".join(lines[4:12]), 5, offset=5, limit=8))
    assert stats(ctx)["sources"]["follow-ups"]["shown_bytes"] > len("".join(lines[4:12]))
    ctx.hook(read(project / "a.py", source()))
    assert stats(ctx)["net_bytes"] < 0


def test_the_fixed_text_is_charged_once_and_nothing_is_injected_at_the_start(ctx):
    assert [ctx.hook(event("SessionStart", source=cause)) for cause in ("startup", "compact", "resume")] == [{}] * 3
    assert stats(ctx)["sources"]["injected text"]["net_bytes"] == -savings.FIXED_BYTES_IF_DEFERRED


def test_conversation_project_and_all_time(ctx, home, project):
    for session, folder in (("s1", project), ("s2", project), ("s3", home)):
        ctx.hook(bash("make", log(), session_id=session, cwd=str(folder)))
    assert [stats(ctx, scope)["calls"] for scope in ("conversation", "project", "all_time")] == [1, 2, 3]
    status = {"session_id": "s3", "workspace": {"project_dir": str(home)}}
    assert ctx("statusline", stdin=json.dumps(status)).text.startswith("ctx: saved 2")
    assert ctx("statusline", stdin='{"session_id": "new"}').text == "ctx: saved 0 B (~0 tokens) net\n"


def test_ctx_run_is_counted_when_an_agent_runs_it(ctx):
    ctx("digest", "--exit-code", "1", stdin=log(), env={"CLAUDE_CODE_SESSION_ID": "s9"})
    assert stats(ctx, "conversation", "--session", "s9")["baseline_bytes"] == 10_040


@pytest.mark.parametrize(
    ("status", "start"),
    [
        (
            {
                "context_window": {"used_percentage": 71},
                "cost": {"total_cost_usd": 4.208},
                "rate_limits": {"five_hour": {"used_percentage": 88.2}, "seven_day": {"used_percentage": 40}},
            },
            "window 71% · $4.21 · 5h limit 88% · ctx: saved 0 B\n",
        ),
        ({"context_window": {"used_percentage": None}, "cost": {"total_cost_usd": 0}}, "$0.00 · ctx: saved"),
        ({"context_window": 5, "cost": {"total_cost_usd": "4"}, "workspace": [], "rate_limits": None}, "ctx: saved"),
        ([1], "ctx: saved"),
    ],
)
def test_the_status_line_shows_what_the_host_gives(ctx, status, start):
    assert ctx("statusline", stdin=json.dumps(status)).text.startswith(start)


def transcript(*calls):
    records = [{"type": "user", "cwd": os.getcwd(), "message": {"content": "hello"}}]
    for number, (payload, shown) in enumerate(calls):
        use = {"type": "tool_use", "id": f"c{number}", "name": payload["tool_name"], "input": payload["tool_input"]}
        result = {"type": "tool_result", "tool_use_id": f"c{number}", "content": shown}
        records.append({"type": "assistant", "message": {"content": [use]}})
        records.append({"type": "user", "message": {"content": [result]}, "toolUseResult": payload["tool_response"]})
    return "".join(json.dumps(record) + "\n" for record in records) + '{"cut off'


@pytest.mark.usefixtures("folding")
def test_audit_finds_transcripts_charges_follow_ups_and_changes_nothing(ctx, home):
    folder = home / ".claude/projects/p"
    folder.mkdir(parents=True)
    edit = after("Edit", {"file_path": "a.py", "old_string": "return value + 31", "new_string": "pass"}, {})
    calls = [(read("a.py", source()), source()), (bash("make", log()), log()), (edit, "ok")]
    (folder / "one.jsonl").write_text(transcript(*calls), encoding="utf-8")
    before = {path: path.read_bytes() for path in files_under(home)}
    report = json.loads(ctx("audit", "--json").text)
    assert report["context_bytes"]["shell"] == len(log())
    assert report["sources"]["follow-ups"]["calls"] == 1
    assert report["net_bytes"] > len(log())
    assert "net saving" in ctx("audit", folder).text
    assert {path: path.read_bytes() for path in files_under(home)} == before


def test_audit_of_something_else_says_so(ctx, project):
    (project / "notes.jsonl").write_text("[1]\nhello\n", encoding="utf-8")
    assert "is not a transcript" in ctx("audit", "notes.jsonl", status=1).errors


@pytest.mark.usefixtures("folding")
def test_reading_a_whole_fold_back_by_range_is_a_loss(ctx, project):
    ctx.hook(read(project / "a.py", source()))
    ctx.hook(read(project / "a.py", source(), offset=1, limit=900))
    assert stats(ctx)["net_bytes"] < 0


@pytest.mark.usefixtures("folding")
def test_audit_charges_for_a_write_that_the_guard_would_have_stopped(ctx, project):
    write = after("Write", {"file_path": "a.py", "content": "x = 1"}, {})
    (project / "t.jsonl").write_text(transcript((read("a.py", source()), source()), (write, "ok")), encoding="utf-8")
    assert "net loss" in ctx("audit", "t.jsonl").text


def test_a_conversation_is_named_by_the_start_of_its_id_and_an_unknown_one_is_refused(ctx):
    ctx.hook(bash("make", log(), session_id="4f7k2qa9-77"))
    assert stats(ctx, "conversation", "--session", "4f7k2qa9")["calls"] == 1
    assert "no conversation" in ctx("stats", "--session", "other", status=1).errors


def test_a_loss_beyond_the_baseline_is_no_share_of_it(ctx):
    ctx.hook(event("SessionStart", source="startup"))
    ctx.hook(bash("ls", "a"))
    text = ctx("stats").text
    assert "net loss" in text
    assert "%" not in text
