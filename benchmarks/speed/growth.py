"""how time grows with ten times the input; 10 would be in step"""

import json

import samples
from timing import CTX, HOOK, Home, row

TURNS = 3


def conversation(home, events):
    """Records that many events through the hook's own code, in one process."""
    script = (
        "import sys\nfrom ctxsieve.hooks import runner\nfrom ctxsieve.store.project_store import Store\n"
        "Store.leave_open = Store.close\nfor line in sys.stdin.buffer:\n    runner.run('claude-code', '', line)"
    )
    kinds = (
        lambda n: {
            "hook_event_name": "UserPromptSubmit",
            "prompt": f"Never rename the module m{n}. Then fix step {n}.",
        },
        lambda n: samples.call(
            "PostToolUseFailure", "Bash", {"command": f"pytest t{n}.py"}, error="Exit code 1\nFAILED"
        ),
        *[lambda n: samples.call("PostToolUse", "Edit", {"file_path": f"src/m{n}.py"}, tool_response={})] * 6,
        *[lambda n: samples.shell("ok", f"make part{n}")] * 12,
    )
    lines = (json.dumps(kinds[n % len(kinds)](n) | {"session_id": "long"}) for n in range(events))
    home.run([CTX[0], "-c", script], "\n".join(lines).encode())


def jobs(home, scale):
    """Each job's name with its smaller size, its command and its input."""
    settings = "[finder]\nenabled = false\n[sieve]\nfold = true\n"
    (home.project / ".context").mkdir()
    (home.project / ".context/config.toml").write_text(settings, encoding="utf-8")
    for name, output in samples.outputs(1_000_000 * scale).items():
        yield f"digest, 1 MB {name}", [*CTX, "digest"], output.encode()
    handle = home.run([*CTX, "digest"], output.encode())[1].split(b" in ")[1][:11].decode()
    yield "show --grep, 1 MB", [*CTX, "show", handle, "--grep", r"absent|\d{3}"], b""
    code = samples.source(100_000 * scale)
    (home.project / "big.py").write_text(code, encoding="utf-8")
    yield "fold, 100 KB source file", HOOK, samples.read("big.py", code)
    rewrite = {"file_path": "big.py", "content": code.replace("weight=1", "weight=2")}
    yield "guard a rewrite of that file", HOOK, samples.call("PreToolUse", "Write", rewrite)
    yield "prompt, 100 KB", HOOK, {"hook_event_name": "UserPromptSubmit", "prompt": output[: 100_000 * scale]}
    conversation(home, 1000 * scale)
    compacted = {"hook_event_name": "SessionStart", "source": "compact", "session_id": "long"}
    yield "restore, 1,000 events", HOOK, json.dumps(compacted).encode()
    yield "search of those events", [*CTX, "recall", "rename", "module"], b""


def measure(options):
    times = {}
    for scale in (1, 10):
        with Home() as home:
            for name, command, given in jobs(home, scale):
                turns = (given | {"session_id": str(n)} if isinstance(given, dict) else given for n in range(TURNS))
                times.setdefault(name, []).append(min(home.run(command, each)[0] for each in turns))
            home.check_no_faults()
    for name, (small, big) in times.items():
        row(name, f"{small:.2f} s", f"{big:.2f} s", f"{big / small:.1f} x")
