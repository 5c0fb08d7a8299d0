"""policy.js, run by node over seeded random conversations and over chosen ones."""

import json
import random
import subprocess
from itertools import count

import pytest
from support import ROOT, need

from ctxsieve.history import request
from ctxsieve.history.stubs import MARK, Stubs

POLICY = (ROOT / "src/ctxsieve/history/policy.js").read_text(encoding="utf-8")
LARGE = "a line of some file\n" * 100
STUB = f"{MARK}: result of Read src/app.py, 100 lines, 2.0 KB. To see it: ctx_show ctx:u4f7k2q"
LIST = Stubs("/project", has_tool=True).of_list([])

# Plans a sweep, carries it out as ctx and an adapter would, and plans another.
SWEEP = """({ messages, keepTurns, stub, list }) => {
  const plan = planSweep(messages, keepTurns);
  const replacements = {};
  for (const { call, stubsResult, bodies, listedIn } of plan.steps) {
    const replacement = { bodies: Object.fromEntries(Object.keys(bodies).map((path) => [path, stub])) };
    if (stubsResult) replacement.result = stub;
    if (listedIn === call.id) replacement.result = list;
    else if (listedIn) replacement.isRemoved = true;
    replacements[call.id] = replacement;
  }
  const after = messages.map((message) => ({
    ...message,
    thinking: message.thinking.filter(({ id }) => !plan.thinking.includes(id)),
    calls: message.calls.flatMap((call) => replaced(call, replacements[call.id]) ?? []),
  }));
  const sent = after.filter(({ text, calls }) => text || calls.length > 0);
  return { before: messages, after, request: sweepRequest(plan, "cold", "tool"), next: planSweep(sent, keepTurns) };
}"""

IDS = count()


def run(function, cases, *options):
    """What a JavaScript function gives for each case."""
    cases_in_node = 'JSON.parse(require("node:fs").readFileSync(0, "utf8"))'
    script = f"{POLICY}\nconsole.log(JSON.stringify({cases_in_node}.map({function})));"
    command = [need("node"), *options, "-e", script]
    done = subprocess.run(command, input=json.dumps(cases).encode(), capture_output=True, timeout=120, check=False)
    assert done.returncode == 0, done.stderr.decode()[-2000:]
    return json.loads(done.stdout)


def sweep_each(conversations, keep_turns=(5,)):
    cases = [
        {"messages": messages, "keepTurns": keep, "stub": STUB, "list": LIST}
        for messages in conversations
        for keep in keep_turns
    ]
    return [found | {"keep": case["keepTurns"]} for case, found in zip(cases, run(SWEEP, cases), strict=True)]


def call(tool, given, result=LARGE, **fields):
    return {"id": f"call-{next(IDS)}", "tool": tool, "input": given, "result": result, **fields}


def prompt(text="Go on."):
    return {"role": "user", "text": text, "thinking": [], "calls": []}


def reply(*calls, text="", thinking=""):
    blocks = [{"id": f"thinking-{next(IDS)}", "text": thinking}] if thinking else []
    return {"role": "assistant", "text": text, "thinking": blocks, "calls": list(calls)}


def aged(turns, *calls):
    """A conversation in which so many replies have followed these calls."""
    return [prompt(), reply(*calls), *[reply(text="Still at it.")] * turns]


def calls_in(messages):
    return {each["id"]: each for message in messages for each in message["calls"]}


def ordinary_call(chance):
    result = chance.choice(["", "ok", "a short result\n" * 20, LARGE, "한국어 문장입니다.\n" * 40])
    body = chance.choice(["x = 1", LARGE])
    tool, given = chance.choice(
        [
            ("Read", {"file_path": "src/app.py"}),
            ("Bash", {"command": body}),
            ("Write", {"file_path": "src/app.py", "content": body}),
            ("MultiEdit", {"file_path": "src/app.py", "edits": [{"old_string": "x", "new_string": body}]}),
            ("TodoWrite", {"todos": [{"content": body}]}),
            ("mcp__tracker__list", {}),
        ]
    )
    return call(tool, given, result, isError=chance.random() < 0.1)


def protected_calls():
    tools = "Task Agent Skill AskUserQuestion ExitPlanMode ToolSearch task question plan_exit".split()
    files = ["CLAUDE.md", "sub/AGENTS.md", "/home/me/.claude/plans/big.md", "C:\\me\\.claude\\rules\\style.md"]
    running = call("Write", {"file_path": "src/app.py", "content": LARGE})
    del running["result"]
    return [
        *(call(tool, {"prompt": LARGE}) for tool in tools),
        *(call("Read", {key: file}) for key in ("file_path", "filePath", "path") for file in files),
        call("Write", {"file_path": "MEMORY.md", "content": LARGE}),
        call("Bash", {"command": "cat CLAUDE.md"}),
        call("Read", {"file_path": "src/app.py"}, f"{LARGE}<system-reminder>Use tabs.</system-reminder>"),
        call("Edit", {"file_path": "src/app.py", "new_string": LARGE}, f"The user said no, and then: {LARGE}"),
        call("Read", {"file_path": "src/app.py"}, f"{LIST}\n{LARGE}"),
        call("Read", {"file_path": "src/app.py"}, mustStay=True),
        running,
    ]


