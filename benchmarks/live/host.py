"""Run one user turn of Claude Code against a model API whose answers are files in the seat.

    host.py SEAT TURN

`puppet.py say` starts this inside the seat's namespaces. TURN is JSON with a "prompt". If it has "fills_window", the
turn's last reply reports a full window, so that the host compacts at the next prompt.
"""

import json
import os
import subprocess
import sys
import threading
import time
import uuid
from collections.abc import Iterator
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from seat import Json, Seat, read_json, write_atomically, write_json

ALLOWED_TOOLS = ["Bash", "Read", "Edit", "Write", "Grep", "Glob", "WebFetch", "mcp__ctx"]
TURN_SECONDS = 3600
BYTES_PER_TOKEN = 4
FULL_WINDOW_TOKENS = 990_000


class ModelApi(BaseHTTPRequestHandler):
    seat: Seat
    fills_window: bool

    def do_POST(self) -> None:
        raw = self.rfile.read(int(self.headers["Content-Length"]))
        tokens = len(raw) // BYTES_PER_TOKEN
        if not self.path.partition("?")[0].endswith("/messages"):
            self.reply("application/json", json.dumps({"input_tokens": tokens}))
            return
        body = json.loads(raw)
        # A request without tools is an aside, such as asking for a title.
        steps = wait_for_answer(self.seat, body) if body.get("tools") else [{"text": "ok"}]
        if self.fills_window and not any("tool" in step for step in steps):
            tokens = FULL_WINDOW_TOKENS
        events = stream_events(steps, body["model"], tokens)
        self.reply("text/event-stream", "".join(f"event: {e['type']}\ndata: {json.dumps(e)}\n\n" for e in events))

    def reply(self, content_type: str, text: str) -> None:
        self.send_response(200)
        self.send_header("Content-Type", content_type)
        self.send_header("Content-Length", str(len(text.encode())))
        self.end_headers()
        self.wfile.write(text.encode())


def wait_for_answer(seat: Seat, request: Json) -> list[Json]:
    number = seat.request_count()
    write_json(seat.snapshot(number), modification_times(seat))
    write_json(seat.request(number), request)
    while not seat.answer(number).exists():
        time.sleep(0.1)
    return read_json(seat.answer(number))


def modification_times(seat: Seat) -> dict[str, int]:
    tracked = subprocess.check_output(["git", "ls-files", "-z"], cwd=seat.project, text=True).split("\0")
    return {name: (seat.project / name).stat().st_mtime_ns for name in tracked if (seat.project / name).is_file()}


def stream_events(steps: list[Json], model: str, tokens: int) -> Iterator[Json]:
    """One reply of the Messages API, with a content block for each step."""
    usage = {"input_tokens": tokens, "output_tokens": 10}
    message = {"id": f"msg_{uuid.uuid4().hex}", "type": "message", "role": "assistant", "model": model}
    yield {"type": "message_start", "message": {**message, "content": [], "stop_reason": None, "usage": usage}}
    for index, step in enumerate(steps):
        if "tool" in step:
            block = {"type": "tool_use", "id": f"toolu_{uuid.uuid4().hex[:20]}", "name": step["tool"], "input": {}}
            delta = {"type": "input_json_delta", "partial_json": json.dumps(step["input"])}
        else:
            block = {"type": "text", "text": ""}
            delta = {"type": "text_delta", "text": step["text"]}
        yield {"type": "content_block_start", "index": index, "content_block": block}
        yield {"type": "content_block_delta", "index": index, "delta": delta}
        yield {"type": "content_block_stop", "index": index}
    stop_reason = "tool_use" if any("tool" in step for step in steps) else "end_turn"
    yield {"type": "message_delta", "delta": {"stop_reason": stop_reason}, "usage": usage}
    yield {"type": "message_stop"}


def run_turn(seat: Seat, prompt: str, fills_window: bool = False) -> None:
    ModelApi.seat = seat
    ModelApi.fills_window = fills_window
    server = ThreadingHTTPServer(("127.0.0.1", 0), ModelApi)
    threading.Thread(target=server.serve_forever, daemon=True).start()
    environment = {
        **os.environ,
        "ANTHROPIC_BASE_URL": f"http://127.0.0.1:{server.server_port}",
        "ANTHROPIC_API_KEY": "fake-key-for-tests",
        "API_TIMEOUT_MS": str(TURN_SECONDS * 1000),
        "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
        "CLAUDE_CODE_MAX_RETRIES": "0",
        # On a busy machine, the first request would otherwise go out before ctx's server has listed its tools.
        "CLAUDE_CODE_MCP_STARTUP_WAIT_MS": "60000",
        "MCP_CONNECT_TIMEOUT_MS": "60000",
    }
    program = read_json(seat.settings)["claude"]
    resume = ["--continue"] if seat.request_count() else []
    command = ["timeout", str(TURN_SECONDS), program, "-p", prompt, *resume, "--allowedTools", *ALLOWED_TOOLS]
    done = subprocess.run(command, env=environment, cwd=seat.project, capture_output=True, text=True, check=False)
    write_atomically(seat.ended, f"[turn ended, exit {done.returncode}] {done.stderr[-500:]}")


if __name__ == "__main__":
    run_turn(Seat(sys.argv[1]), **json.loads(sys.argv[2]))
