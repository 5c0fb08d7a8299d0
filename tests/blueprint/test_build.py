"""`ctx build`."""

import json
import os
import subprocess
import sys
import unicodedata

import pytest
from rig.planned import entry
from support import configure, posix_only

DOC = """\
# Shop
Intro.
## Cart
Totals.

```sh
# not a heading
```
### Notes
Cart notes.
### Coupons
#### Notes
Coupon notes.
## Only children
### Child
Child text.
## Nothing
## a > b ##
Greater.

Old style
---------
Underlined.
## **결제** 흐름
카드만 받는다.
"""


@pytest.fixture
def build_slice(repo, cli):
    repo.write("Docs/PRD.md", DOC)
    return lambda path, *more, **options: cli("build", "--slice", f"PRD.md > {path}", *more, **options)


@pytest.mark.parametrize(
    ("path", "text"),
    [
        ("  sHoP ", "Intro."),
        ("Cart", "Totals.\n\n```sh\n# not a heading\n```"),
        ("Cart > Notes", "Cart notes."),
        ("Shop > Coupons > Notes", "Coupon notes."),
        ("Notes @12", "Coupon notes."),
        ("Shop > a > b", "Greater."),
        ("a > b ##", "Greater."),
        ("Old style", "Underlined."),
        ("**결제** 흐름", "카드만 받는다."),
        (unicodedata.normalize("NFD", "결제 흐름"), "카드만 받는다."),
    ],
)
def test_a_slice_is_the_sections_own_text(build_slice, path, text):
    done = build_slice(path)
    assert (done.stdout, done.stderr) == (text + "\n", "")


@pytest.mark.parametrize(
    "data",
    [
        DOC.encode("utf-8-sig"),
        DOC.replace("\n", "\r\n").encode(),
        DOC.encode("utf-16"),
        unicodedata.normalize("NFD", DOC).encode(),
    ],
    ids=["BOM", "CRLF", "UTF-16", "NFD"],
)
def test_other_ways_to_save_a_doc(repo, build_slice, data):
    repo.write("Docs/PRD.md", data)
    assert build_slice("Shop").stdout_bytes == b"Intro.\n"
    assert unicodedata.normalize("NFC", build_slice("결제 흐름").stdout) == "카드만 받는다.\n"


def test_recursive_and_never_silently_empty(build_slice):
    whole = "## Only children\n\n### Child\n\nChild text.\n"
    assert build_slice("Only children", "--recursive").stdout == whole
    assert build_slice("Only children").stdout == whole
    assert "no text of its own" in build_slice("Only children").stderr
    assert build_slice("Nothing").stdout == "## Nothing\n"
    assert "is empty" in build_slice("Nothing").stderr


def test_a_missing_or_ambiguous_heading_lists_the_nearest(build_slice):
    assert build_slice("Cupons", status=1).stderr.split("\n")[1] == "  Shop > Cart > Coupons @11"
    choices = build_slice("Notes", status=1).stderr.split("\n")[1:3]
    assert [build_slice(choice).stdout for choice in choices] == ["Cart notes.\n", "Coupon notes.\n"]


def test_exit_codes(repo, cli):
    for arguments in (
        [],
        ["--slice", "Phase_file.md"],
        ["--slice", "No.md > A"],
        ["--auto-phase", "--project-root", "no"],
    ):
        assert cli("build", *arguments, status=1).stderr.startswith("Error: ")
    cli("build", "--nonsense", status=2)
    cli("append-ledger", "--summary", "x", status=2)
    cli("append-ledger", "--summary", "x", "--category", "Completed", status=1)
    configure(repo.root, "[project")
    assert "config.toml" in cli("build", "--auto-phase", status=1).stderr


def test_outlines(repo, build_slice, cli):
    assert (
        cli("build", "--outline", "Phase_file.md").stdout
        == "Phase_file.md\n1-6 # Plan\n3-4 ## Phase 0: Skeleton\n5-6 ## Phase 1: Cart\n"
    )
    assert [item["file"] for item in json.loads(cli("build", "--outline", "--json").stdout)] == [
        "PRD.md",
        "Phase_file.md",
    ]
    configure(repo.root, "[blueprint_files]\nfiles = []")
    assert "PRD.md" not in cli("build", "--outline").stdout
    assert json.loads(build_slice("Child", "--json").stdout)["first_line"] == 15