def random_conversation(seed):
    """The id of each protected call starts with "protected"."""
    chance = random.Random(seed)
    messages = [prompt(LARGE)]
    for _ in range(chance.randrange(70)):
        if chance.random() < 0.15:
            messages.append(prompt(chance.choice(["Yes.", LARGE])))
        calls = [ordinary_call(chance) for _ in range(chance.choice([0, 1, 1, 1, 3]))]
        if chance.random() < 0.25:
            protected = chance.choice(protected_calls()) | {"id": f"protected-{next(IDS)}"}
            calls.insert(chance.randint(0, len(calls)), protected)
        text = chance.choice(["", "Let me look."]) if calls else LARGE
        messages.append(reply(*calls, text=text, thinking=chance.choice(["", "Hmm. " * 50])))
    return messages


@pytest.fixture(scope="module")
def sweeps():
    found = sweep_each(map(random_conversation, range(40)), keep_turns=(1, 5, 20))
    steps = [step for sweep in found for step in sweep["request"]["steps"]]
    assert all(sum(bool(step.get(kind)) for step in steps) > 100 for kind in ("stubsResult", "bodies", "listedIn"))
    return found


def test_the_last_turns_stay_whole(sweeps):
    for sweep in sweeps:
        replies = [message for message in sweep["before"] if message["role"] == "assistant"]
        assert calls_in(replies[-sweep["keep"] :]).items() <= calls_in(sweep["after"]).items()


def test_five_turns_stay_by_default():
    conversations = [aged(turns, call("Read", {"file_path": "src/app.py"})) for turns in (4, 5)]
    assert run("(messages) => planSweep(messages).steps.length", conversations) == [0, 1]


def test_a_sweep_names_only_calls_and_all_thinking_so_words_and_prose_stay(sweeps):
    for sweep in sweeps:
        wanted = request.read(sweep["request"])
        ids = [step.id for step in wanted.steps]
        assert ids == [each for each in calls_in(sweep["before"]) if each in ids]
        assert wanted.thinking == [block["id"] for message in sweep["before"] for block in message["thinking"]]
        assert [message["text"] for message in sweep["after"]] == [message["text"] for message in sweep["before"]]


def test_protected_calls_and_the_latest_todo_list_stay_whole(sweeps):
    for sweep in sweeps:
        before, after = calls_in(sweep["before"]).values(), calls_in(sweep["after"])
        protected = [each for each in before if each["id"].startswith("protected")]
        todo_lists = [each for each in before if each["tool"] == "TodoWrite"]
        for each in protected + todo_lists[-1:]:
            assert after[each["id"]] == each


def test_every_listed_call_has_a_holder_that_stays_and_comes_last(sweeps):
    for sweep in sweeps:
        after, order = calls_in(sweep["after"]), list(calls_in(sweep["before"]))
        holders = {step["id"]: step["listedIn"] for step in sweep["request"]["steps"] if "listedIn" in step}
        assert set(order) - set(after) == set(holders) - set(holders.values())
        for listed, holder in holders.items():
            assert after[holder]["result"] == LIST
            assert order.index(listed) <= order.index(holder)


def test_no_call_is_listed_beyond_a_message_of_the_users(sweeps):
    for sweep in sweeps:
        prompts, prompts_before = 0, {}
        for message in sweep["before"]:
            prompts += message["role"] == "user"
            prompts_before |= dict.fromkeys(calls_in([message]), prompts)
        for step in sweep["request"]["steps"]:
            assert prompts_before[step["id"]] == prompts_before[step.get("listedIn", step["id"])]


def test_a_second_plan_frees_nothing(sweeps):
    for sweep in sweeps:
        assert (sweep["next"]["steps"], sweep["next"]["freed"], sweep["next"]["carried"]) == ([], 0, 0)
        assert sweep["request"]["tokensAfter"] <= sweep["request"]["tokensBefore"]


