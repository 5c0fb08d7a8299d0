"""ctx uses the network only to fetch a page that was asked for."""

import os

from rig.client import serve
from support import CTX, bash, event, log, source

# Python reports each of these before it happens.
WATCH = """
import sys
def watch(name, arguments):
    if name.startswith("socket.") and name[7:] in ("connect", "sendto", "sendmsg", "getaddrinfo", "gethostbyname"):
        with open({file!r}, "a", encoding="utf-8") as file:
            print(name, arguments, file=file)
sys.addaudithook(watch)
"""


def test_no_connection_is_attempted(ctx, home, project):
    attempts = home / "attempts"
    ctx.command = [*CTX[:-1], WATCH.format(file=str(attempts)) + CTX[-1]]
    for name, count in (("steps", 60), ("first", 1), ("second", 2)):
        (project / f"{name}.py").write_text(source(count), encoding="utf-8")
    ctx.hook(event("SessionStart", source="startup"))
    assert ctx.replaced(bash("make", log()))
    for command in (
        ["find", "step_7"],
        ["index", "steps.py"],
        ["search", "servde"],
        ["stats"],
        ["insight"],
        ["doctor"],
    ):
        ctx(*command)
    assert ctx.hook(event("UserPromptSubmit", prompt="Where is `step_7` defined?"))
    with serve([*ctx.command, "mcp"]) as server:
        assert "served" in server.call("ctx_search", queries=["served"])
    # On Windows, asyncio connects a pair of sockets of its own.
    assert os.name == "nt" or not attempts.exists()
    ctx("fetch", "http://127.0.0.1:9/", status=1)
    assert "127.0.0.1" in attempts.read_text(encoding="utf-8")
