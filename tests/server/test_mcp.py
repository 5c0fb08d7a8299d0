"""What holds for every tool."""

import json
import os

from rig.client import serve
from support import bash, handle_in, log

from ctxsieve.server.app import INSTRUCTIONS
from ctxsieve.store import savings


def listing(session):
    tools = [tool.model_dump(by_alias=True, exclude_none=True) for tool in session.tools()]
    return json.dumps(tools, separators=(",", ":"), ensure_ascii=False)


def test_the_fixed_text_is_flat_never_varies_and_is_what_the_savings_count(server, data):
    first = listing(server)
    with serve() as second:
        assert listing(second) == first
    assert not any(word in first for word in ("anyOf", "oneOf", "$ref", "outputSchema"))
    assert savings.FIXED_BYTES * 0.95 < len((first + INSTRUCTIONS).encode()) <= savings.FIXED_BYTES < 8000
    assert not data.exists()  # the handshake waited on nothing


def test_loose_input_korean_and_errors(ctx):
    handle = ctx.store(log() + "토큰을 갱신합니다\n")
    with serve(LANG="C", LC_ALL="C", PYTHONIOENCODING="ascii") as server:
        for text in (
            server.call("ctx_show", handle=handle, lines=401, grep=None),
            server.call("ctx_search", queries='["토큰"]', limit="1", sort=None),
            server.call("ctx_search", queries="갱신", source=handle),
        ):
            assert "401: 토큰을 갱신합니다" in text
        assert "unknown handle" in server.call("ctx_show", handle="ctx:0000000", fails=True)
        assert "queries" in server.call("ctx_search", queries=[], fails=True)
        assert "language" in server.call("ctx_execute", language="cobol", code="x", fails=True)


def test_stats_count_what_the_server_gave_back(ctx, server):
    server.call("ctx_show", handle=handle_in(ctx.replaced(bash("make", log()))["stdout"]))
    assert "This conversation: net loss" in server.call("ctx_stats")
    assert os.path.isfile(server.call("ctx_insight"))
