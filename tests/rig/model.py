"""A scripted stand-in for a model, on loopback, so that a real host runs with no account and no network.

    model.py SCRIPT.json OUT_DIR COMMAND...

While COMMAND runs it serves the APIs of `apis.py`, at the address that COMMAND gets as ANTHROPIC_BASE_URL, and in
place of "@URL@" in its arguments, its environment and the script's "files". Each request is kept as OUT_DIR/NNN.json,
and the tokens reported for it as OUT_DIR/NNN.usage.

The script has "turns", played in order: {"id", "tool", "input"} or {"text"}. A turn may give the input "tokens" to
report, how many of them were "cached", and how many of its 10 output tokens were "reasoning".
"@HANDLE@" in a turn stands for the last handle that the model was shown, "@HANDLE:ID@" for the last in that call's
result, and "@PAGE@" for the address of a page served over TLS with the script's "certificate". A request that offers
no tools, or whose last user message matches the script's "asks_for_summary", takes no turn and is answered with the
script's "aside". Until a request offers all the script's "awaited_tools", it gets the turn "meanwhile".
"""

import json
import os
import re
import ssl
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import apis


class Handler(BaseHTTPRequestHandler):
    lock = threading.Lock()
    script: dict
    out: Path
    page = ""

    def log_message(self, *_):
        pass

    def send(self, kind, text):
        self.send_response(200)
        self.send_header("Content-Type", kind)
        self.send_header("Content-Length", str(len(text.encode())))
        self.end_headers()
        self.wfile.write(text.encode())

    def do_GET(self):
        self.send("text/html", "<html><body><h1>A page</h1><p>Some text.</p></body></html>")

    def do_POST(self):
        raw = self.rfile.read(int(self.headers["Content-Length"]))
        if "count_tokens" in self.path or "countTokens" in self.path:
            self.send("application/json", json.dumps({"input_tokens": len(raw) // 4, "totalTokens": 100}))
            return
        if not (answer := apis.for_path(self.path)):
            self.send_error(404)
            return
        body = json.loads(raw)
        history = apis.history(body)
        with self.lock:
            number = len(list(self.out.glob("*.json")))
            (self.out / f"{number:03}.json").write_bytes(raw)
            asked = json.dumps([message for message in history[-2:] if message.get("role") == "user"][-1:])
            if not apis.tools(body) or re.search(self.script.get("asks_for_summary", "detailed summary"), asked):
                aside = self.script.get("aside", "<summary>A summary.</summary>")
                turn = aside if isinstance(aside, dict) else {"text": aside}
            elif not set(self.script.get("awaited_tools", ())) <= set(apis.tools(body)):
                turn = self.script["meanwhile"]
            else:
                turn = self.script["turns"].pop(0) if self.script["turns"] else {"text": "done"}
        handle = ["", *re.findall(r"ctx:[0-9a-z]{7}", json.dumps(history))][-1]
        turn = json.loads(json.dumps(turn).replace("@HANDLE@", handle).replace("@PAGE@", self.page))
        turn = with_handles_of_calls(turn, dict(apis.results(body)))
        (self.out / f"{number:03}.usage").write_text(json.dumps(apis.usage_of(turn)), encoding="utf-8")
        is_streamed = bool(body.get("stream")) or "streamGenerateContent" in self.path
        self.send(*answer(turn, turn.get("id", f"call_{number}"), is_streamed))


def with_handles_of_calls(turn, results):
    def handle(found):
        return ["", *re.findall(r"ctx:[0-9a-z]{7}", results.get(found[1], ""))][-1]

    return json.loads(re.sub(r"@HANDLE:(\w+)@", handle, json.dumps(turn)))


def serve(certificate=None):
    server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
    if certificate:
        context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        context.load_cert_chain(certificate)
        server.socket = context.wrap_socket(server.socket, server_side=True)
    threading.Thread(target=server.serve_forever, daemon=True).start()
    return f"{'https' if certificate else 'http'}://127.0.0.1:{server.server_port}"


if __name__ == "__main__":
    Handler.script = json.loads(Path(sys.argv[1]).read_text(encoding="utf-8"))
    Handler.out = Path(sys.argv[2])
    Handler.out.mkdir(exist_ok=True)
    if "certificate" in Handler.script:
        Handler.page = serve(Handler.script["certificate"])
    url = serve()
    for path, text in Handler.script.get("files", {}).items():
        Path(path).parent.mkdir(parents=True, exist_ok=True)
        Path(path).write_text(text.replace("@URL@", url), encoding="utf-8")
    environment = {name: value.replace("@URL@", url) for name, value in os.environ.items()}
    command = [word.replace("@URL@", url) for word in sys.argv[3:]]
    sys.exit(subprocess.call(command, env={**environment, "ANTHROPIC_BASE_URL": url}, timeout=300))