def test_when_a_sweep_is_due():
    # What is left and the host's opening messages make 65,000 tokens to write again, at 1.15 or 1.9 over a read.
    # Carrying costs 0.1, so that is repaid at 747,500 or 1,235,000.
    cases = [  # moment, hourly cache, freed, total, carried, due
        ("cold", False, 4_999, 6_000, 10**9, False),
        ("cold", False, 5_000, 900_000, 0, True),
        ("cold", True, 5_000, 900_000, 0, True),
        ("warm", False, 9_999, 10_000, 10**9, False),
        ("warm", False, 10_000, 60_000, 747_000, False),
        ("warm", False, 10_000, 60_000, 748_000, True),
        ("warm", True, 10_000, 60_000, 1_234_000, False),
        ("warm", True, 10_000, 60_000, 1_236_000, True),
        ("full", False, 9_999, 10_000, 10**9, False),
        ("full", False, 29_000, 100_000, 10**9, False),
        ("full", False, 31_000, 100_000, 0, True),
    ]
    is_due = "([moment, hourly, freed, total, carried]) => isSweepDue({ freed, total, carried }, moment, hourly)"
    assert run(is_due, cases) == [case[-1] for case in cases]


def test_the_cost_of_carrying_grows_with_each_turn():
    read = call("Read", {"file_path": "src/app.py"})
    plans = run("(messages) => planSweep(messages)", [aged(turns, read) for turns in (5, 6, 40)])
    assert [plan["carried"] / plan["freed"] for plan in plans] == pytest.approx([1, 2, 36])


def test_only_a_warm_sweep_counts_as_losing_the_cache():
    loses_cache = '(moment) => sweepRequest(planSweep([]), moment, "tool").losesCache'
    assert run(loses_cache, ["cold", "warm", "full"]) == [False, True, False]


def test_a_korean_syllable_counts_as_a_token():
    korean, english = sweep_each(aged(5, call("Bash", {}, letter * 300)) for letter in ("가", "a"))
    assert korean["request"]["tokensBefore"] - english["request"]["tokensBefore"] == 200
    assert (len(korean["request"]["steps"]), len(english["request"]["steps"])) == (1, 0)


def test_only_the_large_strings_of_an_odd_input_change():
    def inputs(text):
        return [
            {"a/b": text, "a": {"b": "small"}},
            {"a/b": "small", "a": {"b": text}},
            {"a/b": text, "a~1b": "small"},
            {"": {"a": text}, "a": "small"},
            {"content": text, "constructor": "small", "toString": "small", "__proto__": "small"},
            {"__proto__": text},
            {"path": {"toString": 1}, "content": text},
            {"edits": [None, [text, "small"], {}, [], 0, False], "content": None, "\ud800": text},
        ]

    found = sweep_each(aged(5, call("Write", given, "ok")) for given in inputs(LARGE))
    assert [sweep["after"][1]["calls"][0]["input"] for sweep in found] == inputs(STUB)


def test_a_call_that_ctx_could_not_take_stays_and_the_others_go():
    odd = [call("Write", given) for given in (None, [], [LARGE], LARGE, 7)]
    odd += [call("Read", {}, result=None), {"id": "no-input", "tool": "Read", "result": LARGE}]
    plain = call("Read", {"file_path": "src/app.py"})
    for sweep in sweep_each(aged(turns, *odd, plain) for turns in (5, 50)):
        assert [step.id for step in request.read(sweep["request"]).steps] == [plain["id"]]
        assert sweep["after"][1]["calls"][:-1] == odd


def test_planning_takes_time_in_proportion():
    """Each call has 300 tokens. Processor time, at its best of three, holds up on a busy machine."""
    microseconds = """(length) => {
      const messages = Array.from({ length }, (_, id) => [
        { role: "user", text: "Go on.", thinking: [], calls: [] },
        { role: "assistant", text: "", thinking: [], calls: [{ id, tool: "Read", input: {}, result: "1→a line\\n".repeat(82) }] },
      ].slice(id % 10 ? 1 : 0)).flat();
      const times = [1, 2, 3].map(() => {
        const start = process.cpuUsage();
        planSweep(messages);
        const { user, system } = process.cpuUsage(start);
        return user + system;
      });
      return Math.min(...times);
    }"""
    large, small = run(microseconds, [5_000, 500])
    assert large < 30 * max(small, 16_000)  # Windows counts in steps of 16 ms


def test_no_array_is_too_long():
    """An array that is spread into a call's arguments overflows the stack. A small stack shows that sooner."""
    steps = """(length) => {
      const many = (make) => Array.from({ length }, (_, id) => make(id));
      const write = { id: "write", tool: "Write", input: { lines: many(() => "x".repeat(700)) }, result: "" };
      const calls = [write, ...many((id) => ({ id: `call-${id}`, tool: "Read", input: {}, result: "" }))];
      const first = { role: "assistant", text: "", thinking: many((id) => ({ id, text: "" })), calls };
      const plan = planSweep([first, ...many(() => ({ role: "assistant", text: "ok", thinking: [], calls: [] }))]);
      replaced(write, { bodies: {} });
      return sweepRequest(plan, "cold", "tool").steps.length;
    }"""
    assert run(steps, [20_000], "--stack-size=100") == [20_001]
