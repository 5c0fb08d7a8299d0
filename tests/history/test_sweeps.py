"""What a sweep stores and what its stubs say, through the hook that a host's adapter calls."""

import json

import pytest
from support import clock_moved, configure, event, files_under, handle_in, log, read, source

from ctxsieve.core.formatting import DAY
from ctxsieve.core.redaction import MASK

TEXT = "".join(f"line {n}: 결과가 여기에 있습니다\n" for n in range(200))


def step(call_id="t1", tool="Bash", result=TEXT, **fields):
    return {"id": call_id, "tool": tool, "input": {"command": "make"}, "result": result, "bodies": {}, **fields}


def sweep(ctx, *steps, loses_cache=False, **fields):
    steps = [{"stubsResult": True, **each} for each in steps]
    sizes = {"tokensBefore": 30_000, "tokensAfter": 10_000, "losesCache": loses_cache}
    return ctx.hook(event("CtxSweep", sweep={"steps": steps, "thinking": [], "wayBack": "tool", **sizes}, **fields))


def stub(ctx, one, **fields):
    return sweep(ctx, one, **fields)["history"]["replacements"][one["id"]]["result"]


@pytest.fixture
def transcript(home):
    path = home / "transcripts/project/s1.jsonl"
    path.parent.mkdir(parents=True)
    path.write_text("{}\n", encoding="utf-8")
    return path


def test_a_stub_gives_the_status_and_a_handle_to_the_very_text(ctx):
    reply = sweep(ctx, step(isError=True, exitCode=2))
    text = reply["history"]["replacements"]["t1"]["result"]
    assert text.startswith("[ctx] Retired: result of Bash, exit 2 (failed), 200 lines")
    assert ctx("show", handle_in(text), "--raw").text == TEXT
    assert reply["systemMessage"].startswith("ctx retired 1 old tool call") and "\n" not in reply["systemMessage"]


def test_a_listed_call_keeps_what_an_earlier_sweep_retired_of_it(ctx):
    write = step("w", "Write", "Done.", input={"file_path": "a.py", "content": source()}, stubsResult=False)
    body = sweep(ctx, write | {"bodies": {"content": source()}})["history"]["replacements"]["w"]["bodies"]["content"]
    write["input"]["content"] = body
    last = step(result=stub(ctx, step()), listedIn="t1")
    replacements = sweep(ctx, write | {"listedIn": "t1"}, last)["history"]["replacements"]
    assert replacements["w"] == {"isRemoved": True}
    _, of_write, of_last, _ = replacements["t1"]["result"].split("\n")
    assert of_write.startswith("Write a.py ctx:") and source() in ctx("show", handle_in(of_write), "--raw").text
    assert ctx("show", handle_in(of_last), "--raw").text == TEXT


def test_a_host_that_keeps_the_originals_gets_every_sweeps_replacements_back(ctx, project):
    def send(name, **fields):
        message = {"event": name, "session": "s1", "cwd": str(project), **fields}
        return json.loads(ctx("hook", "opencode", stdin=json.dumps(message)).text or "{}")

    request = {"thinking": ["r1"], "wayBack": "shell", "tokensBefore": 9, "tokensAfter": 1, "losesCache": False}
    write = step("w", "write", "Done.", input={"content": source()}, bodies={"content": source()})
    first = send("sweep", sweep={**request, "steps": [write]})["history"]["replacements"]["w"]
    listed = write | {"input": first["bodies"], "bodies": {}, "listedIn": "w"}
    send("sweep", sweep={**request, "steps": [listed]})
    replacements = send("start")["history"]["replacements"]
    assert replacements["w"]["bodies"] == first["bodies"] and "Retired calls" in replacements["w"]["result"]
    assert replacements["r1"] == {"isRemoved": True}
    send("deleted")
    assert not send("start")["history"]["replacements"]


def test_a_handle_outlasts_expiry_and_the_quota_until_its_transcript_is_gone(ctx, project, transcript):
    configure(project, "[store]\nquota_mb = 1\n")
    handle = handle_in(stub(ctx, step(), transcript_path=str(transcript)))
    evicted, *_ = [ctx.store(log(6000, f"job{n}")) for n in range(4)]
    ctx("show", evicted, status=1)
    later = clock_moved(100 * DAY)
    later.hook(event("SessionStart", source="startup", session_id="s2"))
    assert later("show", handle, "--raw").text == TEXT

    transcript.unlink()
    clock_moved(102 * DAY).hook(event("SessionStart", source="startup", session_id="s3"))
    assert "expired" in later("show", handle, status=1).errors


def test_a_fork_keeps_the_handles_after_its_origin_is_gone(ctx, transcript):
    text = stub(ctx, step(), transcript_path=str(transcript))
    fork = transcript.with_name("s2.jsonl")
    fork.write_text(json.dumps({"text": text}) + "\n", encoding="utf-8")
    ctx.hook(event("SessionStart", source="resume", session_id="s2", transcript_path=str(fork)))
    transcript.unlink()
    later = clock_moved(100 * DAY)
    later.hook(event("SessionStart", source="startup", session_id="s3"))
    assert later("show", handle_in(text), "--raw").text == TEXT


