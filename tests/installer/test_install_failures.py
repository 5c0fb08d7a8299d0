"""An install that meets odd files or a failing disk changes all that it planned, or nothing."""

import json

import pytest
from rig.hardship import with_room_for
from support import files_under, posix_only

from ctxsieve.core import jsonc


def tree(home):
    return {path: path.read_bytes() for path in files_under(home) if "exit-trap" not in path.parts}


@pytest.fixture
def settings(home):
    (home / ".claude").mkdir()
    return home / ".claude/settings.json"


@posix_only
@pytest.mark.parametrize("has_servers", [False, True])
def test_a_write_that_fails_undoes_those_before_it(home, settings, has_servers):
    settings.write_text(json.dumps({"note": "x" * 90_000}), encoding="utf-8")
    if has_servers:
        (home / ".claude.json").write_text('{"mine": 1}', encoding="utf-8")
    before = tree(home)
    done = with_room_for(90_500, "install", "pi", "claude-code")
    assert done.returncode == 1
    assert f"cannot change {settings}" in done.stderr
    assert tree(home) == before
    assert not (home / ".pi").exists()


@posix_only
def test_a_failed_uninstall_can_be_run_again(ctx, home, settings):
    settings.write_text(original := json.dumps({"note": "x" * 9000}), encoding="utf-8")
    ctx("install", "claude-code", "codex")
    installed = tree(home)
    assert with_room_for(5000, "uninstall", "--yes").returncode == 1
    assert tree(home) == installed
    ctx("uninstall", "--yes")
    assert settings.read_text(encoding="utf-8") == original


def test_a_read_only_file_is_left_so(ctx, home, settings):
    settings.write_text("{}", encoding="utf-8")
    settings.chmod(0o444)
    assert "is read-only" in ctx("install", "claude-code", status=1).errors
    assert tree(home) == {settings: b"{}"}


@pytest.mark.parametrize("damage", ["", "[1]", '{"written": 1}', "{"])
def test_a_damaged_receipt_costs_none_of_the_users_settings(ctx, data, settings, damage):
    settings.write_text('{"mine": 1}', encoding="utf-8")
    ctx("install", "claude-code")
    for receipt in (data / "installs").iterdir():
        receipt.write_text(damage, encoding="utf-8")
    ctx("uninstall", "--yes")
    assert json.loads(settings.read_bytes()) == {"mine": 1}


@pytest.mark.parametrize("original", [b"// mine", b"/* mine */\r\n", b"\xef\xbb\xbf// mine\n"])
def test_a_file_of_comments_alone(ctx, home, original):
    (file := home / ".gemini/settings.json").parent.mkdir()
    file.write_bytes(original)
    ctx("install", "gemini-cli")
    assert file.read_bytes().startswith(original)
    assert "ctx" in jsonc.loads(file.read_text(encoding="utf-8"))["mcpServers"]
    ctx("uninstall", "gemini-cli")
    assert file.read_bytes() == original


def test_a_comment_where_the_host_takes_none_is_named(ctx, settings):
    settings.write_text('{\n  // mine\n  "a": 1\n}', encoding="utf-8")
    errors = ctx("install", "claude-code", status=1).errors
    assert "line 2" in errors
    assert "no comments" in errors
