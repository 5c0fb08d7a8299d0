"""The plugin hosts' message format, and their shims under a stand-in for the host."""

import itertools
import json
import os
import re
import shutil
import subprocess
import sys
from datetime import UTC, datetime

import pytest
from rig.host import recent_node
from support import log, source

from ctxsieve.core import launcher


@pytest.fixture
def send(ctx, data):
    def send(host, event, **fields):
        message = {"event": event, "session": "s", "cwd": os.getcwd(), **fields}
        reply = json.loads(ctx("hook", host, stdin=json.dumps(message)).text or "{}")
        assert not (data / "faults.log").exists()
        return reply

    return send


SHELL = {"tool": "bash", "input": {"command": "make"}, "text": log(900)}


@pytest.mark.parametrize(
    "fields",
    [
        SHELL,
        {**SHELL, "exit": 0, "cut": True},
        {**SHELL, "exit": 0, "cut": True, "spill": "gone.log"},
        {**SHELL, "exit": 0, "fetches": False},
        {**SHELL, "exit": 0, "text": None},
        {"tool": "other_rows", "mcp": True, "text": log(900), "failed": True},
        {"tool": "ctx_ctx_show", "mcp": True, "text": log(900)},
        {"tool": "read", "input": {"path": "a.py"}, "text": source(), "failed": True},
    ],
    ids=["no status", "cut", "file gone", "no way back", "no text", "failed call", "ctx's own", "failed read"],
)
def test_what_is_left_alone(send, fields):
    assert "result" not in send("pi", "after", **fields)


@pytest.mark.parametrize("call_id", ["call_7/2", "call_msg_2ad11c3c_0", "js-bash-0a1b", "tool_search_code:c:exec:1"])
def test_a_script_gets_its_results_whole(send, call_id):
    assert send("opencode", "after", **SHELL, exit=0, id=call_id) == {}
    assert "result" in send("opencode", "after", **SHELL, exit=0, id="call_8")


def test_a_result_that_the_host_cut_gets_one_hint(send):
    assert "ctx_execute" in send("openclaw", "after", **SHELL, cut=True)["context"]
    assert send("openclaw", "after", **SHELL, cut=True) == {}


@pytest.mark.usefixtures("folding")
def test_a_fold_keeps_the_hosts_own_lines_and_a_patch_cannot_lose_it(send, project):
    (project / "a.py").write_text(source(), encoding="utf-8")
    numbered = "".join(f"{n}: {line}\n" for n, line in enumerate(source().split("\n")[:600], 1))
    head = "<path>a.py</path>\n<content>\n"
    tail = "\n(Showing lines 1-600. Use offset=601 to continue.)\n</content>"
    shown = send("opencode", "after", tool="read", input={"filePath": "a.py"}, text=head + numbered + tail)["result"]
    assert shown.startswith(head + "1: import os\n")
    assert shown.endswith(tail)
    assert "part 3 of step 40" not in shown
    edit = "*** Begin Patch\n*** Update File: a.py\n@@\n-import os\n+import sys\n"
    assert send("opencode", "before", tool="apply_patch", input={"patchText": edit}) == {}
    whole = edit + "*** Add File: a.py\n+import os\n*** End Patch"
    assert "Not written" in send("opencode", "before", tool="apply_patch", input={"patchText": whole})["denial"]


@pytest.mark.usefixtures("folding")
def test_pis_notice_of_more_lines_is_not_folded_away(send):
    notice = "\n\n[Showing lines 1-600 of 722 (50.0KB limit). Use offset=601 to continue.]"
    text = "\n".join(source().split("\n")[:600]) + notice
    assert send("pi", "after", tool="read", input={"path": "a.py"}, text=text)["result"].endswith(notice)
    assert send("omp", "after", tool="read", input={"path": "b.py"}, text=text) == {}


