#!/usr/bin/env python3
"""Server start, indexing and search through MCP, beside another server with the same tools. POSIX only.

    python benchmarks/workbench.py BIG.md [--peer 'node server.js'] [--cjk FILE...]

Each server gets a temporary home and project. Queries are words drawn from the file itself, with a fixed seed.
"""

import argparse
import json
import os
import random
import re
import shlex
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from contextlib import ExitStack
from itertools import product
from pathlib import Path

from ctxsieve.hosts import launcher

# The same start with no tools of ours.
BARE = [sys.executable, "-c", "from mcp.server.mcpserver import MCPServer; MCPServer('bare').run('stdio')"]
NO_THROTTLE = {f"CONTEXT_MODE_SEARCH_{name}_AFTER": "99999" for name in ("BLOCK", "MAX_RESULTS")}
CJK_PAIR = re.compile(r"(?=([\uac00-\ud7a3]{2}|[\u4e00-\u9fff]{2}))")


class Server:
    def __init__(self, command):
        self.home = Path(tempfile.mkdtemp())
        self.project, self.data = self.home / "project", self.home / "data"
        self.project.mkdir()
        folders = {"HOME": self.home, "CONTEXT_MODE_DIR": self.data, "CLAUDE_PROJECT_DIR": self.project}
        environment = {"PATH": os.environ["PATH"], **NO_THROTTLE, **folders}
        start, pipe = time.perf_counter(), subprocess.PIPE
        self.process = subprocess.Popen(
            command, stdin=pipe, stdout=pipe, stderr=subprocess.DEVNULL, cwd=self.project, env=environment
        )
        client = {"name": "benchmark", "version": "1"}
        hello = self.ask("initialize", protocolVersion="2025-11-25", capabilities={}, clientInfo=client)
        self.send(method="notifications/initialized")
        tools = json.dumps(self.ask("tools/list")["tools"], separators=(",", ":"), ensure_ascii=False)
        self.start_seconds = time.perf_counter() - start
        self.fixed_bytes = len((tools + hello.get("instructions", "")).encode())

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.process.kill()
        self.process.wait()
        shutil.rmtree(self.home)

    def send(self, **message):
        self.process.stdin.write(json.dumps({"jsonrpc": "2.0", **message}).encode() + b"\n")
        self.process.stdin.flush()

    def ask(self, method, **params):
        self.send(id=1, method=method, params=params)
        while "result" not in (reply := json.loads(self.process.stdout.readline())):
            if "error" in reply:
                sys.exit(f"{method}: {reply['error']}")
        return reply["result"]

    def call(self, tool, **arguments):
        start = time.perf_counter()
        result = self.ask("tools/call", name=tool, arguments=arguments)
        if result.get("isError"):
            sys.exit(f"{tool}: {result['content']}")
        return time.perf_counter() - start, result["content"][0]["text"]

    def index(self, file):
        return self.call("ctx_index", path=shutil.copy(file, self.project))[0]


def start_up(rounds=15):
    times = {"SDK alone": [], "ctx": []}
    for _ in range(rounds):
        for name, command in zip(times, (BARE, launcher.argv("mcp")), strict=True):
            with Server(command) as server:
                times[name].append(server.start_seconds)
    bare, ours = map(statistics.median, times.values())
    print(f"start: {ours:.2f} s, {ours / bare - 1:+.0%} over a server with no tools")


def knowledge(commands, markdown):
    """The servers take turns, so that the machine's moods fall on all alike."""
    chance = random.Random(1)
    text = markdown.read_text("utf-8")
    lines = [words for line in text.split("\n") if len(words := re.findall(r"[a-z]{4,}", line)) > 5]
    queries = [" ".join(chance.sample(words, chance.choice([1, 2, 3, 4]))) for words in chance.sample(lines, 40)]
    figures = {name: {"index s": [], "search ms": [], "store / input": [], "tool list B": []} for name in commands}
    for _ in range(3):
        with ExitStack() as stack:
            servers = {name: stack.enter_context(Server(command)) for name, command in commands.items()}
            for name, server in servers.items():
                figures[name]["index s"].append(server.index(markdown))
            for query, (name, server) in product(queries, servers.items()):
                figures[name]["search ms"].append(server.call("ctx_search", queries=[query])[0] * 1000)
            for name, server in servers.items():
                stored = sum(file.stat().st_size for file in server.data.rglob("*") if file.is_file())
                figures[name]["store / input"].append(stored / markdown.stat().st_size)
                figures[name]["tool list B"].append(server.fixed_bytes)
    for name, measured in figures.items():
        print(f"{name}: " + "; ".join(f"{what} {statistics.median(values):,.1f}" for what, values in measured.items()))


def short_words(name, command, cjk):
    chance = random.Random(1)
    for file in cjk:
        words = sorted(set(CJK_PAIR.findall(file.read_text("utf-8"))))
        words = chance.sample(words, min(40, len(words)))
        with Server(command) as server:
            server.index(file)
            # A reply's first line repeats the query.
            found = sum(word in server.call("ctx_search", queries=[word])[1].partition("\n")[2] for word in words)
        print(f"{name}: {found} of {len(words)} two-character words found in {file.name}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("markdown", type=Path)
    parser.add_argument("--peer", type=shlex.split)
    parser.add_argument("--cjk", type=Path, nargs="*", default=[])
    given = parser.parse_args()
    contenders = {"ctx": launcher.argv("mcp")} | ({"peer": given.peer} if given.peer else {})
    knowledge(contenders, given.markdown)
    for contender in contenders.items():
        short_words(*contender, given.cjk)
    start_up()
