"""Sweeps in the real OpenCode, in both its lines, and Kilo, judged by what the model is sent."""

import json
import subprocess

import pytest
from rig import apis, long_work
from rig.host import call, recent_node
from rig.long_work import PROMPT, STUB, assert_swept, assert_untouched, part, results
from rig.opencode import LINES, OpenCode
from support import open_store

SHOW = "ctx_ctx_show"
NEARLY_FULL = 150_000  # of 200,000; the host would not summarise yet
# The plugin does not hear of `session delete` on the command line, so this deletes a session inside a running host.
DELETING_PLUGIN = """export default {
  id: "deleting",
  server: async ({ client }) => ({ "chat.message": () => client.session.delete({ path: { id: SESSION } }) }),
  setup: async (host) => void (await host.session?.hook?.("prompt", () => host.session.remove({ sessionID: SESSION }))),
};"""


@pytest.fixture(params=LINES)
def host(request, home):
    return OpenCode(home, request.param)


@pytest.fixture
def work(host, project):
    return long_work.work(project, "read", "write", host.shell, host.path_key, full=NEARLY_FULL)


def after(host, call_id):
    """The requests whose last result is that of this call."""
    return [request for request in host.main_requests() if [*results(request)][-1:] == [call_id]]


def assert_append_only(earlier, later):
    """These hosts put a cache mark on the last call too."""
    for message in earlier["messages"]:
        for block in message["content"]:
            block.pop("cache_control", None)
    long_work.assert_append_only(earlier, later)


def pinning_sessions():
    with open_store() as store:
        return [session for (session,) in store.rows("SELECT DISTINCT session FROM pins")]


def early_turns(host):
    """Enough of them that the first few are old enough to be listed at the sweep."""
    turns = [call(f"early{n}", host.shell, command=f"echo early {n}") | {"thinking": "Hmm."} for n in range(7)]
    turns[1] |= {"text": "I will use tabs.", "also": [call("beside", host.shell, command="echo beside; exit 3")]}
    turns[2] = call("missing", "read", **{host.path_key: "missing.py"})
    return turns


def assert_listed(request):
    (listing,) = [text for text in results(request).values() if text.startswith(f"{STUB} calls")]
    assert "echo early 0 ctx:" in listing and "echo beside; exit 3 (exit 3 (failed)) ctx:" in listing
    assert "read missing.py (failed) ctx:" in listing
    assert "early0" not in results(request) and "early6" in results(request)
    replies = [message["content"] for message in request["messages"] if message["role"] == "assistant"]
    assert [block["id"] for blocks in replies for block in blocks if block["type"] == "tool_use"] == [*results(request)]
    assert [block.get("text") or block["id"] for block in replies[0]] == [
        "I will use tabs.",
        next(iter(results(request))),
    ]


def test_a_sweep_loses_nothing_and_holds_until_the_session_is_deleted(host, work, project, data, ctx):
    host.install(ctx, api="anthropic")
    work[-2]["thinking"] = "A late thought."
    stub = f"{STUB}: the 420 lines that you really sent here. To see it: ctx_show ctx:u000000"
    turns = [
        *early_turns(host),
        *work,
        call("back", SHOW, handle="@HANDLE:read1@", lines="1-4") | {"thinking": "A new thought."},
        call("copy", "write", **{host.path_key: str(project / "made.py")}, content=stub),
    ]
    seen = host.play(turns, PROMPT, awaited_tools=[SHOW])
    (before,), (swept,), (last,) = (after(host, name) for name in ("small2", "small3", "copy"))
    assert_untouched(before)
    assert_swept(swept)
    assert_listed(swept)
    assert "A late thought." in json.dumps(before) and '"thinking"' not in json.dumps(swept["messages"])
    assert "To see it: ctx_show ctx:" in results(swept)["read2"]
    assert "part_1_step_0" in seen["back"]
    assert "[ctx] Not written" in seen["copy"] and (project / "made.py").read_text(encoding="utf-8") == part(99)
    assert_append_only(swept, last)
    assert "A new thought." in json.dumps(last)

    count = len(host.requests())
    overflow = call("overflow", host.shell, command="echo full") | {"tokens": 199_000}
    host.play([overflow, {"text": "## Objective\nA summary."}], "--continue", "Go on.")
    resumed, for_summary = host.requests()[count : count + 2]
    assert_append_only(last, resumed)
    summarised = json.dumps(apis.history(for_summary))
    assert "## Objective" in summarised and STUB in summarised and "part_2_step" not in summarised
    assert ctx("show", results(resumed)["read4"].split()[-1], "--raw").text == seen["read4"]

    (session,) = pinning_sessions()
    plugin = host.home / ".config" / host.name / "plugins/deleting.js"
    plugin.write_text(DELETING_PLUGIN.replace("SESSION", json.dumps(session)), encoding="utf-8")
    host.play([call("wait", host.shell, command="echo waiting")], "Something else.")
    assert not pinning_sessions()
    assert not (data / "faults.log").exists()


