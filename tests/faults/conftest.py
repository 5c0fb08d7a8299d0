import sqlite3
from contextlib import closing

import pytest
from rig.client import serve
from support import bash, configure, event, handle_in, log, open_store, read, source

RULE = "Never touch the migrations folder."


class Stored:
    """What a user has stored before a failure: an output, a document, a rule and a folded file."""

    def __init__(self, ctx, project):
        self.ctx = ctx
        self.folded = project / "steps.py"
        self.folded.write_text(source(), encoding="utf-8")
        (project / "guide.md").write_text("# Refunds\n\nA refund takes a fortnight.\n", encoding="utf-8")
        configure(project, "[sieve]\nfold = true\n")
        ctx.hook(event("SessionStart", source="startup"))
        ctx.hook(event("UserPromptSubmit", prompt=RULE))
        self.handle = handle_in(ctx.replaced(bash("make first", log(word="earlier")))["stdout"])
        assert ctx.replaced(read(self.folded, source()))
        ctx("index", "guide.md")

    def assert_outputs(self):
        assert self.ctx("show", self.handle, "--raw").text == log(word="earlier")
        assert self.handle in self.ctx("search", "earlier").text
        assert "fortnight" in self.ctx("search", "refund").text

    def assert_whole(self):
        self.assert_outputs()
        assert RULE in self.ctx("recall", "--session", "s1").text
        write = event("PreToolUse", tool_name="Write", tool_input={"file_path": str(self.folded), "content": "pass\n"})
        assert self.ctx.hook(write)["hookSpecificOutput"]["permissionDecision"] == "deny"

    def assert_results_pass(self):
        assert self.ctx.replaced(bash("make next", log(word="later"))) is None
        assert self.ctx("digest", stdin=log(40_000)).text == log(40_000)

    def assert_the_server_answers(self):
        with serve([*self.ctx.prefix, *self.ctx.command, "mcp"]) as server:
            assert log() in server.call("ctx_execute", language="python", code=f"print({log()!r}, 'end')")
            batch = [{"label": "one", "command": "echo the first answer"}]
            assert "the first answer" in server.call("ctx_batch_execute", commands=batch, queries=["answer"])

    def assert_sound(self):
        with closing(sqlite3.connect(open_store().layout.database)) as db:
            assert db.execute("PRAGMA integrity_check").fetchone()[0] == "ok"
        handle = handle_in(self.ctx.replaced(bash("make last", log(word="last")))["stdout"])
        assert self.ctx("show", handle, "--raw").text == log(word="last")


@pytest.fixture
def store_things(ctx, project, data):
    data.mkdir(exist_ok=True)
    return lambda: Stored(ctx, project)


@pytest.fixture
def stored(store_things):
    return store_things()
