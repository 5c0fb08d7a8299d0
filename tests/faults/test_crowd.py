"""Many processes on one store."""

import json
import os
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor

import pytest
from rig.client import serve
from support import CTX, bash, configure, event, eventually, files_under, handle_in, log, open_store, posix_only

from ctxsieve.memory import log as memory
from ctxsieve.store import entries
from ctxsieve.store.layout import list_folder


@pytest.mark.parametrize("existing", [False, True])
def test_32_hooks_and_two_servers_lose_nothing(ctx, existing):
    if existing:
        ctx.store(log())

    def work(server, name):
        for n in range(4):
            server.call("ctx_index", content=f"the {name} note number{n}", source=f"{name} {n}")
            assert f"{name} note number{n}" in server.call("ctx_search", queries=[f"{name} number{n}"])

    with serve() as one, serve() as two, ThreadPoolExecutor(34) as pool:
        busy = [pool.submit(work, one, "first"), pool.submit(work, two, "second")]
        shown = list(pool.map(lambda n: ctx.replaced(bash(f"job {n}", log(word=f"job{n}"))), range(32)))
        for future in busy:
            future.result()
        for n, reply in enumerate(shown):
            if reply:
                assert f"400: {log(word=f'job{n}').splitlines()[-1]}" in two.call(
                    "ctx_show", handle=handle_in(reply["stdout"]), lines="400"
                )
    with open_store() as store:
        commands = {entry.subject for entry in memory.select(store, "kind = ?", memory.COMMAND)}
    if not all(shown):  # on an overloaded machine a hook gives way, and says so
        assert any(cause in ctx("doctor").text for cause in ("locked", "out of time"))
    assert sum(map(bool, shown)) > 16
    assert commands >= {f"job {n}" for n, reply in enumerate(shown) if reply}


def test_a_locked_database_passes_results_gives_text_back_and_keeps_what_was_said(ctx, stored):
    with open_store() as holder:
        holder.db.execute("BEGIN EXCLUSIVE")
        ctx.hook(event("UserPromptSubmit", prompt="Always use tabs in the makefile."))
        assert ctx.replaced(bash("make next", log())) is None
        state = ctx.hook(event("SessionStart", source="compact"))["hookSpecificOutput"]["additionalContext"]
        assert "migrations folder" in state
        with ThreadPoolExecutor() as pool:
            shown, doctor = pool.submit(ctx, "show", stored.handle), pool.submit(ctx, "doctor", status=1)
            stored.assert_the_server_answers()
            assert "earlier 399" in shown.result().text
            assert "[FAIL] Store" in doctor.result().text
    assert "Always use tabs" in ctx("recall").text
    assert ctx("recall", "--json", "tabs").text.count("Always use tabs") == 1
    assert "keeps it locked" in ctx("doctor").text
    stored.assert_whole()


def test_nothing_counts_as_seen_across_a_compaction_that_could_not_be_recorded(ctx):
    text = "".join(f"The {word} is described in paragraph {n}.\n" for n in range(30) for word in ("cart", "till"))
    ctx.hook(event("SessionStart", source="startup"))
    assert ctx.replaced(bash("./describe a", text)) is None
    assert ctx.replaced(bash("./describe b", text))
    with open_store() as holder:
        holder.db.execute("BEGIN EXCLUSIVE")
        ctx.hook(event("SessionStart", source="compact"))
    assert ctx.replaced(bash("./describe c", text)) is None


def test_a_live_server_carries_on_through_evictions_and_purges(ctx, project, data):
    configure(project, "[store]\nquota_mb = 4\n")

    def clean_up():
        for n in range(8):
            ctx.store(log(12_000, f"batch{n}"))
            if n % 4 == 3:
                ctx("purge", "--project", project, "--yes")

    with serve() as server, ThreadPoolExecutor() as pool:
        cleaning = pool.submit(clean_up)
        while not cleaning.done():
            server.call("ctx_search", queries=["served", "batch3 != 7"])
        cleaning.result()
        assert not any(b"batch7" in path.read_bytes() for path in files_under(data))
        server.call("ctx_index", content="written afterwards", source="note")
        assert "written afterwards" in server.call("ctx_search", queries=["afterwards"])


def test_a_purge_spares_the_output_of_a_command_that_is_still_running(ctx, project):
    ctx.store(log())
    with subprocess.Popen([*CTX, "digest"], stdin=subprocess.PIPE, stdout=subprocess.PIPE) as writer:
        writer.stdin.write(log(60_000).encode())
        eventually(lambda: any(file.stat().st_size for file in list_folder(open_store().layout.incoming)))
        ctx("purge", "--project", project, "--yes")
        digest = writer.communicate()[0].decode()
    assert ctx("show", handle_in(digest), "--raw").text == log(60_000)


# Each round stores an output and an event, and only then says so.
WRITER = """
import os, sys
from ctxsieve.core.settings import Settings
from ctxsieve.memory import log
from ctxsieve.store import entries
from ctxsieve.store.project_store import Store
from ctxsieve.store.search import engine

def write(turn):
    for n in range(10_000):
        with Store.of_project(os.getcwd(), Settings()) as store:
            label = f"{turn} {n} {(1, 3000, 150_000)[(turn + n) % 3]}"
            handle = entries.put(store, [f"{label}\\n".encode() * int(label.split()[2])], label)
            log.append(store, "host", "killed", "", 1.0, [log.LogEntry(log.COMMAND, label)])
            os.write(1, f"{handle} {label}\\n".encode())
            if n % 2:
                engine.prepare(store, [entries.get(store, handle)], None)

import random, signal, time
chance = random.Random(1)
for turn in range(100):
    ready, tell = os.pipe()
    if not (child := os.fork()):
        os.write(tell, b".")
        write(turn)
    os.read(ready, 1)
    time.sleep(chance.uniform(0.001, 0.08))
    os.kill(child, signal.SIGKILL)
    assert os.waitpid(child, 0)[1] == signal.SIGKILL
"""


@posix_only
def test_a_hundred_writers_killed_in_mid_write_leave_all_that_they_had_stored(ctx, stored):
    done = subprocess.run([CTX[0], "-c", WRITER], capture_output=True, check=True, encoding="utf-8")
    promised = dict(line.split(" ", 1) for line in done.stdout.splitlines())
    assert promised
    stored.assert_whole()
    stored.assert_sound()
    with open_store() as store:
        assert {entry.subject for entry in memory.select(store, "session = 'killed'")} >= {*promised.values()}
        written = {entry.handle: entry for entry in entries.live(store, "label GLOB '[0-9]*'")}
        assert written.keys() >= promised.keys()
        for entry in written.values():
            assert entry.read() == f"{entry.label}\n" * int(entry.label.split()[2])
        assert [file for file in list_folder(store.layout.incoming) if file.stat().st_size] == []
    assert all(finding["level"] != "FAIL" for finding in json.loads(ctx("doctor", "--json").text))


@posix_only
def test_a_command_killed_halfway_leaves_no_half_entry(ctx):
    older = ctx.store(log())
    with subprocess.Popen([*CTX, "digest"], stdin=subprocess.PIPE) as writer:
        writer.stdin.write(log(280_000).encode())
        writer.kill()
    with open_store() as store:
        (left,) = list_folder(store.layout.incoming)
        assert [entry.handle for entry in entries.live(store)] == [older]
        assert "unknown handle" in ctx("show", left.name, status=1).errors
        os.utime(left, (0, time.time() + 1000))
        ctx.hook(event("SessionStart"))
        assert list_folder(store.layout.incoming) == []