def test_a_subagent_is_swept_and_nobody_is_once_the_store_cannot_be_written(host, work, data, ctx):
    host.install(ctx, agent={"general": {"permission": {"ctx_*": "deny"}}})
    spoil = f'for store in {data}/projects/*; do rm -r "$store/outputs"; : >"$store/outputs"; done'
    turns = [
        host.delegation("agent", PROMPT),
        *work,
        {"text": "All tidy."},
        call("spoil", host.shell, command=spoil),
        *work,
    ]
    host.play(turns, "Delegate.")
    of_subagent, of_parent = after(host, "small3")
    assert_swept(of_subagent)
    assert SHOW not in apis.tools(of_subagent) and "ctx_show" not in results(of_subagent)["read2"]
    assert_untouched(of_parent)
    assert "All tidy." in json.dumps(of_parent)


# Plays OpenCode 1 for the shapes that the scripted model cannot bring about. The host prunes after the first request.
STAND_IN = """
import shim from "./shim.mjs";
const toasts = [], answer = (data) => async () => ({ data });
const client = {
  session: { get: answer({}) }, app: { agents: answer([{ name: "build", permission: [] }]) }, mcp: { status: answer({}) },
  tui: { showToast: async ({ body }) => toasts.push(body.message) },
};
const reply = (id, modelID, state) => ({
  info: { id, modelID, role: "assistant", finish: "tool-calls", time: { created: Date.now() },
          tokens: { input: 170000, output: 0, cache: { read: 0, write: 0 } } },
  parts: [
    { type: "reasoning", text: "Hmm." },
    { type: "tool", tool: "bash", callID: "call_0", metadata: { provider: { itemId: id, thoughtSignature: id } },
      state: { status: "completed", input: { command: id }, output: id, time: {}, ...state } },
  ],
});
const long = { output: "A line of output.\\n".repeat(3000) };
const conversation = (compacted) => [
  { info: { id: "prompt", role: "user", sessionID: "s", agent: "build", model: {} }, parts: [] },
  reply("plain", "gpt", { ...long, time: { compacted } }),
  reply("gemini", "gemini-3", long),
  reply("image", "gpt", { ...long, attachments: [{}] }),
  reply("pruned", "gpt", { ...long, time: { compacted: 1 } }),
  ...["a", "b", "c", "d", "e"].map((id) => reply(id, "gpt")),
];
const on = await shim.server({ directory: process.cwd(), client });
const requests = [conversation(), [...conversation(1), reply("new", "gpt")]];
for (const messages of requests) await on["experimental.chat.messages.transform"]({}, { messages });
const [first, second] = requests.map((messages) => Object.fromEntries(messages.map(({ info, parts }) => [info.id, parts])));
console.log(JSON.stringify({ first, second, toasts }));
"""


def test_attachments_pruning_and_what_providers_tie_to_reasoning(home, project, ctx):
    ctx("install", "opencode")
    (home / ".config/opencode/plugins/ctxsieve.js").rename(home / "shim.mjs")
    (home / "host.mjs").write_text(STAND_IN, encoding="utf-8")
    printed = subprocess.run([recent_node(), home / "host.mjs"], capture_output=True, check=True).stdout
    first, second, (toast,) = json.loads(printed).values()
    stubbed = [name for name, parts in first.items() if STUB in json.dumps(parts)]
    assert stubbed == ["plain", "gemini"] and toast.startswith("ctx retired 2 old tool calls")
    assert [block["metadata"] for block in first["plain"]] == [{"provider": {"thoughtSignature": "plain"}}]
    assert first["gemini"][0]["type"] == "reasoning"
    reasoning, newest = second.pop("new")
    assert reasoning["text"] == "Hmm." and newest["state"]["output"] == "new"  # though its call's id has come before
    assert second == first
