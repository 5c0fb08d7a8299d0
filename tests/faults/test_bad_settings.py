"""A mistake in the settings takes away neither stored text nor the off switch."""

import sys

from rig.client import serve
from support import configure, log


def test_stored_text_comes_back_with_a_warning(ctx, project):
    handle = ctx.store(log())
    configure(project, "[sieve]\nenabled = 'no'\n")
    done = ctx("show", handle, "--raw")
    assert done.text == log() and "sieve.enabled must be true or false" in done.errors
    with serve() as server:
        text = server.call("ctx_show", handle=handle, lines="3")
    assert "request 2 served" in text and "must be true or false" in text


def test_a_command_runs_when_ctx_is_switched_off(ctx, project):
    configure(project, "[sieve]\nenabled = 'no'\n")
    done = ctx("run", "--", sys.executable, "-c", "print('x' * 9000); exit(3)", env={"CTX_OFF": "1"}, status=3)
    assert done.text.strip() == "x" * 9000 and "must be true or false" in done.errors
