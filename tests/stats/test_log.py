"""`ctx log` gives back what the model got, and no more than the rest of the store may."""

import json

from support import bash, event, files_under, log, read, source

SECRET = "ghp_" + "a1B2" * 9


def entries(ctx, *options):
    return json.loads(ctx("log", "--json", *options).text)["entries"]


def test_each_change_is_listed_and_shown_as_it_was_sent(ctx):
    assert "No conversation" in ctx("log").text
    ctx.hook(event("UserPromptSubmit", prompt="Never mention Zanzibar."))
    ctx.hook(bash("ls", "small"))
    digest = ctx.replaced(bash("make \x1b[2J 한글", log()))["stdout"]
    state = ctx.hook(event("SessionStart", source="compact"))["hookSpecificOutput"]["additionalContext"]
    ctx.hook(bash("make", log(), session_id="other"))
    listed = entries(ctx, "--session", "s1")
    assert [(each["kind"], each["baseline_bytes"]) for each in listed] == [("replaced", len(log())), ("injected", 0)]
    assert [json.loads(ctx("log", each["number"], "--json").text)["text"] for each in listed] == [digest, state]
    assert ctx("log", listed[1]["number"]).text == state + "\n"
    assert "make [2J 한글" in ctx("log", "--session", "s1").text
    assert len(entries(ctx)) == 1
    assert "no entry 99" in ctx("log", 99, status=1).errors


def test_a_files_text_is_masked_and_obeys_deny_rules(ctx, project):
    ctx.hook(read(project / "a.py", source()))
    assert (
        SECRET in ctx.replaced(read(project / "a.py", f"{source()}TOKEN = '{SECRET}'\n", offset=1))["file"]["content"]
    )
    assert "[ctx-masked-secret]" in ctx("log", 1).text
    (project / ".claude").mkdir()
    (project / ".claude/settings.json").write_text('{"permissions": {"deny": ["Read(a.py)"]}}', encoding="utf-8")
    assert "deny rule" in ctx("log", 1, status=1).errors


def test_purging_reaches_it(ctx, data):
    ctx.hook(event("UserPromptSubmit", prompt="Never mention Zanzibar."))
    ctx.hook(event("SessionStart", source="compact"))
    ctx.hook(bash("make", log(word="Timbuktu")))
    for options, word in ((["--memory", "memory:1"], b"Zanzibar"), (["--session", "s1"], b"Timbuktu")):
        ctx("purge", "--yes", *options)
        assert not any(word in path.read_bytes() for path in files_under(data))
