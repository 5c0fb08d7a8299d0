"""File reads through the hook, with folding switched on: folds, repeats and the guard that makes them safe."""

import json
import re

import pytest
from support import after, bash, configure, event, handle_in, log, open_store, read, source

from ctxsieve.core.redaction import MASK

pytestmark = pytest.mark.usefixtures("folding")
TEXT = source()
LINES = TEXT.split("\n")


@pytest.fixture
def big(ctx, project):
    ctx.hook(event("SessionStart", source="startup"))
    (project / "big.py").write_text(TEXT, encoding="utf-8")
    return project / "big.py"


@pytest.fixture
def see(ctx, big):
    """What the model gets for a read of big.py, or None if it is left as it is."""

    def run(first=None, last=None, text=TEXT, path=big, **fields):
        payload = read(path, text)
        if first:
            part = "\n".join(text.split("\n")[first - 1 : last])
            payload = read(path, part, first, offset=first, limit=last - first + 1)
        result = ctx.replaced(payload | fields)
        if result:
            assert result["file"]["startLine"] == (first or 1)
            for number, line in enumerate(result["file"]["content"].split("\n"), first or 1):
                assert line == "" or "[ctx]" in line or line == text.split("\n")[number - 1]
        return result and result["file"]["content"]

    return run


def denial(ctx, tool, **given):
    reply = ctx.hook(event("PreToolUse", tool_name=tool, tool_input=given)).get("hookSpecificOutput", {})
    assert reply.get("permissionDecision") in (None, "deny")
    return reply.get("permissionDecisionReason")


def edit(path, old="a", new="b"):
    return after("Edit", {"file_path": str(path), "old_string": old, "new_string": new}, {})


def test_a_big_file_keeps_its_outline_and_no_file_text_is_injected(ctx, big):
    reply = ctx.hook(read(big, TEXT))["hookSpecificOutput"]
    assert "additionalContext" not in reply
    shown = reply["updatedToolOutput"]["file"]["content"]
    assert all(f'def step_{n}(value):\n    """Do step {n}."""\n' in shown for n in range(60))
    assert "    [ctx] lines 17-24 folded\n" in shown
    assert "adjust(" not in shown


@pytest.mark.parametrize(
    "before",
    [
        event("UserPromptSubmit", prompt="step_7이 왜 느려?"),
        after("Grep", {"pattern": "def step_7\\b"}, {"mode": "content", "content": "", "numFiles": 0, "filenames": []}),
        event(
            "PostToolUseFailure", tool_name="Bash", tool_input={"command": "t"}, error='File "big.py", line 90, in x'
        ),
        edit("other.py", "pass", "step_7(1)"),
    ],
    ids=["prompt", "search", "error", "edit"],
)
def test_the_body_that_the_task_points_to_stays(ctx, see, project, before):
    ctx.hook(before | {"cwd": str(project)})
    assert re.findall(r"return value \+ (\d+)", see()) == ["7"]


def test_what_was_asked_for_is_not_folded(ctx, see, project):
    assert see(1, 600) is None
    assert see(text=source(25), path=project / "three_hundred_lines.py") is None
    assert see(text=TEXT, path=project / "guide.md") is None
    ctx.hook(event("UserPromptSubmit", prompt="src/named.py를 봐줘."))
    assert see(path=project / "src/named.py") is None
    assert see(path=project / "lib/named.py")
    ctx.hook(event("UserPromptSubmit", prompt="go on"))
    assert see(path=project / "src/named.py", session_id="s2")


def test_folding_has_an_off_switch(see, project):
    configure(project, "[sieve]\nfold = false\n")
    assert see() is None


def test_reading_again_gets_it_whole_even_if_the_host_says_unchanged(ctx, see, big):
    assert see()
    unchanged = after("Read", {"file_path": str(big)}, {"type": "file_unchanged", "file": {"filePath": str(big)}})
    assert ctx.replaced(unchanged)["file"]["content"] == TEXT
    assert ctx.replaced(unchanged) is None


def test_an_overlapping_read_shows_what_is_new_and_the_rest_when_asked(see):
    assert see(1, 200) is None
    shown = see(101, 300)
    assert "[ctx] lines 102-200 unchanged since you saw them" in shown
    assert "\n".join(LINES[200:300]) in shown
    assert see(110, 190) is None


def test_a_read_after_an_edit_shows_what_changed(ctx, see, big):
    see(1, 200)
    old, new = "return value + 9\n", "log(value)\n    return value - 9\n"
    changed = TEXT.replace(old, new)
    big.write_text(changed, encoding="utf-8")
    ctx.hook(edit(big, old, new))
    shown = see(1, 200, changed)
    assert "    log(value)\n    return value - 9\n" in shown
    assert "step_3" not in shown


