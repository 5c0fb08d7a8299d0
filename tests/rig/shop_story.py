"""A small project and a prompt, for a conversation that shows pointers and restored state."""

import json
import shutil
import sys

from support import ROOT, source

RULE = "Never touch List<int> in the vendor folder."
ESCAPED_RULE = RULE.replace("<int>", "&lt;int&gt;")
PROMPT = f"Please explain step_7 to me. {RULE}"
POINTER = "steps.py:87-"
STATE = "[ctx] Working state"
SUITE = f"{sys.executable} -m pytest -v"
SUMMARY = "<state_snapshot>\n## Objective\n- A summary.\n\n## Next Move\n1. Go on.\n</state_snapshot>"


def prepare(project, ctx):
    shutil.copytree(ROOT / "examples/shop", project, dirs_exist_ok=True)
    (project / "steps.py").write_text(source(), encoding="utf-8")
    ctx("find", "--", "step_7")


def write(path, content):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(content if isinstance(content, str) else json.dumps(content), encoding="utf-8")


def state_in(sent):
    """A request's text from the last restored state on."""
    assert STATE in sent
    return sent.rpartition(STATE)[2][:3000]
