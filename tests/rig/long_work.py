"""A conversation with enough old results for a sweep, and what the model must be sent after one."""

import json

from rig import apis
from rig.host import call

PROMPT = "Tidy the parts up. 절대 vendor 폴더는 건드리지 마."
PARTS = 6
STUB = "[ctx] Retired"


def part(number):
    """About 9 KB of source, which arrives whole."""
    return "".join(
        f"def part_{number}_step_{n}(value):\n    return value * {number} + {n}  # 단계\n\n" for n in range(140)
    )


def work(project, read, write, shell, key, full):
    """Reads and a write, then five small turns. The last reports `full` tokens, so the window is full after it."""
    for number in range(PARTS):
        (project / f"part{number}.py").write_text(part(number), encoding="utf-8")
    turns = [call(f"read{number}", read, **{key: str(project / f"part{number}.py")}) for number in range(PARTS)]
    turns.append(call("write", write, **{key: str(project / "made.py")}, content=part(99)))
    turns.append(call("change", shell, command="echo '# changed' >> part1.py"))
    turns.append(call("kept", shell, command="head -c 1500 part0.py | tr a-z A-Z"))
    turns += [call(f"small{number}", shell, command=f"echo small {number}") for number in range(4)]
    turns[-1]["tokens"] = full
    return turns


def results(request):
    return dict(apis.results(request))


def assert_swept(request):
    sent = json.dumps(apis.history(request), ensure_ascii=False)
    found = results(request)
    assert all(found[f"read{number}"].startswith(STUB) for number in range(1, PARTS))  # a host may add to the first
    assert ["changed since" in found[f"read{number}"] for number in (1, 2)] == [True, False]
    assert "part_99_step" not in sent and "part_2_step" not in sent
    assert "PART_0_STEP_5" in found["kept"] and "small 3" in found["small3"]
    assert PROMPT in sent and "A summary." not in sent


def assert_untouched(request):
    assert "part_2_step_139" in results(request)["read2"]
    assert STUB not in json.dumps([message for message in apis.history(request) if message.get("role") == "assistant"])


def assert_append_only(earlier, later):
    """Byte for byte, but for where a host puts its cache marks, and so whether a text is a block."""

    def plain(value):
        if isinstance(value, list):
            is_one_text = len(value) == 1 and isinstance(value[0], dict) and value[0].get("type") == "text"
            return value[0]["text"] if is_one_text else [*map(plain, value)]
        if isinstance(value, dict) and "input" not in value:
            return {key: plain(inner) for key, inner in value.items() if key != "cache_control"}
        return value

    before, after = ([plain(message) for message in apis.history(request)] for request in (earlier, later))
    assert after[: len(before)] == before