# Each loads a shim, calls its handlers for a prompt and around a tool, and then calls them with nonsense.
_LOADERS = {
    "opencode": """
        const client = { session: { get: async () => ({ data: {} }) } };
        const on = await shim.server({ directory: ".", client });
        const call = { sessionID: "s", tool: "bash", args: {} };
        const calls = { "tool.execute.before": [call, { args: {} }], "tool.execute.after": [call, { output: "x" }] };""",
    "pi": """
        const on = {};
        shim({ on: (name, handler) => (on[name] = handler), getActiveTools: () => [] });
        const sessionManager = { getSessionId: () => "s", getSessionFile: () => undefined };
        const args = [{ toolName: "bash", content: [] }, { sessionManager }];
        const calls = { tool_call: args, tool_result: args };""",
    "openclaw": """
        const on = {};
        shim.register({ on: (name, handler) => (on[name] = handler), registerAgentToolResultMiddleware: (h) => (on.after = h) });
        const args = [{ toolName: "exec", result: { content: [] } }, { sessionId: "s" }];
        await on.before_prompt_build(...args);
        const calls = { before_tool_call: args, after: args };""",
}
_CALLING = """
    const before = JSON.stringify(calls), replies = [];
    for (const [name, args] of Object.entries(calls)) replies.push(await on[name](...args));
    for (const handler of Object.values(on)) replies.push(await handler(null, null));
    console.log(replies.every((reply) => reply === undefined) && JSON.stringify(calls) === before);"""


@pytest.mark.parametrize("host", _LOADERS)
def test_a_shim_is_harmless_when_ctx_is_deleted_broken_or_stuck(host, home, ctx):
    ctx("install", host)
    (installed,) = home.rglob("*.js")
    text = installed.read_text(encoding="utf-8")
    line = re.search(r"(?m)^const CTX = (.*);$", text)
    assert json.loads(line[1]) == launcher.argv("hook", host)
    for command in (
        [str(home / "gone")],
        *([sys.executable, "-c", c] for c in ("print('{')", "import time; time.sleep(999)")),
    ):
        broken = text.replace(line[1], json.dumps(command)).replace("TIMEOUT_MS = 12000", "TIMEOUT_MS = 200")
        (home / "shim.mjs").write_text(broken, encoding="utf-8")
        (home / "host.mjs").write_text(f'import shim from "./shim.mjs";{_LOADERS[host]}{_CALLING}', encoding="utf-8")
        done = subprocess.run([recent_node(), home / "host.mjs"], capture_output=True, timeout=120, check=False)
        assert (done.returncode, done.stdout.strip()) == (0, b"true"), done.stderr


def test_openclaw_keeps_the_users_choices(home, ctx):
    settings = home / ".openclaw/openclaw.json"
    settings.parent.mkdir()
    settings.write_text('{"tools": {"toolSearch": true}}', encoding="utf-8")
    ctx("install", "openclaw")
    document = json.loads(settings.read_text(encoding="utf-8"))
    assert document["tools"] == {"toolSearch": True}
    assert "allow" not in document["plugins"]


def test_a_saved_output_that_lacks_its_end_is_not_digested(send, project):
    lines = [f"step {n} went well\n" for n in range(4000)]
    call = {"tool": "bash", "input": {"command": "make"}, "exit": 0, "cut": True, "text": "".join(lines[2000:])}
    for count, is_digested in ((3900, False), (4000, True)):
        (saved := project / "saved").write_text("".join(lines[:count]), encoding="utf-8")
        assert ("result" in send("opencode", "after", spill=str(saved), **call)) is is_digested


# Plays the messages on stdin to Pi's shim as its requests. It prints what each would send, and what the user is told.
_PI_REQUESTS = """
    import { readFileSync } from "node:fs";
    import shim from "./shim.mjs";
    const on = {}, entries = [], notices = [], sent = [], all = () => entries;
    shim({
      on: (name, handler) => (on[name] = handler),
      getActiveTools: () => ["bash"],
      appendEntry: (customType, data) => entries.push({ type: "custom", customType, data }),
    });
    const host = {
      cwd: process.cwd(),
      hasUI: true,
      ui: { notify: (text, level) => notices.push(level) },
      getContextUsage: () => ({ tokens: 1000, contextWindow: 200000 }),
      sessionManager: { getSessionId: () => "s", getSessionFile() {}, getBranch: all, getEntries: all },
    };
    for (const added of JSON.parse(readFileSync(0, "utf8"))) {
      entries.push(...added.map((message) => (message.role ? { message } : message)));
      const messages = structuredClone(entries.flatMap((entry) => entry.message ?? []));
      sent.push((await on.context_with_system({ messages }, host)).messages);
    }
    console.log(JSON.stringify({ sent, notices }));"""
