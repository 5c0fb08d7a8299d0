"""`ctx init`."""

import json
import subprocess
from types import SimpleNamespace

import pytest
from click.testing import CliRunner
from rig.planned import entry
from support import configure, posix_only

from ctxsieve.cli import blueprint
from ctxsieve.cli.app import ctx

RULE = b"/Docs/Memory_Ledger.md merge=union"


def add_files(project, *names):
    for name in names:
        (project / name).parent.mkdir(exist_ok=True)
        (project / name).write_bytes(b"mine")


def test_init_makes_a_working_project_and_overwrites_nothing(project, cli):
    cli("init")
    assert cli("build", "--auto-phase").stdout.strip()
    (project / "Docs/PRD.md").write_bytes(b"mine")
    assert not any(item["created"] or item["updated"] for item in json.loads(cli("init", "--json").stdout))
    assert (project / "Docs/PRD.md").read_bytes() == b"mine"
    assert (project / ".gitattributes").read_bytes() == RULE + b"\n"


def test_init_inside_a_checkout_says_that_it_splits_the_project(project, cli, monkeypatch):
    (project / "api").mkdir()
    monkeypatch.chdir(project / "api")
    assert "a project of its own" in cli("init").stderr
    assert not cli("init").stderr


@pytest.mark.parametrize("folder", ["Docs", "기획 [초안]"])
def test_two_branches_that_append_are_merged(repo, cli, folder):
    configure(repo.root, f'[project]\ndocs_dir = "{folder}"')
    cli("init")
    repo.commit()
    repo.git("branch", "side")
    for branch in ("side", "main"):
        repo.git("checkout", "-q", branch)
        cli("append-ledger", "--category", "decision", "--summary", branch)
        repo.commit()
    repo.git("merge", "-m", "merge", "side")
    assert "2 in all, 2 checked" in cli("ledger").stdout


@pytest.mark.parametrize("style", ["merge", "diff3"])
def test_without_the_union_merge_a_conflict_is_an_error(repo, cli, style):
    repo.git("branch", "side")
    for branch in ("side", "main"):
        repo.git("checkout", "-q", branch)
        repo.write(repo.ledger, entry(branch))
        repo.commit()
    with pytest.raises(subprocess.CalledProcessError):
        repo.git("-c", f"merge.conflictStyle={style}", "merge", "side")
    assert "merge conflict on line 1" in cli("ledger", status=1).stderr


@pytest.mark.parametrize(
    ("before", "added"),
    [
        (b"* text=auto", b"\n" + RULE + b"\n"),
        ("# 설정\r\n*.png binary\r\n".encode("cp949"), RULE + b"\r\n"),
        ("*.png binary\n".encode("utf-8-sig"), RULE + b"\n"),
        (b"# " + RULE + b"\n", RULE + b"\n"),
        (b"*.md merge=union\n", b""),
    ],
)
def test_existing_attributes_are_only_added_to(repo, cli, before, added):
    file = repo.write(".gitattributes", before)
    assert (f"Updated {file}" in cli("init").stdout) == bool(added)
    assert not cli("init").stderr
    assert file.read_bytes() == before + added


@pytest.mark.parametrize("before", [b"*.md merge=ours\n", b"Docs/* binary\n", "* text\n".encode("utf-16")])
def test_attributes_that_cannot_take_the_line_are_left_alone(repo, cli, before):
    file = repo.write(".gitattributes", before)
    assert RULE.decode() in cli("init").stderr
    assert file.read_bytes() == before


@posix_only
def test_a_link_is_not_written_through(repo, cli, home):
    (repo.root / ".gitattributes").symlink_to(home / "elsewhere")
    assert "it is a link" in cli("init").stderr
    assert not (home / "elsewhere").exists()


@pytest.mark.parametrize(
    "names",
    [
        ["docs/conf.py", "docs/index.rst"],
        ["Docs/conf.py", "Docs/Architecture.md"],
        ["docs/index.md", "docs/architecture.md"],
    ],
)
def test_another_tools_folder_needs_a_yes(project, cli, names):
    add_files(project, *names)
    folder = (project / names[0]).parent
    before = set(project.rglob("*"))
    refused = cli("init", status=1).stderr
    assert f"  {folder / 'PRD.md'}\n" in refused
    assert "--yes" in refused
    assert set(project.rglob("*")) == before
    assert f"Created {folder / 'PRD.md'}" in cli("init", "--yes").stdout
    assert not cli("init").stderr


@pytest.mark.parametrize(("answer", "agreed"), [("y\n", True), ("\n", False)])
def test_a_terminal_is_asked(project, monkeypatch, answer, agreed):
    add_files(project, "docs/conf.py")
    monkeypatch.setattr(blueprint, "sys", SimpleNamespace(stdin=SimpleNamespace(isatty=lambda: True)))
    done = CliRunner().invoke(ctx, ["init"], input=answer)
    assert "Add them to this folder?" in done.stderr
    assert (done.exit_code == 0, (project / "docs/PRD.md").exists()) == (agreed, agreed)


@pytest.mark.parametrize(
    "names",
    [["docs/.gitkeep"], ["docs/prd.md"], ["Docs/PRD.md", "Docs/Ideas.md"], ["docs/conf.py", "docs/phase_file.md"]],
)
def test_a_folder_of_planning_docs_needs_none(project, cli, names):
    add_files(project, *names)
    assert not cli("init").stderr


def test_a_folder_that_the_settings_chose_needs_none(project, cli):
    add_files(project, "docs/conf.py")
    configure(project, '[project]\ndocs_dir = "docs"')
    assert not cli("init").stderr