@pytest.mark.parametrize(
    ("ledger", "number"),
    [
        ("", 0),
        (entry("Phase 0 skeleton builds") + entry("Phase 1 cart totals", "in_progress"), 1),
        (entry("phase 1 in lower case") + entry("Phase 0"), 2),
        (entry("Finished Phase 1"), 2),
        (entry("Coupons work; Phase 1 is done, Phase 2 is next"), 2),
        (entry("Phase 1을 완료"), 2),
        ("# Ledger" + entry("Phase 0") + "- (completed) Phase 1\n", 2),
        (entry("Fixed a typo that blocks Phase 2"), 0),
        (entry("Phase 2 is not started"), 0),
        (entry("Phase 2.1 done"), 0),
        *((entry(f"Phase 1{state}"), 0) for state in (" 미완료", "은 진행 중", " 시작", " 완료 예정", ": incomplete")),
        (entry("Phase 1 failed, see the log"), 0),
        (entry("Phase 1: failed logins are counted"), 2),
        *((entry(f"Phase 1: {work}"), 2) for work in ("시작 화면 구현", "진행 중인 주문 조회 완료", "Next.js app")),
        *((entry(f"Phase 1: {work}"), 2) for work in ("Partial refunds work", "todo-list done", "5 of 5 tasks done")),
        *((entry(f"Phase 1 {state}"), 0) for state in ("task 1 done", "isn't done", "is 50% done", "절반 완료")),
        *((entry(f"Phase 1: {state}"), 0) for state in ("2/5 tasks done", "blocked on the API", "step 2 done")),
        (entry("write (completed) Phase 2 when done", "knowledge"), 0),
    ],
)
def test_the_next_phase(repo, cli, ledger, number):
    repo.write("Docs/Phase_file.md", "".join(f"## PHASE {n}: x\ntext {n}\n" for n in (10, "1.5", 0, 1, 2)))
    repo.write(repo.ledger, ledger)
    done = cli("build", "--auto-phase", "--slice", "ignored")
    assert done.stdout == f"text {number}\n"
    assert done.stderr.startswith(f"Auto-selected: Phase_file.md > Phase {number}\n")
    assert ("does not complete it" in done.stderr) == (number == 0 and "] (completed)" in ledger)


def test_no_next_phase(repo, cli):
    repo.write(repo.ledger, entry("Phase 0") + entry("Phase 1"))
    assert "every phase" in cli("build", "--auto-phase", status=1).stderr
    repo.write("Docs/Phase_file.md", "# Phase 2\na\n# Phase 2 again\nb\n")
    assert "2 headings" in cli("build", "--auto-phase", status=1).stderr


def test_a_ctx_manager_config_and_the_root(repo, ctx, cli, monkeypatch):
    configure(
        repo.root,
        '[project]\nname = "shop"\ndocs_dir = "plan/"\nphase_file = "P.md"\n[blueprint_files]\nfiles = ["A.md"]\nx = 1\n[git]\nscope = "docs_dir"\nbranch = "main"\n',
    )
    repo.write("plan/P.md", "# Phase 0\nouter\n")
    inner = repo.write("inner/Docs/Phase_file.md", "# Phase 0\ninner\n").parent.parent
    monkeypatch.chdir(inner)
    assert ctx("build", "--auto-phase").text == "outer\n"
    done = cli("build", "--auto-phase", "--project-root", inner)
    assert (done.stdout, done.stderr.count("\n")) == ("inner\n", 1)
    (repo.root / ".context/config.toml").unlink()
    assert "ctx init" in cli("build", "--auto-phase").stderr


BEGIN = "<!-- ctx blueprint: begin -->"
END = "<!-- ctx blueprint: end -->"


@pytest.mark.parametrize("codec", ["utf-8", "utf-16-le"])
def test_into_keeps_every_other_byte(repo, cli, codec):
    text = f"\ufeff# 규칙\r\nmixed\n{BEGIN}\r\n{{}}\r\n{END}  \r\nno end"
    file = repo.write("CLAUDE.md", text.format("old").encode(codec))
    cli("build", "--auto-phase", "--into", file)
    assert file.read_bytes() == text.format("Create the package.").encode(codec)
    assert "up to date" in cli("build", "--auto-phase", "--into", file).stdout


@posix_only
def test_into_adds_a_block_through_a_link(repo, cli):
    real = repo.write("AGENTS.md", b"caf\xe9")
    link = repo.root / "CLAUDE.md"
    real.chmod(0o640)
    link.symlink_to(real)
    for name in (link, "NEW.md"):
        cli("build", "--auto-phase", "--into", name)
    block = f"{BEGIN}\nCreate the package.\n{END}\n".encode()
    assert (link.is_symlink(), real.stat().st_mode & 0o777, real.read_bytes()) == (True, 0o640, b"caf\xe9\n\n" + block)
    assert (repo.root / "NEW.md").read_bytes() == block


@pytest.mark.parametrize("markers", [[BEGIN], [END], [END, BEGIN], [BEGIN, END] * 2, [BEGIN[:-2], END]])
def test_into_refuses_damaged_markers(repo, cli, markers):
    file = repo.write("CLAUDE.md", text := "\nmine\n".join(markers))
    assert "damaged" in cli("build", "--auto-phase", "--into", file, status=1).stderr
    assert file.read_bytes() == text.encode()


@posix_only
def test_korean_arguments_in_an_ascii_locale(repo, build_slice):
    env = {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    for arguments in (
        ["build", "--slice", "PRD.md > 결제 흐름"],
        ["append-ledger", "--summary", "끝", "--category", "qa"],
    ):
        subprocess.run([sys.executable, "-m", "ctxsieve", *arguments], env={**os.environ, **env}, check=True)
    assert repo.lines()[0].endswith("(qa) 끝")


def test_a_phase_named_in_korean_is_not_passed_over_in_silence(repo, cli):
    assert "does not complete it" in cli("append-ledger", "--category", "completed", "--summary", "1단계 완료").stderr


def test_a_doc_may_be_named_from_the_root(repo, cli):
    assert cli("build", "--slice", "Docs/Phase_file.md > Phase 1: Cart").stdout == "Add totals and coupons.\n"