def test_folded_lines_do_not_count_as_seen(see):
    see()
    assert see(1, 200) is None


@pytest.mark.parametrize("between", [event("SessionStart", source="compact"), event("PreCompact")])
def test_nothing_is_taken_as_seen_after_a_compaction(ctx, see, project, between):
    see(1, 200)
    ctx.hook(between | {"cwd": str(project)})
    assert see(2, 200) is None


def test_each_agent_and_conversation_has_its_own_window(see):
    assert see(1, 200, agent_id="a1", agent_type="Explore") is None
    assert see(2, 200) is None
    assert see(3, 200, session_id="s2") is None
    assert see(4, 200, agent_id="a1", agent_type="Explore")


def test_old_text_is_out_of_reach(ctx, see, project):
    see(1, 200)
    with open_store() as store:
        store.db.execute("UPDATE results SET created = created - 3600")
    assert see(2, 200) is None
    see(text=log(6000), path=project / "long.md")
    assert see(3, 200) is None


def test_with_no_sign_of_compactions_little_is_assumed(see, project):
    for session, expected in (("s1", True), ("never started", False)):
        see(1, 200, session_id=session)
        see(text=log(900), path=project / "long.md", session_id=session)
        assert bool(see(2, 200, session_id=session)) is expected


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("package-lock.json", json.dumps({"packages": {f"p{n}": {"version": f"1.{n}"} for n in range(900)}}, indent=2)),
        ("app.min.js", "var a=function(b){return b+1};" * 2000),
        ("api.pb.go", "// Code generated by protoc. DO NOT EDIT.\n" + TEXT),
        ("rows.csv", "id,state\n" + "".join(f"{n},{'lost' if n == 999 else 'fine'}\n" for n in range(3000))),
    ],
    ids=["lock file", "minified", "generated", "data"],
)
def test_files_that_nobody_wrote_get_a_digest(ctx, see, project, name, text):
    shown = see(text=text, path=project / name)
    assert len(shown) < 4000
    assert ctx("show", handle_in(shown), "--raw").text == text
    for number, quoted in re.findall(r"\[ctx\] line (\d+): (.{1,20})", shown):
        assert quoted.partition(" [")[0] in text.split("\n")[int(number) - 1]


def test_when_folds_keep_being_fetched_back_less_is_folded(see, project):
    for n in range(3):
        assert see(path=project / f"{n}.py")
        see(100, 130, path=project / f"{n}.py")
    assert see(path=project / "next.py") is None
    assert see(text=source(200), path=project / "huge.py")
    assert see(path=project / "next.py", session_id="another")


def test_a_write_over_unseen_lines_is_stopped_until_they_are_read(ctx, see, big):
    assert denial(ctx, "Write", file_path=str(big), content="x") is None
    see()
    assert "5-12, 17-24" in denial(ctx, "Write", file_path=str(big), content="x")
    assert denial(ctx, "Bash", command="cat > big.py <<'E'\nx\nE")
    assert denial(ctx, "Bash", command='cd .. && echo x > "$PWD/project/big.py"')
    assert denial(ctx, "Bash", command="echo x >> big.py; cd sub && echo x > big.py") is None
    assert denial(ctx, "Edit", file_path=str(big), old_string="import os", new_string="import re") is None
    assert denial(ctx, "Write", file_path=str(big), content="# all of it is kept\n" + TEXT) is None
    see(1, 700)
    assert ": 701-708, 713-720." in denial(ctx, "Write", file_path=str(big), content="x")
    big.write_text("# three\n# more\n# lines\n" + TEXT, encoding="utf-8")
    assert ": 1-3, 704-711, 716-723." in denial(ctx, "Write", file_path=str(big), content="x")
    see(1, 9, big.read_text(encoding="utf-8"))
    see(700, 730, big.read_text(encoding="utf-8"))
    assert denial(ctx, "Write", file_path=str(big), content="x") is None


def test_the_guard_holds_after_a_compaction_in_a_fork_through_a_link_and_with_the_sieve_off(ctx, see, big, project):
    see()
    ctx.hook(event("SessionStart", source="compact"))
    configure(project, "[sieve]\nenabled = false\n")
    write = event("PreToolUse", tool_name="Write", tool_input={"file_path": "./x/../big.py", "content": ""})
    assert ctx.hook(write)
    configure(project, "")
    for how, denied in (("fork", True), ("startup", False)):
        ctx.hook(event("SessionStart", source=how, session_id=how))
        assert bool(ctx.hook(write | {"session_id": how})) is denied


