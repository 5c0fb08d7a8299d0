"""What `ctx proxy` adds to a server's start and to a call, and the memory that it takes."""

import json
import os
import statistics
import subprocess
import sys
import time

import samples
from timing import CTX, Home, row

SERVER = [
    sys.executable,
    "-c",
    "import json, sys\n"
    "for line in sys.stdin:\n"
    "    call = json.loads(line)\n"
    "    content = [{'type': 'text', 'text': call['params']['_meta']['text']}]\n"
    "    print(json.dumps({'jsonrpc': '2.0', 'id': call['id'], 'result': {'content': content}}), flush=True)",
]


class Server:
    def __init__(self, command, home):
        pipe = subprocess.PIPE
        self.process = subprocess.Popen(command, stdin=pipe, stdout=pipe, cwd=home.project, env=home.environment)
        self.count = 0

    def call(self, text):
        """The seconds that it took, and the size of the reply. No two calls are the same."""
        self.count += 1
        params = {"name": "rows", "arguments": {"page": self.count}, "_meta": {"text": text}}
        line = json.dumps({"jsonrpc": "2.0", "id": self.count, "method": "tools/call", "params": params}).encode()
        start = time.perf_counter()
        self.process.stdin.write(line + b"\n")
        self.process.stdin.flush()
        reply = self.process.stdout.readline()
        return time.perf_counter() - start, len(reply)

    def resident(self):
        return int(subprocess.check_output(["ps", "-o", "rss=", "-p", str(self.process.pid)])) * 1024

    def end(self):
        """The peak memory of the biggest process that it had."""
        self.process.stdin.close()
        return os.wait4(self.process.pid, 0)[2].ru_maxrss * (1 if sys.platform == "darwin" else 1024)


def measure(options):
    commands = (SERVER, [*CTX, "proxy", "--", *SERVER])
    with Home() as home:
        row("median", "direct", "proxied", "added")
        _row("start and end", [[home.run(command)[0] for command in commands] for _ in range(options.rounds)])
        direct, proxied = servers = [Server(command, home) for command in commands]
        for name, size, rounds in (("200 B", 200, 500), ("1.8 KB", 1800, 500), ("56 KB", 56_000, options.rounds)):
            text = samples.outputs(size)["log"]
            calls = [[server.call(text) for server in servers] for _ in range(rounds + 1)][1:]
            _row(f"a result of {name}", [[seconds for seconds, _ in pair] for pair in calls])
        if calls[-1][1][1] > calls[-1][0][1] / 4:
            sys.exit("the proxy did not digest the big result")
        row("resident afterwards", *(f"{server.resident() / 1e6:.1f} MB" for server in servers))
        direct.end()
        row("peak of a worker, while it digests", "", f"{proxied.end() / 1e6:.1f} MB")
        home.check_no_faults()


def _row(name, pairs):
    columns = (*zip(*pairs, strict=True), [proxied - direct for direct, proxied in pairs])
    row(name, *(f"{statistics.median(column) * 1000:.2f} ms" for column in columns))
