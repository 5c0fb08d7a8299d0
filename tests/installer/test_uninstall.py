"""An uninstall takes out all that is ctx's and nothing else, whatever has happened to the files since."""

import json
import re
import tomllib

import pytest
from support import bash, log

THEIRS = 'model = "x"\n\n# about the other\n[mcp_servers.other]\ncommand = "other"\n'


@pytest.mark.parametrize("lost", ["begin|end", "begin", "end"])
@pytest.mark.parametrize(("host", "name"), [("codex", ".codex/config.toml"), ("kimi", ".kimi-code/config.toml")])
def test_a_toml_file_that_has_lost_ctxs_comments(ctx, home, host, name, lost):
    ctx("install", host)
    file = home / name
    damaged = re.sub(f"# ctx: ({lost})\n", "", file.read_text("utf-8")) + THEIRS.partition("\n")[2]
    file.write_text(damaged := f'model = "x"\n{damaged}', encoding="utf-8")
    ctx("install", host)
    assert tomllib.loads(file.read_text("utf-8")) == tomllib.loads(damaged)
    file.write_text(damaged, encoding="utf-8")
    ctx("uninstall", "--yes")
    assert file.read_text("utf-8").split() == THEIRS.split()


def test_one_broken_file_does_not_hold_up_the_other_hosts(ctx, home):
    ctx("install", "claude-code", "gemini-cli")
    broken = (home / ".gemini/settings.json").read_bytes()[:-9]
    (home / ".gemini/settings.json").write_bytes(broken)
    assert "Gemini CLI was left as it is" in ctx("uninstall", "--yes", status=1).errors
    assert not (home / ".claude/settings.json").exists()
    assert (home / ".gemini/settings.json").read_bytes() == broken


def test_a_rule_that_the_user_had_before_stays(ctx, home):
    mine = {"permissions": {"allow": ["mcp__ctx__ctx_search"]}}
    (file := home / ".claude/settings.json").parent.mkdir()
    file.write_text(json.dumps(mine), encoding="utf-8")
    for theme in ("dark", "light"):
        ctx("install", "claude-code")
        settings = json.loads(file.read_bytes()) | {"theme": theme}
        del settings["hooks"]["Stop"]
        file.write_text(json.dumps(settings), encoding="utf-8")
    ctx("uninstall", "claude-code")
    assert json.loads(file.read_bytes()) == mine | {"theme": "light"}


def test_it_says_where_the_stored_data_is(ctx, data):
    assert "stored prompts" not in ctx("uninstall", "--yes").text
    ctx.hook(bash("make", log()))
    assert f"still in {data / 'projects'}" in ctx("uninstall", "--yes").text