def test_a_file_seen_through_cat_may_be_written(ctx, see, big):
    text = source(50)
    big.write_text(text, encoding="utf-8")
    assert "folded" in see(text=text)
    assert ctx.replaced(bash("cat big.py", text.rstrip("\n"))) is None
    assert denial(ctx, "Write", file_path=str(big), content="x") is None


@pytest.mark.parametrize(
    ("text", "cause"),
    [("f():\n  [ctx] lines 5-12 folded\n", "lines 5-12"), ("a\n[…2-200]\nb", "2-200"), (f"KEY={MASK}", "secret")],
)
def test_ctxs_own_text_never_reaches_a_file(ctx, project, text, cause):
    path = str(project / "new.py")
    assert cause in denial(ctx, "Write", file_path=path, content=text)
    assert cause in denial(ctx, "Edit", file_path=path, old_string="a", new_string=text)
    assert cause in denial(ctx, "MultiEdit", file_path=path, edits=[{"old_string": "a", "new_string": text}])
    assert cause in denial(ctx, "Bash", command=f"tee new.py <<'E'\n{text}\nE")
    (project / "new.py").write_text(text, encoding="utf-8")
    assert denial(ctx, "Write", file_path=path, content=text + "more") is None


def test_a_marker_may_be_quoted(ctx):
    assert denial(ctx, "Write", file_path="NOTES.md", content="It shows `[ctx] lines 5-12 folded`.") is None


@pytest.mark.parametrize("gone", [0, 95, 199])
@pytest.mark.parametrize("by", ["Read", "cat"])
def test_a_deletion_shows_in_a_re_read(ctx, see, project, by, gone):
    def look(lines):
        if by == "Read":
            return see(text="\n".join(lines), path=project / "notes.md")
        return (ctx.replaced(bash("cat notes.md", "\n".join(lines))) or {}).get("stdout")

    lines = log(200).splitlines()
    assert look(lines) is None
    del lines[gone]
    assert "\n".join(lines[max(0, gone - 2) : gone + 2]) in look(lines)


def test_a_line_that_went_back_to_an_older_form_is_shown(ctx, see, big):
    changed = TEXT.replace("return value + 9\n", "return value - 9\n")
    see(1, 200)
    assert "value - 9" in see(2, 200, changed)
    ctx.hook(edit("other.py"))
    assert "value + 9" in see(3, 200)


def test_an_edit_that_was_undone_is_shown(ctx, see, big):
    see(1, 200)
    patch = [{"lines": [" " + LINES[117], " " + LINES[118], "+    log(value)", " " + LINES[119]]}]
    ctx.hook(edit(big) | {"tool_response": {"structuredPatch": patch}})
    assert "\n".join(LINES[118:120]) in see(2, 200)


def test_a_reformat_does_not_disarm_the_guard(ctx, see, big):
    see()
    big.write_text(TEXT.replace("    ", "\t"), encoding="utf-8")
    assert "720" in denial(ctx, "Write", file_path=str(big), content="x")


def test_what_was_seen_before_a_compaction_does_not_excuse_a_later_fold(ctx, see, big):
    see(1, 730)
    ctx.hook(event("SessionStart", source="compact"))
    see()
    assert denial(ctx, "Write", file_path=str(big), content="x")


def test_a_digested_cat_is_guarded(ctx, project):
    text = json.dumps({f"key {n}": f"the translation of message {n}" for n in range(600)}, indent=1)
    (project / "fr.json").write_text(text, encoding="utf-8")
    assert ctx.replaced(bash("cat fr.json", text))
    assert denial(ctx, "Write", file_path="fr.json", content="{}")


def test_lines_fetched_with_sed_count_as_seen_and_as_a_follow_up(ctx, see, big):
    see()
    for first, last in ((1, 400), (401, 730)):
        ctx.hook(bash(f"sed -n {first},{last}p big.py", "\n".join(LINES[first - 1 : last])))
    assert denial(ctx, "Write", file_path=str(big), content="x") is None
    assert "net loss" in ctx("stats").text


def test_a_source_file_of_300_lines_arrives_whole_however_wide(see):
    wide = source(24).replace("reason=", "reason" + "_x" * 30 + "=")
    assert len(wide) > 20_000
    assert see(text=wide) is None


def test_a_programs_output_or_nothing_may_replace_a_digested_log(ctx, see, project):
    (project / "app.log").write_text(log(900), encoding="utf-8")
    assert see(text=log(900), path=project / "app.log")

    def is_denied(command):
        return "Not written" in str(ctx.hook(event("PreToolUse", tool_name="Bash", tool_input={"command": command})))

    assert not any(map(is_denied, ["echo y | ./app > app.log", "echo y | ./app | tee app.log", 'echo "" > app.log']))
    assert all(map(is_denied, ["echo text > app.log", "echo text | envsubst | tee app.log"]))
