"""A command that ctx runs is counted against what the calling host's own shell would have delivered."""

import time

import pytest
from rig.client import serve
from support import open_store

from ctxsieve.hosts.protocols import PROTOCOLS
from ctxsieve.memory import log

# What the model gets of a command that succeeds and prints 60,000 bytes.
DELIVERED = {
    "claude-code": 2_300,
    "codex": 40_000,
    "copilot-cli": 900,
    "gemini-cli": 40_000,
    "qwen-code": 4_500,
    "kimi": 5_800,
    **dict.fromkeys(["opencode", "kilo", "pi", "omp"], 51_200),
    "openclaw": 16_000,
    "vscode-copilot": 300,
    **dict.fromkeys(["cursor", "antigravity-cli", "kiro", "windsurf"], 20_000),
}


@pytest.mark.parametrize(("size", "expected"), [(60_000, DELIVERED), (6_000, dict.fromkeys(PROTOCOLS, 6_000))])
def test_ctx_execute_is_counted_against_the_calling_hosts_limit(size, expected):
    code = f"import sys; sys.stdout.buffer.write(b'all is well\\n' * {size // 12})"
    with open_store() as store:
        for host in PROTOCOLS:
            log.append(store, host, f"in {host}", "", time.time(), [log.LogEntry(log.PROMPT, text="Build it.")])
    with serve() as server:
        for host in PROTOCOLS:
            server.call("ctx_execute", meta={"sessionId": f"in {host}"}, language="python", code=code)
    with open_store() as store:
        rows = store.db.execute("SELECT session, baseline FROM results").fetchall()
    assert {session.removeprefix("in "): baseline for session, baseline in rows} == expected
