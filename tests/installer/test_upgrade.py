import json
import sys

import pytest

from ctxsieve.installer import upgrade

GIT = {"url": "https://example.com/ctxsieve.git", "vcs_info": {"vcs": "git", "requested_revision": "main"}}


@pytest.mark.parametrize(
    ("origin", "mark", "ending"),
    [
        (None, "", "pip install --upgrade ctxsieve"),
        (GIT, "", "pip install --force-reinstall --no-deps git+https://example.com/ctxsieve.git@main"),
        ({"url": "file:///src/ctxsieve", "dir_info": {}}, "", "--no-deps file:///src/ctxsieve"),
        (None, "pipx_metadata.json", "pipx upgrade ctxsieve"),
        (GIT, "uv-receipt.toml", "uv tool upgrade ctxsieve --reinstall-package ctxsieve"),
    ],
)
def test_it_updates_from_where_it_came_from(home, monkeypatch, origin, mark, ending):
    pretend(home, monkeypatch, origin, mark)
    assert " ".join(upgrade.update_commands()[0]).endswith(ending)


@pytest.mark.parametrize("name", ["ctxsieve-1-py3-none-any.whl", "ctxsieve-1.tar.gz"])
def test_the_file_of_one_release_is_not_installed_again(home, monkeypatch, name):
    pretend(home, monkeypatch, {"url": f"file:///downloads/{name}", "archive_info": {}}, "pipx_metadata.json")
    assert upgrade.update_commands() == []
    assert "newer file" in upgrade.why_not_updatable()


def pretend(home, monkeypatch, origin, mark):
    (info := home / "site/ctxsieve-1.dist-info").mkdir(parents=True)
    (info / "METADATA").write_text("Name: ctxsieve\nVersion: 1\n", encoding="utf-8")
    (info / "direct_url.json").write_text(json.dumps(origin) if origin else "", encoding="utf-8")
    (home / (mark or "none")).touch()
    monkeypatch.syspath_prepend(home / "site")
    monkeypatch.setattr(sys, "prefix", str(home))


def test_it_installs_again_only_where_ctx_was(ctx, home, project):
    if upgrade.update_commands():
        pytest.skip("it would replace the installed package")
    (home / ".claude").mkdir()
    old = {"hooks": {"Notification": [{"hooks": [{"type": "command", "command": "/old/bin/ctx hook claude-code"}]}]}}
    (settings := home / ".claude/settings.json").write_text(json.dumps(old), encoding="utf-8")
    assert "install claude-code --scope user" in ctx("upgrade", "--dry-run").text
    assert json.loads(settings.read_bytes()) == old
    ctx("upgrade")
    assert "Notification" not in json.loads(settings.read_bytes())["hooks"]
    assert "PostToolUse" in json.loads(settings.read_bytes())["hooks"]
    assert [path.name for path in project.iterdir()] == [".git"]
