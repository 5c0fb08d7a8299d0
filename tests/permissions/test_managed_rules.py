"""An administrator's rules bind ctx, wherever they are kept."""

import json
import plistlib

import pytest
from rig.client import serve

from ctxsieve.core.errors import CtxError
from ctxsieve.hosts.claude_code import config
from ctxsieve.permissions.read_rules import ReadRules
from ctxsieve.project import Project

RULES = {"permissions": {"deny": ["Bash(touch *)", "Read(./secret.txt)"]}}


@pytest.fixture
def managed(home, monkeypatch):
    monkeypatch.setattr(config, "MANAGED_FOLDER", str(home / "managed"))
    (home / "managed/managed-settings.d").mkdir(parents=True)
    return home / "managed"


@pytest.mark.parametrize("name", ["managed-settings.json", "managed-settings.d/10-policy.json"])
def test_managed_files(managed, name):
    (managed / "managed-settings.d/.hidden.json").write_text("{broken", encoding="utf-8")
    assert Project().readable_path("secret.txt")
    (managed / name).write_text(json.dumps(RULES), encoding="utf-8")
    with pytest.raises(CtxError, match="denied"):
        Project().readable_path("secret.txt")


def test_settings_from_the_organisations_server(home, project):
    (home / ".claude").mkdir()
    (home / ".claude/remote-settings.json").write_text(json.dumps(RULES), encoding="utf-8")
    with serve() as server:
        assert "Bash(touch *)" in server.shell("touch made", fails=True)
    assert not (project / "made").exists()


@pytest.mark.parametrize("form", [plistlib.FMT_XML, plistlib.FMT_BINARY])
def test_a_macos_profile(home, project, form):
    (profile := home / "profile.plist").write_bytes(plistlib.dumps(RULES, fmt=form))
    rules = ReadRules([(str(profile), str(project))], str(project))
    assert rules.denial(str(project / "secret.txt")) == "Read(./secret.txt)"
    profile.write_bytes(profile.read_bytes()[:-30])
    with pytest.raises(CtxError, match="cannot check"):
        rules.denial(str(project / "secret.txt"))


def test_an_administrator_can_switch_off_the_users_allow_rules(home, managed):
    (home / ".claude").mkdir()
    (home / ".claude/settings.json").write_text('{"permissions": {"allow": ["Read(~/notes/**)"]}}', encoding="utf-8")
    assert Project().readable_path(str(home / "notes/a"))
    (managed / "managed-settings.json").write_text('{"allowManagedPermissionRulesOnly": true}', encoding="utf-8")
    with pytest.raises(CtxError):
        Project().readable_path(str(home / "notes/a"))


def test_the_doctor_names_the_rules_that_cannot_be_read(ctx):
    assert "cannot see the flags --disallowedTools" in ctx("doctor").text
