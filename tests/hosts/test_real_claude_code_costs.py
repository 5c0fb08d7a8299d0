"""The real Claude Code writes what `ctx audit` reads, and obeys the settings that `ctx tune` writes."""

import json
import sys

from rig import apis
from rig.claude import Claude, shell
from rig.host import RIG, call

from ctxsieve.hosts.claude_code import recordings, tuning
from ctxsieve.installer import tunings


def test_the_audit_the_log_and_the_advised_settings(home, ctx):
    claude = Claude(home)
    other = {"command": sys.executable, "args": [str(RIG / "other_server.py")], "alwaysLoad": True}
    (home / ".claude.json").write_text(json.dumps({"mcpServers": {"other": other}}), encoding="utf-8")
    ctx("install", "claude-code")
    agent = call(
        "agent", "Agent", description="Look", prompt="Look", subagent_type="general-purpose", run_in_background=False
    )
    failing = shell("failing", "seq -f 'step %g went well' 9000; echo 'FATAL: the end'; (exit 3)")
    seen = claude.play(shell("big", "seq -f 'row %g is fine' 900"), failing, agent, {"text": "Seen.", "tokens": 777})
    count = len(claude.requests())
    usage = json.loads(ctx("audit", "--json").text)["usage"]
    assert (usage["requests"], usage["input_tokens"], usage["output_tokens"]) == (count, 677 + 100 * count, 10 * count)
    listed = [each for each in json.loads(ctx("log", "--json").text)["entries"] if each["kind"] == "replaced"]
    for entry, call_id in zip(listed, ("big", "failing"), strict=True):
        assert ctx("log", entry["number"]).text.strip() == seen[call_id].removeprefix("Exit code 3").strip()
    loaded = {tool for file in recordings.find() for each in recordings.read(file) for tool in each.loaded_tools}
    unused = {"mcp__other__rows", *tuning.OPTIONAL_TOOLS}
    assert unused <= loaded and unused <= set(apis.tools(claude.requests()[0]))

    removal = tuning.without_tools(["mcp__other", *tuning.OPTIONAL_TOOLS])
    for change in (removal, tuning.cache_lifetime(3600), tuning.window(200_000)):
        tunings.make(change, tunings.planned(change))
    claude.play(
        shell("one", "true"),
        shell("two", "true"),
        shell("full", "true") | {"tokens": 205_000 - tuning.SUMMARISES_BEFORE_END},
    )
    first = claude.requests()[count]
    assert not any(tool in apis.tools(first) for tool in unused)
    assert len(json.dumps(first)) < len(json.dumps(claude.requests()[0])) - 12_000
    assert '"ttl": "1h"' in json.dumps(first)
    assert "A summary." in claude.sent()
