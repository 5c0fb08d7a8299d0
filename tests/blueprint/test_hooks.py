"""The opt-in hooks."""

import json

import pytest
from rig.claude import Claude, shell
from rig.host import call
from rig.planned import entry
from support import configure, event, read

from ctxsieve.hooks import runner

ON = "[blueprint]\nhooks = true\n[sieve]\nexit_trap = false\n"
LEDGER = "Docs/Memory_Ledger.md"
BIG = "# Plan\n" + "".join(
    f"## Phase {n}: part\n" + "".join(f"Requirement {k} of part {n} is spelt out at some length.\n" for k in range(40))
    for n in range(12)
)


@pytest.fixture(autouse=True)
def opted_in(repo):
    configure(repo.root, ON)


def hook(payload):
    reply = json.loads(runner.run("claude-code", "", json.dumps(payload).encode()) or "{}")
    return {**reply, **reply.get("hookSpecificOutput", {})}


def start(source="startup", **fields):
    return hook(event("SessionStart", source=source, **fields))


def end(**fields):
    assert hook(event("SessionEnd", **fields)) == {}


def denial(tool, session="s1", **tool_input):
    payload = event("PreToolUse", tool_name=tool, tool_input=tool_input, tool_use_id="t", session_id=session)
    return hook(payload).get("permissionDecisionReason", "")


def shown(path, text, **tool_input):
    return hook(read(path, text, **tool_input)).get("updatedToolOutput", {}).get("file", {}).get("content")


def work(repo, name, text="1"):
    assert not denial("Write", file_path=name, content=text)
    repo.write(name, text)


@pytest.mark.parametrize("sieve", ["true", "false"])
def test_the_next_phase_is_injected_and_counted(repo, cli, sieve):
    configure(repo.root, f"{ON}enabled = {sieve}")
    repo.write(LEDGER, entry("Phase 0"))
    text = start("compact")["additionalContext"]
    assert text.endswith("\n## Phase 1: Cart\nAdd totals and coupons.")
    assert json.loads(cli("stats", "--json").stdout)["conversation"]["sources"]["injected text"]["net_bytes"] == -len(
        text
    )
    repo.write(LEDGER, entry("Phase 0") + entry("Phase 1"))
    assert start() == {}


def test_a_phase_that_was_passed_over_is_injected(repo):
    repo.write(LEDGER, entry("Phase 1"))
    assert "Phase 0 was passed over" in start()["additionalContext"]
    repo.write("Docs/Phase_file.md", BIG)
    text = start()["additionalContext"]
    assert "Phase 0 was passed over" in text
    assert "## Phase 2" in text


def test_a_conflict_is_reported_and_may_be_resolved_if_no_entry_is_lost(repo):
    ours, theirs = entry("Phase 0"), entry("Use SQLite", "decision")
    conflict = f"<<<<<<< HEAD\n{ours}=======\n{theirs}>>>>>>> side\n"
    repo.write(LEDGER, conflict)
    reply = start()
    assert "merge conflict on line 1" in reply["systemMessage"]
    assert "additionalContext" not in reply
    work(repo, "a.py")
    end()
    assert repo.lines() == conflict.splitlines()
    assert denial("Write", file_path=LEDGER, content=ours)
    assert not denial("Write", file_path=LEDGER, content=theirs + ours)
    assert not denial("Edit", file_path=LEDGER, old_string="<<<<<<< HEAD\n", new_string="")


@pytest.mark.parametrize(
    "wrapped",
    [
        *["nice -n 5 {} @", "sudo -u me -- {} @", "timeout -s KILL 5 {} @", "env -u A B=1 {} @", "env -S '{} @'"],
        *["ionice -c 3 nice -n 5 {} @", "stdbuf -o L {} @", "setsid -w {} @", "doas -u me {} @", "busybox {} @"],
        *["flock -w 1 lock {} @", "flock lock -c '{} @'", "uv run --with x {} @", "ctx run -- {} @", "eval {} @"],
        *["xargs -n 1 {} @", "find . -exec {} @ ';'", "nice -n 5 bash -o pipefail -lc '{} @'"],
        *["env -C Docs {} Memory_Ledger.md", "sudo --chdir=Docs {} Memory_Ledger.md"],
    ],
)
def test_a_wrapper_does_not_get_past_the_guard(repo, wrapped):
    repo.write(LEDGER, entry("Use SQLite", "decision"))
    assert "append-only" in denial("Bash", command=wrapped.format("rm").replace("@", LEDGER))
    assert not denial("Bash", command=wrapped.format("cat").replace("@", LEDGER))


def test_the_guard_follows_git_into_another_folder(repo):
    repo.write(LEDGER, entry("Phase 0"))
    assert denial("Bash", command="git -C Docs restore Memory_Ledger.md")
    assert denial("Bash", command=f"git -C other log > {LEDGER}")
    assert not denial("Bash", command="git -C other rm -r .")


def test_nothing_happens_without_the_opt_in_or_with_ctx_off(repo, ctx):
    repo.write(LEDGER, entry("Phase 0"))
    assert ctx.hook(event("SessionStart"), env={"CTX_OFF": "1"}) == {}
    configure(repo.root, "[sieve]\nexit_trap = false")
    assert start() == {}
    assert not denial("Bash", command=f"rm {LEDGER}")
    assert shown(repo.write("Docs/PRD.md", BIG), BIG) is None


def test_a_long_phase_is_cut_with_the_way_to_the_rest(repo):
    repo.write("Docs/Phase_file.md", "# Phase 0\n" + "".join(f"{n} 🙂🙂🙂 할 일\n" for n in range(2, 2001)))
    text = start()["additionalContext"]
    *_, last, gap = text.split("\n")
    assert len(text.encode("utf-16-le")) // 2 <= 7000
    assert gap == f"[ctx] lines {int(last.split()[0]) + 1}-2000 left out: read that range of Docs/Phase_file.md."


