"""The server, through the SDK's own client."""

import json
import os

import anyio
from mcp import Client, StdioServerParameters
from support import CTX, bash, handle_in, log

from ctxsieve.server.app import INSTRUCTIONS
from ctxsieve.store import accounts


def talk(*calls, env=None):
    async def session():
        server = StdioServerParameters(command=CTX[0], args=[*CTX[1:], "mcp"], env={**os.environ, **(env or {})})
        async with Client(server) as client:
            tools = (await client.list_tools()).tools
            return tools, [await client.call_tool(name, given) for name, given in calls]

    return anyio.run(session)


def test_schemas_are_flat_and_small(data):
    tools, _ = talk()
    listed = json.dumps([tool.model_dump(by_alias=True, exclude_none=True) for tool in tools])
    assert {"ctx_show", "ctx_search"} <= {tool.name for tool in tools}
    assert not any(word in listed for word in ("anyOf", "oneOf", "$ref", "outputSchema"))
    assert len(listed) < 600 * len(tools)
    assert not data.exists()  # the handshake waited on nothing


def test_loose_input_korean_and_errors(ctx):
    handle = ctx.store(log() + "토큰을 갱신합니다\n")
    _, results = talk(
        ("ctx_show", {"handle": handle, "lines": 401, "grep": None}),
        ("ctx_search", {"queries": '["토큰"]', "limit": "1"}),
        ("ctx_search", {"queries": "갱신", "source": handle}),
        ("ctx_show", {"handle": "ctx:0000000"}),
        ("ctx_search", {"queries": []}),
        env={"LANG": "C", "LC_ALL": "C", "PYTHONIOENCODING": "ascii"},
    )
    for result in results[:3]:
        assert not result.is_error
        assert "401: 토큰을 갱신합니다" in result.content[0].text
    assert results[3].is_error
    assert "unknown handle" in results[3].content[0].text
    assert results[4].is_error


def test_the_fixed_text_never_varies_and_is_what_the_books_charge():
    def listing():
        return json.dumps(
            [tool.model_dump(by_alias=True, exclude_none=True) for tool in talk()[0]], separators=(",", ":")
        )

    first = listing()
    assert first == listing()
    assert accounts.FIXED_BYTES * 0.8 < len((first + INSTRUCTIONS).encode()) <= accounts.FIXED_BYTES < 8000


def test_stats_count_what_the_server_gave_back(ctx):
    handle = handle_in(ctx.replaced(bash("make", log()))["stdout"])
    _, (_, stats, insight) = talk(("ctx_show", {"handle": handle}), ("ctx_stats", {}), ("ctx_insight", {}))
    assert "This conversation: net loss" in stats.content[0].text
    assert os.path.isfile(insight.content[0].text)
