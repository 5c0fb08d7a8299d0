"""`ctx append-ledger` and `ctx ledger`, with real git."""

import json
import re
import shutil
import subprocess
import sys

import pytest
from rig.planned import entry
from support import configure, posix_only

NOTHING = "Reasoning/State Only"


@pytest.fixture
def mark(plan, cli):
    def append():
        cli("append-ledger", "--summary", "x", "--category", "qa")
        return re.search(r"\[(.*)\]", plan.lines()[-1])[1]

    return append


def test_the_line_and_the_reply(plan, cli):
    plan.write("a.py", "1")
    done = cli(
        "append-ledger", "--summary", "Phase 0 끝\n- more\u2028API_TOKEN=abc123def456", "--category", "completed"
    )
    assert done.stdout == f"Appended [verified] to {plan.ledger}\n"
    (line,) = plan.lines()
    assert re.fullmatch(
        r"- \d{4}-\d\d-\d\d \d\d:\d\d:\d\d UTC \[Verified: 1 files changed\] \(completed\) Phase 0 끝 - more API_TOKEN=\[ctx-masked-secret\]",
        line,
    )


def test_real_work_counts_committed_or_not_and_the_ledger_never_does(plan, mark):
    assert [mark(), mark()] == [NOTHING] * 2
    for name in ("new/a.py", "new/b c.py", "new/한글.py"):
        plan.write(name, "1")
    plan.commit()
    plan.write("new/a.py", "2")
    plan.write("folder/c.py", "1")
    plan.write("folder/d.py", "1")
    assert mark() == "Verified: 5 files changed"
    plan.commit()
    assert [mark(), mark()] == ["Verified: 3 files changed", NOTHING]
    plan.commit()
    assert mark() == NOTHING


def test_an_entry_from_elsewhere_counts_by_its_time(plan, mark):
    plan.write(plan.ledger, entry("Phase 0"))
    for name, year in (("before.py", 2019), ("after.py", 2021), ("later.py", 2022)):
        plan.write(name, "1")
        plan.commit(date=f"{year}-06-01T00:00:00Z")
    assert mark() == "Verified: 2 files changed"


def test_scope_and_a_root_below_the_repositorys(plan, cli, mark):
    plan.write("a.py", "1")
    plan.write("app/Docs/PRD.md", "1")
    assert (
        "Verified: 1 "
        in cli("append-ledger", "--summary", "", "--category", "qa", "--project-root", "app", "--json").stdout
    )
    configure(plan.root, '[git]\nscope = "docs_dir"')
    assert mark() == NOTHING
    plan.write("Docs/PRD.md", "1")
    assert mark() == "Verified: 1 files changed"


def test_no_repository_no_commit_and_no_docs(plan, cli, mark):
    (plan.root / ".git").rename(plan.root.parent / "away")
    assert mark() == "Unverified: not a git repo"
    assert "none checked" in cli("ledger").stdout
    plan.git("init", "-q")
    assert mark() == "Verified: 2 files changed"
    assert "0 checked" in cli("ledger").stdout
    shutil.rmtree(plan.root / "Docs")
    assert "ctx init" in cli("append-ledger", "--summary", "x", "--category", "qa", status=1).stderr


@pytest.mark.parametrize("codec", ["utf-8-sig", "utf-16"])
def test_old_bytes_stay_and_an_entry_gets_its_own_line(plan, cli, codec):
    old = (entry("Phase 0") + entry("끝")).replace("\n", "\r\n").removesuffix("\r\n").encode(codec)
    plan.write(plan.ledger, old)
    cli("append-ledger", "--summary", "new", "--category", "qa")
    assert plan.ledger.read_bytes().startswith(old)
    assert plan.ledger.read_bytes().decode(codec).count("\r\n") == 3
    assert [each["summary"] for each in json.loads(cli("ledger", "--json").stdout)["entries"]] == [
        "Phase 0",
        "끝",
        "new",
    ]


def test_four_processes_lose_nothing(plan):
    old = "".join(entry(f"old {n}") for n in range(2000)).rstrip()
    plan.write(plan.ledger, old)
    code = (
        "import sys; from ctxsieve.cli.app import ctx\n"
        "for n in range(50): ctx(['append-ledger', '--summary', f'{sys.argv[1]} {n}', '--category', 'qa'], standalone_mode=False)"
    )
    writers = [subprocess.Popen([sys.executable, "-c", code, name], stdout=subprocess.DEVNULL) for name in "abcd"]
    assert [writer.wait() for writer in writers] == [0] * 4
    assert plan.lines()[:2000] == old.split("\n")
    assert sorted(line.partition("(qa) ")[2] for line in plan.lines()[2000:]) == sorted(
        f"{w} {n}" for w in "abcd" for n in range(50)
    )


@posix_only
def test_settings_cannot_point_the_ledger_out_of_the_project(plan, cli, home):
    outside = home / "profile"
    outside.write_bytes(b"mine")
    (plan.root / "Docs/link.md").symlink_to(outside)
    for name in (outside, "../../profile", "link.md", "../.git/config"):
        configure(plan.root, f'[project]\nledger_file = "{name}"')
        assert "leads outside" in cli("append-ledger", "--summary", "x", "--category", "qa", status=1).stderr
        cli("init", status=1)
    assert outside.read_bytes() == b"mine"


def test_a_rewritten_entry_is_found_committed_or_not(plan, cli):
    honest = entry("Phase 0", "in_progress") + entry("한글", "qa")
    for text in (entry("Phase 0", "in_progress").rstrip(), honest, honest.replace("\n", "\r\n")):
        plan.write(plan.ledger, text)
        plan.commit()
    assert (
        cli("ledger", "--last", "1").stdout
        == f"{entry('한글', 'qa')}{plan.ledger}: 2 in all, 2 checked against git history\n"
    )
    plan.write(plan.ledger, honest.replace("in_progress", "completed"))
    assert "(in_progress) Phase 0" in cli("ledger", status=1).stderr
    plan.commit()
    assert len(json.loads(cli("ledger", "--json", status=1).stdout)["rewritten"]) == 1
    plan.ledger.unlink()
    assert "3 committed lines" in cli("ledger", status=1).stderr


def test_an_entry_dropped_by_a_merge_is_found(plan, cli):
    plan.git("checkout", "-qb", "side")
    plan.write(plan.ledger, entry("from the side"))
    plan.commit()
    plan.git("checkout", "-q", "main")
    plan.write(plan.ledger, entry("from main"))
    plan.commit()
    plan.git("merge", "-s", "ours", "-m", "merge", "side")
    assert "from the side" in cli("ledger", status=1).stderr
