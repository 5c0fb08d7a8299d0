"""The three tools, through the SDK's client."""

import json

from rig.client import serve
from support import after

NAMES = ("query_slice", "append_ledger_entry", "get_current_phase")


def test_the_tools_and_their_limits(repo, home):
    (home / "other/Docs").mkdir(parents=True)
    (home / "other/Docs/A.md").write_bytes(b"# A\nprivate\n")
    repo.write("Docs/Secret.md", "# A\nprivate\n")
    with serve() as server:
        tools = [tool.model_dump(by_alias=True, exclude_none=True) for tool in server.tools() if tool.name in NAMES]
        assert len(tools) == 3
        assert len(json.dumps(tools, separators=(",", ":"))) <= 1050

        assert server.call("get_current_phase", project_root=None).startswith("Unknown (")
        assert (
            server.call("append_ledger_entry", summary="Phase 0", category="completed")
            == f"Appended [verified] to {repo.ledger}"
        )
        assert server.call("get_current_phase", project_root=str(repo.root)).startswith("Phase 0 (")
        assert (
            server.call("query_slice", file="Phase_file.md", header_path="Plan > Phase 1: Cart")
            == "Add totals and coupons."
        )
        assert "5-6 ## Phase 1: Cart" in server.call("query_slice", file="Phase_file.md", header_path="")
        assert "Phase 1: Cart" in server.call("query_slice", file="Phase_file.md", header_path="Cart", fails=True)
        server.call("append_ledger_entry", summary="x", category="done", fails=True)
        server.call("append_ledger_entry", summary="Use SQLite", category="decision")
        assert repo.lines()[-1].endswith("(decision) Use SQLite")
        assert "Phase 1 was passed over" in server.call("append_ledger_entry", summary="Phase 2", category="completed")
        assert "Phase 1 was passed over" in server.call("get_current_phase")
        repo.write(repo.ledger, "<<<<<<< HEAD\n")
        assert "merge conflict" in server.call("get_current_phase", fails=True)

        rules = {"deny": ["Read(Secret.md)", "Read(Memory_Ledger.md)"]}
        repo.write(".claude/settings.json", json.dumps({"permissions": rules}))
        assert "denied" in server.call("query_slice", file="Secret.md", header_path="A", fails=True)
        assert "denied" in server.call("get_current_phase", fails=True)
        for arguments in ({"file": "../../other/Docs/A.md"}, {"file": "A.md", "project_root": str(home / "other")}):
            assert "outside the project" in server.call("query_slice", header_path="A", fails=True, **arguments)

        repo.write(".claude/settings.json", json.dumps({"permissions": {"allow": ["Read(~/other/**)"]}}))
        other = {"project_root": str(home / "other")}
        assert server.call("query_slice", file="A.md", header_path="A", **other) == "private"
        assert "outside" in server.call("append_ledger_entry", summary="x", category="qa", fails=True, **other)


def test_a_slice_is_never_digested(ctx):
    text = "".join(f"requirement {n} holds\n" for n in range(900))
    result = [{"type": "text", "text": text}]
    assert ctx.replaced(after("mcp__ctx__query_slice", {}, result)) is None
    assert ctx.replaced(after("mcp__other__get_section", {}, result, session_id="s2"))
