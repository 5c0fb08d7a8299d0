"""A disk that is full or read-only: a real file system, mounted where only the test's processes see it."""

import os
import subprocess

import pytest
from support import bash, event, files_under, log, need


@pytest.fixture
def disk(ctx, data):
    """Runs a shell line in the data folder, which is a file system of 8 MB for `ctx` too."""
    data.mkdir()
    mount = [need("unshare"), "-Urm", "sh", "-c", 'mount -t tmpfs -o size=8m disk "$0" && echo ready && cat', data]
    with subprocess.Popen(mount, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as holder:
        if not holder.stdout.readline():
            pytest.skip("this system lets no user mount a file system")
        ctx.prefix = ["nsenter", "-U", "-m", "--preserve-credentials", f"--target={holder.pid}", f"--wd={os.getcwd()}"]
        yield lambda line: subprocess.run([*ctx.prefix, "sh", "-c", f'cd "$0"; {line}', data], check=True)


def fill(disk):
    disk("cat /dev/zero > filler 2>/dev/null; true")


@pytest.mark.parametrize("log_is_open", [False, True])
def test_a_full_disk(ctx, disk, store_things, log_is_open):
    stored = store_things()
    if log_is_open:
        ctx.hook(bash("ls", "a"))
    fill(disk)
    stored.assert_results_pass()
    if not log_is_open:
        stored.assert_the_server_answers()
    stored.assert_whole()
    assert "migrations folder" in str(ctx.hook(event("SessionStart", source="compact")))
    assert "no space left" in ctx("doctor", status=1).text
    disk("rm filler")
    assert "it was full" in ctx("doctor").text
    stored.assert_whole()
    assert ctx.replaced(bash("make again", log()))


def test_a_disk_that_fills_in_mid_write_gives_the_output_back_whole(ctx, disk):
    done = ctx("digest", stdin=log(200_000))
    assert done.text == log(200_000)
    assert "No space left" in done.errors
    assert ctx.store(log(60_000))


def test_a_purge_frees_a_full_disk(ctx, disk, project):
    ctx.store(log(40_000))
    fill(disk)
    assert "Deleted 1" in ctx("purge", "--project", project, "--yes").text
    assert ctx.store(log())


@pytest.mark.parametrize("log_is_open", [False, True])
def test_a_read_only_file_system(ctx, disk, store_things, log_is_open):
    stored = store_things()
    if log_is_open:
        ctx.hook(bash("ls", "a"))
    disk('mount -o remount,bind,ro "$0"')
    stored.assert_results_pass()
    stored.assert_whole()
    assert "read-only file system" in ctx("doctor", status=1).text


@pytest.mark.parametrize("folders_too", [False, True])
def test_files_that_may_not_be_written(ctx, data, stored, folders_too):
    if os.name == "nt":
        pytest.skip("needs POSIX modes")
    if os.geteuid() == 0:
        ctx.prefix = [need("unshare"), "-U"]  # where modes bind root too
    paths = [data, *data.rglob("*")] if folders_too else files_under(data)
    for path in paths:
        path.chmod(0o500)
    stored.assert_results_pass()
    stored.assert_whole()
    assert ("permission denied" if folders_too else "is read-only") in ctx("doctor", status=1).text
    for path in [data, *data.rglob("*")]:
        path.chmod(0o700)
    stored.assert_sound()
