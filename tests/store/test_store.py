"""The store's formats, quota, expiry and privacy."""

import os
import stat
import time
from contextlib import closing
from pathlib import Path

import pytest
from support import bash, configure, event, files_under, log, open_store, posix_only

from ctxsieve.core import database
from ctxsieve.store import entries
from ctxsieve.store.schema import MIGRATIONS


def age(days):
    with open_store() as store:
        store.db.execute("UPDATE entries SET created = created - ?", (days * 86_400,))


def test_an_older_format_migrates_to_what_a_new_one_is(tmp_path):
    scripts = [*MIGRATIONS, "ALTER TABLE entries ADD COLUMN later TEXT"]

    def schema(name, *steps):
        for count in steps:
            with closing(database.connect(str(tmp_path / name), scripts[:count], 1)) as db:
                found = db.execute("SELECT sql FROM sqlite_master ORDER BY name").fetchall()
        return found

    for count in range(1, len(scripts)):
        assert schema(f"from-{count}", count, len(scripts)) == schema("fresh", len(scripts))


def test_the_quota_holds_and_space_is_really_freed(ctx, project, data):
    configure(project, "[store]\nquota_mb = 2\n")
    first = ctx.store(log())
    with open_store() as one, open_store() as two:
        assert entries.live(one) and entries.live(two)  # two other processes keep the store open
        for n in range(12):
            last = ctx.store(log(9000, f"batch{n}"))
            ctx("search", "served")
            assert sum(path.stat().st_size for path in files_under(data)) < 2_000_000
    assert ctx("show", last, "--raw").text == log(9000, "batch11")
    assert "expired" in ctx("show", first, status=1).errors


def test_the_code_index_is_inside_the_quota(ctx, project):
    configure(project, "[store]\nquota_mb = 2\n")
    first = ctx.store(log(9000))
    ctx.store(log(9000, "second"))
    ctx("show", first)
    with open_store() as store, open(f"{store.layout.folder}/code-9.db", "wb") as index:
        index.write(bytes(600_000))
    ctx.store(log())
    assert "expired" in ctx("show", first, status=1).errors


@pytest.mark.parametrize(("cause", "lines"), [("unwritable", 400), ("unwritable", 60_000), ("too small", 60_000)])
def test_with_no_space_the_output_arrives_whole(ctx, project, data, cause, lines):
    if cause == "unwritable":
        data.write_text("a file where the folder should be", encoding="utf-8")
    else:
        configure(project, "[store]\nquota_mb = 2\n")
    done = ctx("digest", stdin=log(lines))
    assert done.text == log(lines)
    assert "left as it is" in done.errors
    assert ctx.hook(bash("make", log(lines))) == {}


def test_expired_and_unknown_handles_are_different_errors(ctx, data):
    handle = ctx.store(log(word="ephemeral"))
    ctx("search", "ephemeral")
    age(13)
    assert ctx("show", handle, "--raw").text == log(word="ephemeral")
    age(3)
    ctx.store(log())
    assert "has expired" in ctx("show", handle, status=1).errors
    assert "unknown handle" in ctx("show", "ctx:0000000", status=1).errors
    assert "not a handle" in ctx("show", "../store.db", status=1).errors
    assert not any(b"ephemer" in path.read_bytes() for path in files_under(data))


def test_a_project_that_is_never_opened_again_expires_too(ctx, home):
    ctx.store(log())
    ctx("find", "anything")
    age(15)
    code_index = [*Path(open_store().layout.folder).glob("code*")]
    for path in code_index:
        os.utime(path, (0, time.time() - 15 * 86_400))
    assert open_store().layout.output_files()
    ctx.hook(event("SessionStart", cwd=str(home)))
    assert code_index and not any(map(Path.exists, code_index))
    assert open_store().layout.output_files() == []


def test_a_handle_outlives_the_next_output_a_compaction_and_a_change_of_folder(ctx, home):
    first, second = ctx.store(log(word="alpha")), ctx.store(log(word="beta"))
    ctx.hook(event("SessionStart", source="compact"))
    assert ctx("show", first, "--raw", cwd=home).text == log(word="alpha")
    assert first in ctx("search", "alpha").text
    assert second in ctx("search", "--source", second, "beta", cwd=home).text


@posix_only
def test_files_are_private(ctx, data):
    old = os.umask(0o022)
    try:
        ctx.store(log())
        ctx("search", "served")
        ctx("hook", "nobody")
    finally:
        os.umask(old)
    for path in [data, *data.rglob("*")]:
        assert stat.S_IMODE(path.stat().st_mode) == (0o700 if path.is_dir() else 0o600), path
