"""A database that is cut short, overwritten, deleted, or from a later release."""

import os
import sqlite3
import subprocess
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress
from pathlib import Path

import pytest
from support import bash, files_under, handle_in, log, open_store, posix_only, started

from ctxsieve.memory import log as memory


def database():
    return Path(open_store().layout.database)


def overwrite(path, offset, size):
    with open(path, "r+b") as file:
        file.seek(offset)
        file.write(b"rubbish!" * (size // 8))


DAMAGE = {
    "cut to half": lambda path: os.truncate(path, path.stat().st_size // 2),
    "cut to nothing": lambda path: os.truncate(path, 0),
    "cut inside its header": lambda path: os.truncate(path, 60),
    "header overwritten": lambda path: overwrite(path, 0, 4096),
    "tables overwritten": lambda path: overwrite(path, 8192, 16_384),
    "deleted": Path.unlink,
}


@pytest.mark.parametrize("damage", DAMAGE.values(), ids=DAMAGE)
def test_handles_outlive_the_database(ctx, stored, damage):
    damage(database())
    assert "was damaged" in ctx("show", stored.handle).errors
    stored.assert_outputs()
    stored.assert_sound()
    assert "was damaged" in ctx("doctor").text


def test_the_user_is_told_once(ctx, stored, data):
    DAMAGE["cut to half"](database())
    assert "damaged" in ctx.hook(bash("make", log()))["systemMessage"]
    assert "systemMessage" not in ctx.hook(bash("make again", log()))
    assert any(".damaged-" in path.name for path in files_under(data))


def add_events():
    with open_store() as store:
        log_entries = [memory.LogEntry(memory.COMMAND, f"command {n}", "output " * 50) for n in range(1000)]
        memory.append(store, "host", "s2", "", 2e9, log_entries)
    return database().stat().st_size


def surviving():
    with open_store() as store:
        return [int(entry.subject.split()[1]) for entry in memory.select(store, "session = 's2'")]


def test_all_rows_before_a_cut_are_saved(ctx, stored):
    os.truncate(database(), add_events() * 3 // 4)
    stored.assert_whole()
    assert surviving()[:600] == list(range(600))


def test_doctor_finds_damage_that_no_query_has_met_and_saves_the_rows_on_both_sides(ctx, stored):
    add_events()
    overwrite(database(), database().read_bytes().index(b"command 500") // 4096 * 4096, 4096)
    assert "has been rebuilt" in ctx("doctor").text
    stored.assert_whole()
    assert 980 < len(surviving()) < 1000


def test_of_many_hooks_that_meet_the_damage_one_repairs_it(ctx, stored, data):
    os.truncate(database(), add_events() * 3 // 4)
    with ThreadPoolExecutor(8) as pool:
        list(pool.map(lambda n: ctx.hook(bash(f"job {n}", log())), range(8)))
    stored.assert_whole()
    assert len([path for path in files_under(data) if ".damaged-" in path.name and path.name[-4] != "-"]) == 1


@posix_only
def test_a_damaged_database_is_not_moved_while_another_process_is_opening_it(stored, monkeypatch):
    os.truncate(database(), add_events() * 3 // 4)
    inode = database().stat().st_ino
    connect = sqlite3.connect
    repairer = []

    def slowly(*args, **kwargs):
        db = connect(*args, **kwargs)
        if not repairer:
            repairer.append(started("recall"))
            with suppress(subprocess.TimeoutExpired):
                repairer[0].wait(timeout=2)
            assert database().stat().st_ino == inode
        return db

    monkeypatch.setattr(sqlite3, "connect", slowly)
    assert surviving()[:600] == list(range(600))
    repairer[0].communicate()
    stored.assert_whole()


def test_a_handle_outlives_the_loss_of_the_databases_log(ctx, stored):
    shown = ctx.replaced(bash("make", log(word="recent")))["stdout"]
    os.truncate(f"{database()}-wal", 100)
    assert ctx("show", handle_in(shown), "--raw").text == log(word="recent")
    assert "recovered output" in ctx("show", handle_in(shown)).text


@pytest.mark.parametrize("content", ["rubbish", "a later format"])
def test_the_search_index_is_only_a_cache(ctx, stored, content):
    index = open_store().layout.index
    if content == "rubbish":
        overwrite(index, 0, 8192)
    else:
        with closing(sqlite3.connect(index)) as db:
            db.execute("PRAGMA user_version = 99")
    stored.assert_outputs()


def test_a_cut_output_is_reported_not_shown_as_whole(ctx, stored):
    os.truncate(open_store().layout.output(stored.handle[4:]), 100)
    assert "damaged" in ctx("show", stored.handle, status=1).errors
    assert f"cut short on disk: {stored.handle}" in ctx("doctor").text


def test_a_newer_format_is_refused_and_left_untouched(ctx, stored, project):
    with closing(sqlite3.connect(database())) as db:
        version = db.execute("PRAGMA user_version").fetchone()[0]
        db.execute("PRAGMA user_version = 99")
    before = {path: path.read_bytes() for path in files_under(database().parent) if path.stat().st_size}
    stored.assert_results_pass()
    stored.assert_the_server_answers()
    for command in (["show", stored.handle], ["purge", "--project", project, "--yes"]):
        assert "newer ctx" in ctx(*command, status=1).errors
    assert "ctx upgrade" in ctx("doctor", status=1).text
    assert {path: path.read_bytes() for path in files_under(database().parent) if path.stat().st_size} == before
    with closing(sqlite3.connect(database())) as db:
        db.execute(f"PRAGMA user_version = {version}")
    stored.assert_whole()
