"""A clock that jumps, and one that only moves on."""

import pytest
from support import bash, clock_moved, event, files_under, handle_in, log


def after_days(days):
    return clock_moved(days * 86_400)


def work(ctx, word):
    ctx.hook(event("SessionStart", source="startup", session_id=word))
    ctx.hook(event("UserPromptSubmit", prompt=f"Never rename the {word} module.", session_id=word))
    return handle_in(ctx.replaced(bash(f"make {word}", log(word=word), session_id=word))["stdout"])


def is_on_disk(data, word):
    return any(f"{word} 399".encode() in path.read_bytes() for path in files_under(data))


@pytest.mark.parametrize("days", [30, 3650, -30, -9000])
def test_a_jump_and_its_return_lose_nothing(ctx, stored, days):
    wrong = after_days(days)
    meanwhile = work(wrong, "meanwhile")
    assert wrong("show", meanwhile, "--raw").text == log(word="meanwhile")
    assert f"Clock: it is {abs(days):,} days" in wrong("doctor").text
    work(after_days(1), "afterwards")
    stored.assert_whole()
    assert ctx("show", meanwhile, "--raw").text == log(word="meanwhile")
    assert "meanwhile module" in ctx("recall", "--session", "meanwhile").text
    assert f"days {'ahead' if days > 0 else 'back'} and returned" in ctx("doctor").text


def test_handles_work_while_the_clock_is_years_ahead(stored):
    work(after_days(3650), "meanwhile")
    assert after_days(3650)("show", stored.handle, "--raw").text == log(word="earlier")


def test_after_a_long_break_outputs_have_expired_and_go_a_day_later(stored, data):
    fresh = work(after_days(20), "back")
    assert "has expired" in after_days(20)("show", stored.handle, status=1).errors
    work(after_days(21.1), "next")
    assert not is_on_disk(data, "earlier")
    assert after_days(21.1)("show", fresh, "--raw").text == log(word="back")


def test_what_was_stored_in_the_future_still_expires(ctx, data):
    work(ctx, "earlier")
    work(after_days(3650), "future")
    for days in (1, 17, 18.1):
        work(after_days(days), "later")
    assert not is_on_disk(data, "future")