def test_a_file_outside_the_project_is_never_injected(repo, home):
    (home / "notes.md").write_bytes(b"# Phase 0\nprivate\n")
    configure(repo.root, f'{ON}[project]\nphase_file = "../../notes.md"')
    reply = start()
    assert "private" not in json.dumps(reply)
    assert "leads outside" in reply["systemMessage"]


def test_work_is_noted_once_and_completes_nothing(repo):
    repo.write("earlier.py", "1")
    start()
    work(repo, "Phase 0 done.py")
    repo.commit()
    start("compact")
    work(repo, "b.py")
    end()
    end()
    start("resume")
    assert not denial("Bash", command="git commit -am more")
    repo.commit()
    end()
    (line,) = repo.lines()
    assert line.endswith("[Verified: 2 files changed] (in_progress) Changed in a conversation: Phase 0 done.py, b.py")
    assert "## Phase 0" in start()["additionalContext"]


def test_no_entry_for_talk_for_anothers_work_or_for_work_already_entered(repo, cli):
    start()
    assert not denial("Bash", command="make test")
    end()
    start()
    start(session_id="idle")
    work(repo, "a.py")
    assert not denial("Bash", "idle", command="git status | head")
    end(session_id="idle")
    assert not repo.ledger.exists()
    cli("append-ledger", "--summary", "Phase 0", "--category", "completed")
    end()
    assert len(repo.lines()) == 1


@pytest.mark.parametrize("sieve", ["true", "false"])
def test_a_big_doc_is_its_outline_and_the_current_section(repo, sieve):
    configure(repo.root, f"{ON}enabled = {sieve}")
    repo.write(LEDGER, entry("Phase 2"))
    path = repo.write("Docs/Phase_file.md", BIG)
    lines = BIG.split("\n")
    start()
    rows = shown(path, BIG).split("\n")
    assert all(row in ("", line) or row.startswith("[ctx] lines ") for row, line in zip(rows, lines, strict=False))
    assert [row for row in rows if row[:1] in ("#", "R")] == [
        line for line in lines if line[:1] == "#" or "of part 3 " in line
    ]
    assert "have not seen" in denial("Write", file_path=str(path), content="# Plan\n")
    assert shown(path, BIG) is None
    assert not denial("Write", file_path=str(path), content="# Plan\n")


@pytest.mark.parametrize("sieve", ["true", "false"])
def test_what_was_asked_for_is_not_folded(repo, sieve):
    configure(repo.root, f"{ON}enabled = {sieve}")
    start()
    hook(event("UserPromptSubmit", prompt="review PRD.md"))
    assert shown(repo.write("Docs/PRD.md", BIG), BIG) is None
    assert shown(repo.write("Docs/API_Spec.md", BIG), BIG, limit=900) is None
    assert shown(repo.write("Docs/Other.md", BIG), BIG) is None
    assert shown(repo.write("Docs/Architecture.md", BIG), BIG)


def test_the_ledger_takes_appends_only(repo):
    first, last = entry("Phase 0"), entry("note", "qa")
    repo.write(LEDGER, first + last)
    for command in (
        *[
            "echo x > @",
            ": >@",
            "sed -i s/a/b/ @",
            "sed -E -i.bak 1d @",
            "perl -pi -e s/a/b/ @",
            "rm -f @",
            "rm -r Docs",
        ],
        *[
            "mv @ x",
            "mv x @",
            "cp x @",
            "cp /tmp/Memory_Ledger.md Docs/",
            "truncate -s0 @",
            "head @ | tee @",
            "sort -o @ @",
        ],
        *[
            "cd Docs && rm *.md",
            "git checkout HEAD~ -- @",
            "git rm @",
            "dd if=x of=@",
            "bash -c 'rm @'",
            "sudo rm $PWD/@",
        ],
    ):
        assert "append-only" in denial("Bash", command=command.replace("@", LEDGER)), command
    for command in (
        "echo x >> @",
        "echo x | tee -a @",
        "sed -n 1p @",
        "cp @ x",
        "cat @ > x",
        "git add @",
        "git restore --staged @",
        "rm Docs/a.md",
        "mv a.md Docs",
        "echo 'rm @'",
    ):
        assert not denial("Bash", command=command.replace("@", LEDGER)), command
    assert denial("Write", file_path=LEDGER, content=last)
    assert denial("Edit", file_path=LEDGER, old_string="Phase 0", new_string="Phase 0 and 1")
    assert denial("Edit", file_path=LEDGER, old_string="note", new_string="notes")
    assert not denial("Write", file_path=LEDGER, content=first + last + "more\n")
    assert not denial("Edit", file_path=LEDGER, old_string="note", new_string="note\nmore")


def test_in_the_real_claude_code(repo, home, ctx, data):
    claude = Claude(home)
    ctx("install", "claude-code")
    repo.write(LEDGER, entry("Phase 0"))
    doc = repo.write("Docs/PRD.md", BIG)
    seen = claude.play(
        call("doc", "Read", file_path=str(doc)),
        shell("wipe", f"echo > {LEDGER}"),
        shell("work", "echo 1 > cart.py"),
        allowed=["Bash", "Read", "Write"],
    )
    assert "Add totals and coupons." in json.dumps(claude.requests()[0])
    assert "44\tRequirement 0 of part 1 " in seen["doc"]
    assert "of part 2 " not in seen["doc"]
    assert "append-only" in seen["wipe"]
    assert [line.partition("] ")[2] for line in repo.lines()] == [
        "(completed) Phase 0",
        "(in_progress) Changed in a conversation: cart.py",
    ]
    assert not (data / "faults.log").exists()
