"""The code index is a cache. Whatever happens to it, the hook is silent or right, and it is built again."""

import json
import os
import random
import subprocess
import sys
import time
from itertools import count
from pathlib import Path

import pytest
from rig.hardship import ASCII_LOCALE, with_room_for
from support import CTX, event, eventually, posix_only, running

from ctxsieve.core import locks
from ctxsieve.finder.index import state
from ctxsieve.finder.index.database import NAME
from ctxsieve.finder.query.ranking import Ranker
from ctxsieve.project import Project

QUESTION = "please explain round_cents"
MONEY = "shop/money.py:4-6 round_cents (defined here)"
SESSIONS = map(str, count())
KILLED = """
import multiprocessing, os, sys
from ctxsieve.finder.index import build
from ctxsieve.project import Project
def progress(done, total):
    if done == int(sys.argv[1]):
        print(*(child.pid for child in multiprocessing.active_children()), flush=True)
        os.kill(os.getpid(), 9)
build._BATCH = 2
build.refresh(Project().index_location(), progress)
"""


@pytest.fixture
def folder(shop):
    return Path(Project().index_location().folder)


def pointed(shop, prompt=QUESTION):
    return shop.prompt(prompt, next(SESSIONS)).partition("\n")[2]


def killed_at(file):
    """The process ids of the builder's workers."""
    with subprocess.Popen([sys.executable, "-c", KILLED, str(file)], stdout=subprocess.PIPE) as builder:
        workers = builder.stdout.readline().split()
    assert builder.returncode == -9
    return workers


