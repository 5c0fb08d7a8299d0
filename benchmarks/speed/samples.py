"""Seeded outputs of any size, and Claude Code's payloads for them."""

import json
import random

WORDS = "order cart user cache queue ledger parcel refund coupon invoice stock depot route token batch index".split()
FUNCTION = "def step_{0}(order):\n" + "    order.total = adjust(order.total, weight={0})\n" * 12 + "    return order\n"


def _text(line, size, ending=""):
    chance, lines, used = random.Random(1), [], 0
    while used < size:
        lines.append(line(chance, len(lines)))
        used += len(lines[-1]) + 1
    return "\n".join([*lines, ending])


def _log_line(chance, n):
    level = chance.choices(["INFO", "DEBUG", "WARNING", "ERROR"], [80, 17, 2.5, 0.5])[0]
    what = f"{chance.choice(WORDS)} {chance.choice(['loaded', 'saved', 'checked'])} in {chance.randrange(900)}ms"
    return f"2026-03-01 10:{n // 60 % 60:02}:{n % 60:02} {level} req={chance.getrandbits(32):08x} {what}"


def _test_line(chance, n):
    return f"tests/test_{chance.choice(WORDS)}.py::test_{'_'.join(chance.sample(WORDS, 3))} PASSED [{n % 100:3}%]"


def _lint_line(chance, _):
    place = f"src/{chance.choice(WORDS)}.c:{chance.randrange(900)}:{chance.randrange(80)}"
    return f"{place}: warning: unused variable '{chance.choice(WORDS)}' [-Wunused-{chance.choice(WORDS)}]"


def _json_line(chance, n):
    return json.dumps({"id": n, "name": " ".join(chance.sample(WORDS, 3)), "state": chance.choice(WORDS[:3])}) + ","


def _unlike_line(chance, _):
    return " ".join("".join(chance.choices("ghijklmnopqrstu", k=chance.randrange(3, 9))) for _ in range(9))


def source(size):
    return _text(lambda _, n: FUNCTION.format(n), size)


def outputs(size):
    return {
        "log": _text(_log_line, size),
        "test run": _text(_test_line, size, "==== 1500 passed in 9.1s ===="),
        "diagnostics": _text(_lint_line, size),
        "JSON": "[\n" + _text(_json_line, size, '{"id": 0}]'),
        "lines all unlike": _text(_unlike_line, size),
    }


def call(event, tool, given, **more):
    return {"hook_event_name": event, "tool_name": tool, "tool_input": given, **more}


def shell(output, command="make check"):
    response = {"stdout": output, "stderr": "", "interrupted": False}
    return call("PostToolUse", "Bash", {"command": command}, tool_response=response)


def read(name, content):
    response = {"type": "text", "file": {"filePath": name, "content": content, "startLine": 1}}
    return call("PostToolUse", "Read", {"file_path": name}, tool_response=response)
