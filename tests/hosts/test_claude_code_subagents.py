"""A subagent's definition is found as Claude Code finds it."""

import json

import pytest
from support import bash, log


@pytest.mark.parametrize(("tools", "is_digested"), [("", True), ("tools: Bash, Read\n", False)])
@pytest.mark.parametrize(("agent", "folder"), [("auditor", "project/.claude"), ("review:auditor", "cache/review")])
def test_by_its_name_in_any_subfolder_and_in_a_plugin(ctx, home, agent, folder, tools, is_digested):
    (home / folder / "agents/team").mkdir(parents=True)
    (home / folder / "agents/team/other.md").write_text(f"---\nname: auditor\n{tools}---\nLook.", encoding="utf-8")
    (home / ".claude/plugins").mkdir(parents=True)
    plugins = {"plugins": {"review@market": [{"installPath": str(home / "cache/review")}]}}
    (home / ".claude/plugins/installed_plugins.json").write_text(json.dumps(plugins), encoding="utf-8")
    assert bool(ctx.replaced(bash("make", log(), agent_id="a", agent_type=agent))) == is_digested
    assert not ctx.replaced(bash("make", log(), agent_id="b", agent_type="other"))