@pytest.mark.parametrize(
    "damage",
    [
        lambda data: b"",
        lambda data: data[: len(data) // 2],
        lambda data: b"not a database" * 999,
        lambda data: data[:60] + b"\0\0\1\0" + data[64:],
        lambda data: data.replace(b"\nround ", b"\n\xffound "),
        lambda data: data.replace(b"CREATE TABLE texts", b"CREATE TABLE texta"),
    ],
    ids=["empty", "half", "garbage", "version", "text", "schema"],
)
def test_a_damaged_index(shop, folder, data, damage):
    shop.find(QUESTION)
    damaged = damage((folder / NAME).read_bytes())
    (folder / NAME).write_bytes(damaged)
    assert (pointed(shop), len(shop.started)) == ("", 1)
    (data / "faults.log").unlink(missing_ok=True)
    (folder / NAME).write_bytes(damaged)
    (folder / state.LOCK).write_bytes(b"garbage" * 99)
    assert shop.text(QUESTION) == MONEY


def test_a_bug_in_ranking_is_logged_and_the_index_is_kept(shop, folder, data, monkeypatch):
    shop.find(QUESTION)
    monkeypatch.setattr(Ranker, "ranked", None)
    monkeypatch.setattr(state.IndexLocation, "drop_index", lambda _: pytest.fail("the index was deleted"))
    assert pointed(shop) == ""
    assert "TypeError" in (data / "faults.log").read_text(encoding="utf-8")
    (data / "faults.log").unlink()
    with pytest.raises(TypeError):
        shop.find(QUESTION)


def test_an_index_in_an_earlier_format_is_deleted(shop, folder):
    shop.find(QUESTION)
    (folder / "code-1.db").write_bytes(b"old")
    assert shop.text(QUESTION) == MONEY
    assert not (folder / "code-1.db").exists()


def test_any_page_may_be_lost(shop, folder):
    shop.find(QUESTION)
    whole = (folder / NAME).read_bytes()
    rng = random.Random(1)
    for start in rng.sample(range(0, len(whole), 4096), 12):
        page = rng.choice([bytes(4096), rng.randbytes(4096)])
        (folder / NAME).write_bytes(whole[:start] + page + whole[start + 4096 :])
        assert shop.text(QUESTION) == MONEY


@posix_only
@pytest.mark.skipif(os.cpu_count() == 1, reason="one processor gets no workers")
def test_a_first_build_that_is_killed_leaves_no_worker(shop):
    for n in range(160):
        shop.write(f"parts/part_{n}.py", "")
    workers = killed_at(5)
    assert workers
    eventually(lambda: not any(map(running, workers)))
    assert (pointed(shop), len(shop.started)) == ("", 1)
    assert shop.text(QUESTION) == MONEY


@posix_only
def test_an_update_that_is_killed_gives_no_file_the_imports_of_another(shop):
    shop.find(QUESTION)
    shop.write("zoo.py", "import shop.mailer\n")
    shop.find(QUESTION)
    (shop.root / "zoo.py").unlink()
    for name in "abc":
        shop.write(f"{name}.py", "x = 1\n")
    killed_at(3)
    assert (pointed(shop, "what imports mailer.py?"), len(shop.started)) == ("", 1)
    assert shop.find("what imports cart.py?") == ["shop/cart.py", "shop/checkout.py"]


def test_builders_take_turns_and_say_so(shop, folder):
    with locks.lock(str(folder / state.LOCK), 1):
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
        builders = [subprocess.Popen([*CTX, "find", QUESTION], **pipes) for _ in range(2)]
        assert all("waiting for another process" in builder.stderr.readline() for builder in builders)
    assert [builder.communicate()[0] for builder in builders] == [MONEY + "\n"] * 2


@posix_only
def test_a_full_disk(shop):
    assert pointed(shop) == ""
    shop.write("notes.md", "".join(f"word{n}\n" for n in range(20_000)))
    done = with_room_for(200_000, "find", QUESTION)
    assert (done.returncode, "Is the disk full" in done.stderr) == (1, True)
    assert pointed(shop) == ""
    assert shop.text(QUESTION).startswith(MONEY)


@posix_only
def test_a_read_only_folder(shop, folder):
    unprivileged = ["unshare", "--user"] if os.geteuid() == 0 else []  # root can write to any folder
    if subprocess.call(["env", *unprivileged, "true"]):
        pytest.skip("root cannot give up its powers here")
    shop.find(QUESTION)
    shop.write("shop/tax.py", "")
    folder.chmod(0o500)
    done = subprocess.run([*unprivileged, *CTX, "find", QUESTION], capture_output=True, text=True, check=False)
    folder.chmod(0o700)
    assert (done.returncode, "the folder read-only" in done.stderr) == (1, True)


@pytest.mark.parametrize("jump", [-86_400, 86_400])
def test_a_clock_that_jumps(shop, folder, jump):
    shop.find(QUESTION)
    state.request_refresh(Project().index_location())
    then = time.time() - jump
    for mark in ("code.begun", "code.asked"):
        os.utime(folder / mark, (then, then))
    assert (pointed(shop), len(shop.started)) == (MONEY, 1)
    shop.write("shop/money.py", "\ndef round_cents(): ...\n")
    os.utime(shop.root / "shop/money.py", (then, then))
    assert shop.text(QUESTION).startswith("shop/money.py:2-2")


@pytest.mark.skipif(sys.platform != "linux", reason="names elsewhere are Unicode")
def test_names_and_a_locale_that_are_not_utf_8(shop):
    shop.write(os.fsdecode("세금.py".encode("cp949")), "x = 1\n")
    shop.write("shop/세금.py", "def add_tax():\n    return '부가가치세'\n")
    options = {"env": os.environ | ASCII_LOCALE, "capture_output": True, "encoding": "utf-8"}
    ctx = [sys.executable, "-m", "ctxsieve"]
    assert subprocess.run([*ctx, "find", "--always", "부가가치세"], check=True, **options).stdout == (
        "shop/세금.py:1-2 add_tax (its words match)\n[ctx] Not indexed: 1 file whose name is not printable UTF-8.\n"
    )
    payload = json.dumps(event("UserPromptSubmit", prompt="please explain add_tax"))
    reply = json.loads(subprocess.run([*ctx, "hook", "claude-code"], input=payload, check=True, **options).stdout)
    assert "shop/세금.py:1-2" in reply["hookSpecificOutput"]["additionalContext"]
