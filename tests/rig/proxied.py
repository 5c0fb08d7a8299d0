"""A server behind the proxy, spoken to line by line."""

import json
import subprocess
import sys
from contextlib import contextmanager

from rig.host import RIG
from support import CTX

ECHO = [sys.executable, str(RIG / "echo_server.py")]
HELLO = {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": "test", "version": "1"}}


class Peer:
    def __init__(self, process):
        self.process = process
        self.count = 0

    def send(self, message):
        self.process.stdin.write(message if isinstance(message, bytes) else json.dumps(message).encode() + b"\n")
        self.process.stdin.flush()

    def line(self):
        return self.process.stdout.readline()

    def ask(self, method, **params):
        self.count += 1
        self.send({"jsonrpc": "2.0", "id": self.count, "method": method, "params": params})
        while "result" not in (reply := json.loads(self.line())):
            assert "error" not in reply, reply
        return reply["result"]

    def greet(self):
        self.ask("initialize", **HELLO)
        self.send({"jsonrpc": "2.0", "method": "notifications/initialized"})
        return self

    def call(self, tool, **arguments):
        return self.ask("tools/call", name=tool, arguments=arguments)

    def through(self, result, tool="rows", **arguments):
        """What arrives when the echo server gives this result."""
        return self.ask("tools/call", name=tool, arguments=arguments, _meta={"result": result})

    def text_through(self, text, tool="rows", **arguments):
        return self.through({"content": [block(text)]}, tool, **arguments)["content"][0]["text"]


def block(text):
    return {"type": "text", "text": text}


@contextmanager
def peer(*command, **options):
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, **options) as process:
        try:
            yield Peer(process)
            process.stdin.close()
            process.wait(60)
        finally:
            process.kill()


def proxy(*flags, command=ECHO, **options):
    return peer(*CTX, "proxy", *flags, "--", *command, **options)


@contextmanager
def ctx_server(**options):
    with peer(*CTX, "mcp", **options) as server:
        yield server.greet()
