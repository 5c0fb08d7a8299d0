"""`ctx append-ledger` and `ctx ledger`, with real git."""

import json
import re
import shutil
import subprocess
import sys

import pytest
from rig.planned import entry
from support import configure, posix_only

from ctxsieve.blueprint.ledger import append

NOTHING = "Reasoning/State Only"


@pytest.fixture
def mark(repo, cli):
    def append_entry():
        cli("append-ledger", "--summary", "x", "--category", "qa")
        return re.search(r"\[(.*)\]", repo.lines()[-1])[1]

    return append_entry


def test_the_line_and_the_reply(repo, cli):
    repo.write("a.py", "1")
    done = cli(
        "append-ledger", "--summary", "Phase 0 끝\n- more\u2028API_TOKEN=abc123def456", "--category", "completed"
    )
    assert done.stdout == f"Appended [verified] to {repo.ledger}\n"
    (line,) = repo.lines()
    assert re.fullmatch(
        r"- \d{4}-\d\d-\d\d \d\d:\d\d:\d\d UTC \[Verified: 1 files changed\] \(completed\) Phase 0 끝 - more API_TOKEN=\[ctx-masked-secret\]",
        line,
    )


def test_real_work_counts_committed_or_not_and_the_ledger_never_does(repo, mark):
    assert [mark(), mark()] == [NOTHING] * 2
    for name in ("new/a.py", "new/b c.py", "new/한글.py"):
        repo.write(name, "1")
    repo.commit()
    repo.write("new/a.py", "2")
    repo.write("folder/c.py", "1")
    repo.write("folder/d.py", "1")
    assert mark() == "Verified: 5 files changed"
    repo.commit()
    assert [mark(), mark()] == ["Verified: 3 files changed", NOTHING]
    repo.commit()
    assert mark() == NOTHING


def test_an_entry_from_elsewhere_counts_by_its_time(repo, mark):
    repo.write(repo.ledger, entry("Phase 0"))
    for name, year in (("before.py", 2019), ("after.py", 2021), ("later.py", 2022)):
        repo.write(name, "1")
        repo.commit(date=f"{year}-06-01T00:00:00Z")
    assert mark() == "Verified: 2 files changed"


def test_scope_and_a_root_below_the_repositorys(repo, cli, mark):
    repo.write("a.py", "1")
    repo.write("app/Docs/PRD.md", "1")
    assert (
        "Verified: 1 "
        in cli("append-ledger", "--summary", "", "--category", "qa", "--project-root", "app", "--json").stdout
    )
    configure(repo.root, '[git]\nscope = "docs_dir"')
    assert mark() == NOTHING
    repo.write("Docs/PRD.md", "1")
    assert mark() == "Verified: 1 files changed"


def test_no_repository_no_commit_and_no_docs(repo, cli, mark):
    (repo.root / ".git").rename(repo.root.parent / "away")
    assert mark() == "Unverified: not a git repo"
    assert "none checked" in cli("ledger").stdout
    repo.git("init", "-q")
    assert mark() == "Verified: 2 files changed"
    assert "0 checked" in cli("ledger").stdout
    shutil.rmtree(repo.root / "Docs")
    assert "ctx init" in cli("append-ledger", "--summary", "x", "--category", "qa", status=1).stderr


@pytest.mark.parametrize("codec", ["utf-8-sig", "utf-16"])
def test_old_bytes_stay_and_an_entry_gets_its_own_line(repo, cli, codec):
    old = (entry("Phase 0") + entry("끝")).replace("\n", "\r\n").removesuffix("\r\n").encode(codec)
    repo.write(repo.ledger, old)
    cli("append-ledger", "--summary", "new", "--category", "qa")
    assert repo.ledger.read_bytes().startswith(old)
    assert repo.ledger.read_bytes().decode(codec).count("\r\n") == 3
    assert [item["summary"] for item in json.loads(cli("ledger", "--json").stdout)["entries"]] == [
        "Phase 0",
        "끝",
        "new",
    ]


def test_four_processes_lose_nothing(repo):
    old = "".join(entry(f"old {n}") for n in range(2000)).rstrip()
    repo.write(repo.ledger, old)
    code = (
        "import sys; from ctxsieve.cli.app import ctx\n"
        "for n in range(50): ctx(['append-ledger', '--summary', f'{sys.argv[1]} {n}', '--category', 'qa'], standalone_mode=False)"
    )
    writers = [subprocess.Popen([sys.executable, "-c", code, name], stdout=subprocess.DEVNULL) for name in "abcd"]
    assert [writer.wait() for writer in writers] == [0] * 4
    assert repo.lines()[:2000] == old.split("\n")
    assert sorted(line.partition("(qa) ")[2] for line in repo.lines()[2000:]) == sorted(
        f"{w} {n}" for w in "abcd" for n in range(50)
    )


@posix_only
def test_the_lock_is_on_the_ledger_itself_and_leaves_no_file(repo, mark, monkeypatch):
    """Version 0.1.0 takes this same `flock`, as does a process with another data folder."""
    import fcntl

    def is_locked():
        with repo.ledger.open("rb") as file:
            try:
                fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
            except BlockingIOError:
                return True
        return False

    repo.write(repo.ledger, "")
    before = set(repo.root.rglob("*"))
    locked_while_writing = []
    monkeypatch.setattr(append, "redact_text", lambda text: locked_while_writing.append(is_locked()) or text)
    mark()
    assert locked_while_writing == [True]
    assert not is_locked()
    assert set(repo.root.rglob("*")) == before


@posix_only
def test_settings_cannot_point_the_ledger_out_of_the_project(repo, cli, home):
    outside = home / "profile"
    outside.write_bytes(b"mine")
    (repo.root / "Docs/link.md").symlink_to(outside)
    for name in (outside, "../../profile", "link.md", "../.git/config"):
        configure(repo.root, f'[project]\nledger_file = "{name}"')
        assert "leads outside" in cli("append-ledger", "--summary", "x", "--category", "qa", status=1).stderr
        cli("init", status=1)
    assert outside.read_bytes() == b"mine"


def test_a_rewritten_entry_is_found_committed_or_not(repo, cli):
    honest = entry("Phase 0", "in_progress") + entry("한글", "qa")
    for text in (entry("Phase 0", "in_progress").rstrip(), honest, honest.replace("\n", "\r\n")):
        repo.write(repo.ledger, text)
        repo.commit()
    assert (
        cli("ledger", "--last", "1").stdout
        == f"{entry('한글', 'qa').rstrip()} [by Tester]\n{repo.ledger}: 2 in all, 2 checked against git history\n"
    )
    repo.write(repo.ledger, honest.replace("in_progress", "completed"))
    assert "(in_progress) Phase 0" in cli("ledger", status=1).stderr
    repo.commit()
    assert len(json.loads(cli("ledger", "--json", status=1).stdout)["rewritten"]) == 1
    repo.ledger.unlink()
    assert "3 committed lines" in cli("ledger", status=1).stderr


def test_an_entry_dropped_by_a_merge_is_found(repo, cli):
    repo.git("checkout", "-qb", "side")
    repo.write(repo.ledger, entry("from the side"))
    repo.commit()
    repo.git("checkout", "-q", "main")
    repo.write(repo.ledger, entry("from main"))
    repo.commit()
    repo.git("merge", "-s", "ours", "-m", "merge", "side")
    assert "from the side" in cli("ledger", status=1).stderr
