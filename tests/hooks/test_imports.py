"""A hook's time is mostly imports, so the common hooks must load little."""

import json
import subprocess
import sys

import pytest
from support import CTX, bash, event, read

SLOW_MODULES = {"typing", "dataclasses", "pathlib", "subprocess", "logging", "contextlib"}


def modules_loaded(code, *arguments, stdin=b""):
    command = [*CTX[:-2], "-X", "importtime", "-c", code, *arguments]
    report = subprocess.run(command, input=stdin, capture_output=True, check=True).stderr.decode()
    return {line.rpartition("|")[2].strip() for line in report.splitlines()}


@pytest.mark.parametrize(
    ("payload", "handler"),
    [
        (lambda: bash("pytest -q", "3 passed\n"), "ctxsieve.sieve.hooks.output"),
        (lambda: read("notes.txt", "one\ntwo\n"), "ctxsieve.sieve.hooks.reads"),
        (lambda: event("PreToolUse", tool_name="Bash", tool_input={"command": "ls"}), "ctxsieve.hooks.dispatch"),
    ],
    ids=["small result", "small read", "before a command"],
)
def test_a_small_hook_loads_no_slow_or_third_party_module(ctx, payload, handler):
    ctx.hook(payload())  # the first call creates the store
    loaded = modules_loaded(CTX[-1], "hook", "claude-code", stdin=json.dumps(payload()).encode())
    loaded -= modules_loaded("pass")
    packages = {name.partition(".")[0] for name in loaded}
    assert handler in loaded
    assert not packages & SLOW_MODULES
    assert packages - sys.stdlib_module_names == {"ctxsieve"}
    assert not [name for name in loaded if name.endswith(".install") or ".digest" in name]
