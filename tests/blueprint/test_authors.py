"""Who wrote each entry, with real git."""

import json
import shutil

import pytest
from rig.hardship import SAVED, nfd
from rig.planned import entry

from ctxsieve.blueprint.ledger import entries
from ctxsieve.core import git

FIRST = entry("장바구니를 만들었습니다")
SECOND = entry("가격은 원 단위로 저장합니다", "decision")
THIRD = entry("쿠폰을 확인했습니다", "qa")


def commit_as(repo, name, ledger):
    repo.write(repo.ledger, ledger)
    repo.git("add", "-A")
    repo.git("commit", "-qm", "work", GIT_AUTHOR_NAME=name)


@pytest.fixture
def authors(cli):
    def listed(*options):
        return [item["author"] for item in json.loads(cli("ledger", "--json", *options).stdout)["entries"]]

    return listed


def test_a_decision_is_written_in_the_usual_form_and_listed_with_its_author(repo, cli):
    repo.git("config", "user.name", nfd("김하나"))
    cli("append-ledger", "--category", "decision", "--summary", "Phase 0 uses SQLite")
    (line,) = repo.lines()
    assert line.endswith(" UTC [Reasoning/State Only] (decision) Phase 0 uses SQLite")
    assert cli("ledger").stdout.startswith(f"{line} [by 김하나]\n")
    found = json.loads(cli("ledger", "--json").stdout)
    assert [*found["entries"][0]] == ["line", "text", "time", "mark", "category", "summary", "author"]
    assert (found["entries"][0]["category"], found["completed_phase"]) == ("decision", None)


def test_git_is_run_only_when_an_author_is_asked_for(repo, monkeypatch):
    commit_as(repo, "Ann", "# Log\n" + FIRST + "- 2021-05-06 (Decision) by hand\n")
    with monkeypatch.context() as patch:
        patch.setattr(git, "run", None)
        found = entries.read(repo.ledger)
    assert [(item.line, item.date, item.category, item.author) for item in found] == [
        (2, "2020-03-02", "completed", "Ann"),
        (3, "2021-05-06", "decision", "Ann"),
    ]


@pytest.mark.parametrize("way", SAVED)
def test_authors_are_the_same_however_the_ledger_is_saved(repo, authors, way):
    repo.git("config", "user.name", "Me")
    commit_as(repo, "김하나", SAVED[way](FIRST))
    commit_as(repo, "Bob", SAVED[way](FIRST + SECOND))
    repo.write(repo.ledger, SAVED[way](FIRST + SECOND + THIRD))
    assert authors() == ["김하나", "Bob", "Me"]
    commit_as(repo, "Converter", FIRST + SECOND + THIRD)
    assert authors() == ["김하나", "Bob", "Converter"]


@pytest.mark.parametrize("codec", ["utf-16-le", "utf-16-be"])
def test_a_wide_character_that_holds_the_byte_of_a_line_feed(repo, cli, authors, codec):
    first, second = "\ufeff" + entry("上 one 😊"), entry("上 two 😊")
    commit_as(repo, "Ann", first.encode(codec))
    commit_as(repo, "Bob", (first + second).encode(codec))
    assert authors() == ["Ann", "Bob"]
    repo.write(repo.ledger, first.encode(codec))
    assert "上 two 😊" in cli("ledger", status=1).stderr


def test_no_name_no_commit_no_repository_and_no_git(repo, authors, monkeypatch):
    repo.write(repo.ledger, FIRST)
    assert authors() == [""]
    (repo.root / ".git").rename(repo.root.parent / "away")
    repo.git("config", "--global", "user.name", "Me")
    assert authors() == [""]
    repo.git("init", "-q")
    assert authors() == ["Me"]
    monkeypatch.setenv("PATH", "")
    assert authors() == [""]


def test_a_shallow_clone_names_nobody_for_the_history_that_it_lacks(repo, authors, home):
    commit_as(repo, "Ann", FIRST)
    commit_as(repo, "Bob", FIRST + SECOND)
    commit_as(repo, "Cy", FIRST + SECOND + THIRD)
    repo.git("config", "--global", "user.name", "Me")
    repo.git("clone", "--depth=2", repo.root.as_uri(), str(home / "clone"))
    assert authors("--project-root", home / "clone") == ["", "", "Cy"]


def test_a_merge_keeps_each_sides_author(repo, cli, authors):
    cli("init")
    commit_as(repo, "Ann", FIRST)
    repo.git("checkout", "-qb", "side")
    commit_as(repo, "Bob", FIRST + SECOND)
    repo.git("checkout", "-q", "main")
    commit_as(repo, "Cy", FIRST + THIRD)
    repo.write(".git/info/attributes", "* merge=union\n")
    repo.git("merge", "--no-commit", "side")
    assert authors() == ["Ann", "Cy", "Bob"]
    repo.commit()
    assert authors() == ["Ann", "Cy", "Bob"]


def test_entries_that_were_deleted_with_their_folder_are_missed(repo, cli):
    commit_as(repo, "Ann", FIRST)
    shutil.rmtree(repo.root / "Docs")
    assert "lost 1 committed line" in cli("ledger", status=1).stderr
