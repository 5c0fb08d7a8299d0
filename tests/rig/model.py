"""A scripted stand-in for a model, on loopback, so that a real host runs with no account and no network.

    model.py SCRIPT.json OUT_DIR COMMAND...

It serves the Anthropic Messages API while COMMAND runs with ANTHROPIC_BASE_URL set, and keeps each request as
OUT_DIR/NNN.json. The script has "turns", played in order: {"id", "tool", "input"} or {"text"}, with an optional
"tokens" to report. "@HANDLE@" in a turn stands for the last handle that the model was shown, and "@PAGE@" for
the address of a page served over TLS with the script's "certificate". A request that offers no tools, or asks
for a summary, takes no turn and is answered with the script's "aside".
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


def events(turn, call_id, model):
    usage = {"input_tokens": turn.get("tokens", 100), "output_tokens": 10}
    if "tool" in turn:
        block = {"type": "tool_use", "id": call_id, "name": turn["tool"], "input": {}}
        delta = {"type": "input_json_delta", "partial_json": json.dumps(turn["input"])}
    else:
        block, delta = {"type": "text", "text": ""}, {"type": "text_delta", "text": turn["text"]}
    message = {"id": f"msg_{call_id}", "type": "message", "role": "assistant", "model": model, "content": []}
    stop = "tool_use" if "tool" in turn else "end_turn"
    return [
        {"type": "message_start", "message": {**message, "stop_reason": None, "usage": usage}},
        {"type": "content_block_start", "index": 0, "content_block": block},
        {"type": "content_block_delta", "index": 0, "delta": delta},
        {"type": "content_block_stop", "index": 0},
        {"type": "message_delta", "delta": {"stop_reason": stop}, "usage": usage},
        {"type": "message_stop"},
    ]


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
        if "count_tokens" in self.path:
            self.send("application/json", json.dumps({"input_tokens": len(raw) // 4}))
            return
        body = json.loads(raw)
        with self.lock:
            number = len(list(self.out.glob("*.json")))
            (self.out / f"{number:03}.json").write_bytes(raw)
            asked = json.dumps([message for message in body["messages"][-2:] if message["role"] == "user"][-1:])
            if not body.get("tools") or "detailed summary" in asked:
                turn = {"text": self.script.get("aside", "<summary>A summary.</summary>")}
            else:
                turn = self.script["turns"].pop(0) if self.script["turns"] else {"text": "done"}
        handle = ["", *re.findall(r"ctx:[0-9a-z]{7}", json.dumps(body["messages"]))][-1]
        turn = json.loads(json.dumps(turn).replace("@HANDLE@", handle).replace("@PAGE@", self.page))
        stream = events(turn, turn.get("id", f"call_{number}"), body["model"])
        self.send("text/event-stream", "".join(f"event: {e['type']}\ndata: {json.dumps(e)}\n\n" for e in stream))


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
    environment = {**os.environ, "ANTHROPIC_BASE_URL": serve()}
    sys.exit(subprocess.call(sys.argv[3:], env=environment, timeout=150))