_PROMPT = {"role": "user", "content": "Go on."}


class _PiConversation:
    """Its replies are from long ago, so the cache is cold at each prompt."""

    def __init__(self, home):
        self._home = home
        self._times = itertools.count(1)

    def turn(self, *blocks, api="anthropic-messages", result=None):
        content = [result or {"type": "text", "text": "fine"}]
        ids = [block["id"] for block in blocks if block["type"] == "toolCall"]
        reply = {"role": "assistant", "api": api, "content": blocks, "timestamp": next(self._times)}
        return [reply, *({"role": "toolResult", "toolCallId": call_id, "content": content} for call_id in ids)]

    def small_turns(self, count):
        return [message for _ in range(count) for message in self.turn(_pi_call(f"small{next(self._times)}"))]

    def large_write(self, call_id):
        return self.turn(_pi_call(call_id, "write", path="a.py", content=source()))

    def play(self, *requests):
        """Each request is given as what it adds to the conversation."""
        (self._home / "host.mjs").write_text(_PI_REQUESTS, encoding="utf-8")
        command = [recent_node(), self._home / "host.mjs"]
        done = subprocess.run(command, input=json.dumps(requests).encode(), capture_output=True, check=False)
        assert done.returncode == 0, done.stderr
        return json.loads(done.stdout)


def _pi_call(call_id, name="bash", **arguments):
    return {"type": "toolCall", "id": call_id, "name": name, "arguments": arguments}


@pytest.fixture
def pi(home, project, ctx):
    ctx("install", "pi")
    shutil.copy(home / ".pi/agent/extensions/ctxsieve-pi.js", home / "shim.mjs")
    return _PiConversation(home)


def test_a_sweep_in_pi_keeps_images_and_what_each_api_asks_of_a_reply(pi):
    gemini = pi.turn(_pi_call("first") | {"thoughtSignature": "c2ln"}, _pi_call("second"), api="google-generative-ai")
    image = pi.turn(_pi_call("image", "read"), result={"type": "image", "data": "AAAA" * 999})
    reasoning = {"type": "thinking", "thinking": "", "thinkingSignature": '{"id": "rs_1"}'}
    prose = {"type": "text", "text": "Next.", "textSignature": '{"v": 1, "id": "msg_1", "phase": "commentary"}'}
    openai = pi.turn(reasoning, prose, _pi_call("call_1|fc_1"), api="openai-responses")
    played = pi.play([_PROMPT, *gemini, *image, *pi.large_write("w"), *pi.small_turns(12), *openai, _PROMPT])
    (sent,) = played["sent"]
    assert sent[1]["content"] == [_pi_call("second") | {"thoughtSignature": "c2ln"}]
    assert sent[4] == image[1]
    text, call = sent[-3]["content"]
    assert json.loads(text["textSignature"]) == {"v": 1, "id": "", "phase": "commentary"}
    assert call["id"] == sent[-2]["toolCallId"] == "call_1"
    assert played["notices"] == ["info"]


def test_a_retired_body_stays_retired_when_its_call_comes_to_hold_a_list(pi):
    first = [_PROMPT, *pi.small_turns(1), *pi.large_write("old"), _PROMPT, *pi.small_turns(5), _PROMPT]
    played = pi.play(first, [*pi.large_write("new"), *pi.small_turns(25), _PROMPT])
    _, call, result, *_ = played["sent"][1]
    assert result["content"][0]["text"].startswith("[ctx] Retired calls")
    assert call["content"][0]["arguments"]["content"].startswith("[ctx] Retired:")


def test_no_sweep_is_free_while_pi_keeps_the_cache_warm(pi):
    warming = {"type": "usage", "kind": "cache_warm", "timestamp": datetime.now(UTC).isoformat()}
    assert not pi.play([_PROMPT, *pi.large_write("w"), *pi.small_turns(5), warming, _PROMPT])["notices"]
