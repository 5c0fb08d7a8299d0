"""server start, indexing and search, through MCP"""

import json
import random
import re
import shutil
import statistics
import subprocess
import sys
import sysconfig
import time
from contextlib import ExitStack
from itertools import product
from pathlib import Path

from timing import CTX, FLOOR, Home, ratio, row

# The same start with no tools of ours.
BARE = [sys.executable, "-c", "from mcp.server.mcpserver import MCPServer; MCPServer('bare').run('stdio')"]
NO_THROTTLE = {f"CONTEXT_MODE_SEARCH_{name}_AFTER": "99999" for name in ("BLOCK", "MAX_RESULTS")}
CJK_PAIR = re.compile(r"(?=([\uac00-\ud7a3]{2}|[\u4e00-\u9fff]{2}))")


class Server(Home):
    def __init__(self, command):
        self.command = command

    def __enter__(self):
        super().__enter__()
        start, pipe, environment = time.perf_counter(), subprocess.PIPE, self.environment | NO_THROTTLE
        self.process = subprocess.Popen(
            self.command, stdin=pipe, stdout=pipe, stderr=subprocess.DEVNULL, cwd=self.project, env=environment
        )
        client = {"name": "benchmark", "version": "1"}
        hello = self.ask("initialize", protocolVersion="2025-11-25", capabilities={}, clientInfo=client)
        self.send(method="notifications/initialized")
        tools = json.dumps(self.ask("tools/list")["tools"], separators=(",", ":"), ensure_ascii=False)
        self.start_seconds = time.perf_counter() - start
        self.fixed_bytes = len((tools + hello.get("instructions", "")).encode())
        return self

    def __exit__(self, *_):
        self.process.kill()
        self.process.wait()
        super().__exit__()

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


def start_up(commands, rounds):
    times, floors = {name: [] for name in commands}, []
    for _, (name, command) in product(range(rounds), commands.items()):
        with Server(command) as server:
            times[name].append(server.start_seconds)
            floors += [min(server.run(FLOOR)[0] for _ in range(3))] * (name == "ctx")
    row("start, in starts of an empty Python", *(f"{ratio(each, floors):.0f} x" for each in times.values()))


def docstrings(file):
    """Writes about 10 MB of markdown, repeating what there is if it is less."""
    paths = sorted(Path(sysconfig.get_path("stdlib")).glob("**/*.py")) + sorted(
        Path(sysconfig.get_path("purelib")).glob("**/*.py")
    )
    texts = ((path.stem, path.read_text("utf-8", "replace")) for path in paths)
    text = "".join(f"## {name}\n\n{doc}\n\n" for name, code in texts for doc in code.split('"""')[1::2])
    file.write_text((text * (1 + 10_000_000 // len(text)))[:10_000_000], encoding="utf-8")
    return file


def knowledge(commands, markdown):
    """The servers take turns, so that the machine's moods fall on all alike."""
    chance = random.Random(1)
    text = markdown.read_text("utf-8")
    lines = [words for line in text.split("\n") if len(words := re.findall(r"[a-z]{4,}", line)) > 5]
    queries = [" ".join(chance.sample(words, chance.choice([1, 2, 3, 4]))) for words in chance.sample(lines, 40)]
    figures = {}
    for _ in range(3):
        with ExitStack() as stack:
            servers = [stack.enter_context(Server(command)) for command in commands.values()]
            measured = [(f"indexing {markdown.stat().st_size / 1e6:.0f} MB, s", [s.index(markdown) for s in servers])]
            for query in queries:
                measured.append(("a search, ms", [s.call("ctx_search", queries=[query])[0] * 1000 for s in servers]))
            measured.append(("store / input", [s.size() / markdown.stat().st_size for s in servers]))
            measured.append(("tool list and instructions, KB", [s.fixed_bytes / 1000 for s in servers]))
        for what, values in measured:
            figures.setdefault(what, []).append(values)
    for what, rounds in figures.items():
        row(what, *(f"{statistics.median(values):,.1f}" for values in zip(*rounds, strict=True)))


def short_words(command, file):
    words = sorted(set(CJK_PAIR.findall(file.read_text("utf-8"))))
    words = random.Random(1).sample(words, min(40, len(words)))
    with Server(command) as server:
        server.index(file)
        # A reply's first line repeats the query.
        found = sum(word in server.call("ctx_search", queries=[word])[1].partition("\n")[2] for word in words)
    return f"{found} of {len(words)}"


def measure(options):
    commands = {"ctx": [*CTX, "mcp"]} | ({"Context Mode": [options.context_mode]} if options.context_mode else {})
    row("", *commands, "the SDK alone")
    start_up(commands | {"bare": BARE}, max(3, options.rounds // 2))
    with Home() as home:
        knowledge(commands, options.markdown or docstrings(home.folder / "docs.md"))
    for file in options.cjk:
        row(f"two-character words in {file.name}", *(short_words(command, file) for command in commands.values()))
