"""A clock that is wrong, and time that passes."""

import pytest
from support import bash, clock_moved, event, files_under, handle_in, log

from ctxsieve.core.formatting import DAY


def after_days(days):
    return clock_moved(days * DAY)


def work(ctx, word):
    ctx.hook(event("SessionStart", source="startup", session_id=word))
    ctx.hook(event("UserPromptSubmit", prompt=f"Never rename the {word} module.", session_id=word))
    return handle_in(ctx.replaced(bash(f"make {word}", log(word=word), session_id=word))["stdout"])


def is_on_disk(data, word):
    return any(f"{word} 399".encode() in path.read_bytes() for path in files_under(data))


@pytest.mark.parametrize("days", [30, 3650, -30, -9000])
def test_ctx_works_on_a_wrong_clock_and_after_it_is_corrected(ctx, stored, data, days):
    for command, word in ((after_days(days), "meanwhile"), (ctx, "afterwards")):
        handle = work(command, word)
        assert command("show", handle, "--raw").text == log(word=word)
        assert handle in command("search", word).text
        assert f"{word} module" in command("recall", "--session", word).text
        assert "[FAIL]" not in command("doctor").text
    assert not (data / "faults.log").exists()


@pytest.mark.parametrize("days", [-30, -9000])
def test_a_clock_that_is_set_back_deletes_nothing(stored, days):
    work(after_days(days), "meanwhile")
    assert after_days(days)("show", stored.handle, "--raw").text == log(word="earlier")
    stored.assert_whole()


def test_after_a_long_break_old_outputs_are_deleted(stored, data):
    assert is_on_disk(data, "earlier")
    fresh = work(after_days(20), "back")
    assert "has expired" in after_days(20)("show", stored.handle, status=1).errors
    assert not is_on_disk(data, "earlier")
    assert after_days(20)("show", fresh, "--raw").text == log(word="back")


@pytest.mark.parametrize("content", [b"1000 0\n", b"9999999999 1000\n", b"\xff"])
def test_the_clock_file_of_an_earlier_release_does_no_harm(ctx, stored, data, content):
    (data / "clock").write_bytes(content)
    work(ctx, "later")
    stored.assert_whole()
    work(after_days(20), "back")
    assert not is_on_disk(data, "later")