def test_a_handle_outlasts_a_lost_database(ctx, data):
    handle = handle_in(stub(ctx, step()))
    for path in data.glob("projects/*/store.db*"):
        path.unlink()
    ctx("stats")
    later = clock_moved(100 * DAY)
    later.hook(event("SessionStart", source="startup", session_id="s2"))
    assert later("show", handle, "--raw").text == TEXT


def test_nothing_is_retired_unless_all_of_it_can_be_kept(ctx, project, data):
    configure(project, "[store]\nquota_mb = 1\n")
    reply = sweep(ctx, *(step(f"t{n}", result=log(3000)) for n in range(4)))
    assert not reply["history"] and "store.quota_mb" in reply["systemMessage"]
    assert not [path for path in files_under(data) if path.parent.name in ("outputs", "incoming")]


@pytest.mark.parametrize("broken", [{"result": None}, {"input": 7}, {"bodies": {"content": 5}}])
def test_a_request_of_another_form_retires_nothing(ctx, broken):
    assert not sweep(ctx, step(), step("t2") | broken).get("history")


def test_an_agent_without_a_way_back_and_a_user_who_said_no_get_no_sweep(ctx, project):
    (project / ".claude/agents").mkdir(parents=True)
    (project / ".claude/agents/reader.md").write_text("---\nname: reader\ntools: Read\n---\n", encoding="utf-8")
    assert not sweep(ctx, step(), agent_id="a1", agent_type="reader")["history"]
    configure(project, "[history]\nenabled = false\n")
    assert not sweep(ctx, step())["history"]
    assert ctx.hook(event("CtxHistory"))["history"]["keepTurns"] is None


def test_a_change_to_the_file_is_told_by_the_stub_or_else_when_the_text_is_fetched(ctx, project):
    path = project / "a.py"
    path.write_text("x = 1\n", encoding="utf-8")
    ctx.hook(read(path, "x = 1"))
    reading = step(tool="Read", input={"file_path": str(path)})
    before = stub(ctx, reading)
    assert "changed" not in before + ctx("show", handle_in(before)).text
    path.write_text("x = 22\n", encoding="utf-8")
    assert "the file has changed since" in ctx("show", handle_in(before)).text
    assert "file changed since" in stub(ctx, reading)


def test_a_sweep_resets_repeat_removal_and_brings_no_snapshot(ctx, project):
    path = project / "a.py"
    path.write_text(source(), encoding="utf-8")
    ctx.hook(event("UserPromptSubmit", prompt="Add refunds. Never touch tax.py."))
    ctx.hook(read(path, source()))
    lines = source().split("\n")
    assert ctx.replaced(read(path, "\n".join(lines[9:300]), 10, offset=10, limit=291))
    sweep(ctx, step())
    assert not ctx.replaced(read(path, "\n".join(lines[309:600]), 310, offset=310, limit=291))
    assert "tax.py" not in json.dumps(ctx.hook(event("SessionStart", source="compact")))
    assert "tax.py" in json.dumps(ctx.hook(event("SessionStart", source="compact")))  # after a summary


def test_a_write_that_holds_a_stub_is_refused(ctx, project):
    text = stub(ctx, step()).partition("\n")[0]
    calls = {
        "Write": {"file_path": str(project / "a.py"), "content": text},
        "Edit": {"file_path": str(project / "a.py"), "old_string": "x", "new_string": f"x = 1\n{text}"},
        "Bash": {"command": f"cat > a.py <<'END'\n{text}\nEND"},
    }
    for tool, tool_input in calls.items():
        reply = ctx.hook(event("PreToolUse", tool_name=tool, tool_input=tool_input))
        assert "holds a stub" in reply["hookSpecificOutput"]["permissionDecisionReason"]


def test_secrets_are_masked_and_purge_deletes_the_rest(ctx, data):
    token = "ghp_" + "a1B2" * 9
    text = stub(ctx, step(input={"command": f"curl -H 'Authorization: Bearer {token}'"}, result=f"{TEXT}{token}\n"))
    assert MASK in ctx("show", handle_in(text), "--raw").text
    assert not any(token.encode() in path.read_bytes() for path in files_under(data))
    ctx("purge", "--session", "s1", "--yes")
    assert not any("여기에".encode() in path.read_bytes() for path in files_under(data))


def test_a_sweep_is_counted_net_of_the_lost_cache_and_the_follow_ups(ctx):
    text = stub(ctx, step(), loses_cache=True)
    fetched = ctx("show", handle_in(text)).stdout
    totals = json.loads(ctx("stats", "--json").text)["conversation"]
    net = {name: line["net_bytes"] for name, line in totals["sources"].items()}
    assert (net["history"], net["lost cache"]) == (60_000, -30_000) and net["follow-ups"] <= -len(fetched) + 1
    assert totals["net_bytes"] == sum(net.values())


def test_the_doctor_says_when_the_host_has_not_loaded_the_module(ctx):
    ctx("install", "claude-code")
    ctx.hook(event("SessionStart", source="startup"))
    assert "has not loaded ctx's hooks module" in ctx("doctor").text
    ctx.hook(event("CtxHistory"))
    assert "history is swept when that is due" in ctx("doctor").text
