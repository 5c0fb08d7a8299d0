"""An administrator's rules in the registry bind ctx."""

import json
import os

import pytest
from support import event

from ctxsieve.hosts.claude_code import config
from ctxsieve.permissions.sources import REGISTRY_ROOTS
from ctxsieve.project import Project

pytestmark = pytest.mark.skipif("CTX_TEST_WINE" not in os.environ, reason="writes to the registry, so only to Wine's")


@pytest.mark.parametrize("root", REGISTRY_ROOTS)
def test_a_deny_rule(ctx, project, root):
    import winreg

    (source,) = (source for source, _ in config.permission_files(str(project)) if source.startswith(root))
    place = getattr(winreg, root), source.partition("\\")[2]
    program = f"banned-by-{root}"  # other tests share the registry, and run no such thing
    call = event("PreToolUse", tool_name="PowerShell", tool_input={"command": f"ctx run -- {program} now"})
    code = f"import os; os.system('{program} now')"
    assert Project().command_rules().judge_code("python", code) is None
    try:
        with winreg.CreateKey(*place) as key:
            rules = {"permissions": {"deny": [f"PowerShell({program} *)"]}}
            winreg.SetValueEx(key, "Settings", 0, winreg.REG_SZ, json.dumps(rules))
        assert Project().command_rules().judge_code("python", code).kind == "deny"
        assert ctx.hook(call)["hookSpecificOutput"]["permissionDecision"] == "deny"
    finally:
        winreg.DeleteKey(*place)
