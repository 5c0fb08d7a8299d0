"""Advice rests on the user's own transcripts, and each change is asked for and can be undone."""

import json
import os
import subprocess

import pytest
from rig.invented import Transcript
from support import CTX, posix_only

MINE = '{\r\n\t"이름": "값",\r\n\t"autoCompactWindow": 900000\r\n}'.encode()


@pytest.fixture
def settings(home, transcripts):
    (home / ".claude/settings.json").write_bytes(MINE)
    return home / ".claude/settings.json"


@pytest.fixture
def wasteful(transcripts):
    """Long conversations with pauses, and a server that is never called."""
    for name in "abc":
        talk = Transcript(name)
        talk.load(Read=2000, Write=9000, mcp__tracker__search=30_000, mcp__ctx__ctx_show=30_000)
        talk.work(20, 5, 4000, pause=600).save(transcripts)


def advice(ctx):
    return {each["name"]: each for each in json.loads(ctx("tune", "--json").text)["advice"]}


def test_thrifty_or_few_conversations_get_no_advice(ctx, transcripts):
    assert "none with usage was found" in ctx("tune").text
    Transcript("few").work(3, 3, 50_000, pause=600).save(transcripts)
    assert advice(ctx) == {}
    Transcript("few").work(8, 5, 300).save(transcripts)
    assert "No advice: your 48 requests" in ctx("tune").text


def test_each_item_has_its_saving_its_price_and_its_change(ctx, settings, wasteful):
    found = advice(ctx)
    assert {name: each["change"]["value"] for name, each in found.items()} == {
        "window": 200_000,
        "cache": "1h",
        "tracker": ["mcp__tracker"],
    }
    assert all(each["simulated"]["saved_usd"] > 0 and each["price"] for each in found.values())
    text = ctx("tune", "--dry-run").text
    assert '+\t"autoCompactWindow": 200000' in text and "More summaries" in text
    assert "no terminal to ask on" in ctx("tune", status=1).errors
    assert settings.read_bytes() == MINE


def test_steady_work_is_cheaper_with_the_short_cache(ctx, transcripts):
    Transcript(hourly=True).work(8, 5, 2000).save(transcripts)
    assert advice(ctx)["cache"]["change"]["value"] == "5m"


def test_of_a_server_in_use_only_the_unused_tools_go(ctx, transcripts):
    for name in "abc":
        talk = Transcript(name)
        talk.load(mcp__tracker__search=9000, mcp__tracker__create=9000)
        talk.work(3, 4, 300)
        if name == "c":
            talk.call("mcp__tracker__search", 10)
            talk.answer()
        talk.save(transcripts)
    assert advice(ctx)["tracker"]["change"]["value"] == ["mcp__tracker__create"]


def test_a_large_instruction_file_is_named_and_never_edited(ctx, transcripts, project):
    Transcript(cwd=project).work(8, 5, 300).save(transcripts)
    (project / "CLAUDE.md").write_text(rules := "Be careful.\n" * 3000, encoding="utf-8")
    assert f"Trim {project / 'CLAUDE.md'}" in ctx("tune", "--yes").text
    assert (project / "CLAUDE.md").read_text(encoding="utf-8") == rules


def test_yes_takes_no_feature_away_unless_it_is_named_and_undo_restores_every_byte(ctx, settings, wasteful):
    assert "ctx tune --yes --only tracker" in ctx("tune", "--yes").text
    assert json.loads(settings.read_bytes()) == {"이름": "값", "autoCompactWindow": 200_000, "promptCacheTtl": "1h"}
    assert list(advice(ctx)) == ["tracker"]
    assert "no advice named cache" in ctx("tune", "--only", "cache", status=1).errors
    ctx("tune", "--yes", "--only", "tracker")
    assert json.loads(settings.read_bytes())["permissions"] == {"deny": ["mcp__tracker"]}
    assert advice(ctx) == {}
    assert "promptCacheTtl" in ctx("tune", "--undo", "--dry-run").text
    ctx("tune", "--undo")
    assert settings.read_bytes() == MINE
    assert "has changed nothing" in ctx("tune", "--undo").text


def test_undo_and_uninstall_leave_each_others_edits_and_the_users(ctx, settings, wasteful):
    ctx("tune", "--yes")
    ctx("install", "claude-code")
    settings.write_bytes(settings.read_bytes().replace(b'"1h"', b'"5m"'))
    ctx("tune", "--undo")
    assert "hooks" in json.loads(settings.read_bytes())
    ctx("uninstall", "claude-code")
    assert json.loads(settings.read_bytes()) == {"이름": "값", "autoCompactWindow": 900_000, "promptCacheTtl": "5m"}


def test_broken_settings_are_left_alone(ctx, settings, wasteful):
    settings.write_bytes(b"{broken")
    assert "is not valid" in ctx("tune", "--yes", status=1).errors
    assert settings.read_bytes() == b"{broken"


@posix_only
def test_it_asks_before_each_change(settings, wasteful):
    keyboard, terminal = os.openpty()
    os.write(keyboard, b"n\ny\n\n")
    done = subprocess.run([*CTX, "tune"], stdin=terminal, capture_output=True, check=True, timeout=100)
    os.close(keyboard)
    os.close(terminal)
    assert done.stdout.count(b"Make this change?") == 3
    assert json.loads(settings.read_bytes()) == {"이름": "값", "autoCompactWindow": 900_000, "promptCacheTtl": "1h"}
