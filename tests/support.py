"""What the tests share: the real `ctx` command, Claude Code's payloads, and reading a digest."""

import json
import os
import re
import shutil
import subprocess
import time
from pathlib import Path

import pytest

from ctxsieve.core import launcher
from ctxsieve.core.settings import Settings
from ctxsieve.sieve.request import DigestRequest
from ctxsieve.sieve.stream import MAX_BYTES, digest_stream
from ctxsieve.store.project_store import Store

ROOT = Path(__file__).resolve().parent.parent
CTX = launcher.argv()
GAP = re.compile(r"\[…(\d+)(?:-(\d+))?\]")
posix_only = pytest.mark.skipif(os.name == "nt", reason="needs a POSIX system")
windows_only = pytest.mark.skipif(os.name != "nt", reason="needs Windows; .ci/windows runs it under Wine")


class Ctx:
    """Runs the command as a user or a host would."""

    prefix = ()
    command = CTX

    def __call__(self, *arguments, stdin=b"", status=0, env=None, cwd=None):
        done = subprocess.run(
            [*self.prefix, *self.command, *map(str, arguments)],
            input=stdin.encode() if isinstance(stdin, str) else stdin,
            capture_output=True,
            env={**os.environ, **(env or {})},
            cwd=cwd,
            timeout=120,
            check=False,
        )
        done.text = done.stdout.decode(errors="replace")
        done.errors = done.stderr.decode(errors="replace")
        assert done.returncode == status, done.errors
        return done

    def store(self, output, command="make"):
        return handle_in(self("digest", "--command", command, "--exit-code", "0", stdin=output).text)

    def hook(self, payload, **options):
        done = self("hook", "claude-code", stdin=json.dumps(payload), **options)
        assert done.stderr == b""
        return json.loads(done.stdout) if done.stdout else {}

    def replaced(self, payload, **options):
        """What the hook puts in place of the tool's result, or None."""
        return self.hook(payload, **options).get("hookSpecificOutput", {}).get("updatedToolOutput")


def clock_moved(seconds):
    """The command, on a clock that is this far ahead."""
    moved = Ctx()
    moved.command = [*CTX[:-1], f"import time; real = time.time; time.time = lambda: real() + {seconds}; {CTX[-1]}"]
    return moved


def started(*arguments):
    """The command as a live process, which takes Ctrl-C even if the tests run in the background."""
    entry = "import signal; signal.signal(signal.SIGINT, signal.default_int_handler); " + CTX[-1]
    pipes = dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.PIPE)
    return subprocess.Popen([*CTX[:-1], entry, *arguments], bufsize=0, **pipes)


def need(program):
    """Skip the test if `program` is missing; in CI, fail it."""
    if not (found := shutil.which(str(program))):
        (pytest.fail if os.environ.get("CTX_TEST_EVERYTHING") else pytest.skip)(f"{program} is not installed")
    return found


def running(pid):
    state = subprocess.run([need("ps"), "-o", "stat=", "-p", str(int(pid))], capture_output=True, check=False).stdout
    return bool(state.strip()) and b"Z" not in state


def eventually(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.05)


def event(name, **fields):
    return {"hook_event_name": name, "session_id": "s1", "cwd": os.getcwd(), **fields}


def after(tool, tool_input, response, **fields):
    return event(
        "PostToolUse", tool_name=tool, tool_input=tool_input, tool_response=response, tool_use_id="t1", **fields
    )


def bash(command, stdout, response=None, **fields):
    result = {"stdout": stdout, "stderr": "", "interrupted": False, "isImage": False, **(response or {})}
    return after("Bash", {"command": command}, result) | fields


def read(path, content, first=1, **tool_input):
    count = content.count("\n") + 1
    file = {"filePath": str(path), "content": content, "numLines": count, "startLine": first, "totalLines": count}
    return after("Read", {"file_path": str(path), **tool_input}, {"type": "text", "file": file})


def source(functions=60):
    """A Python file of 12 lines a function. `step_N` starts on line 12 N + 3."""
    body = "".join(f"    value = adjust(value, weight={n}, reason='part {n} of step {{0}}')\n" for n in range(7))
    function = f'def step_{{0}}(value):\n    """Do step {{0}}."""\n{body}    return value + {{0}}\n\n\n'
    return "import os\n\n" + "".join(function.format(n) for n in range(functions))


def log(lines=400, word="request"):
    return "".join(
        f"2026-03-01 10:{n // 60 % 60:02}:{n % 60:02} INFO {word} {n} served in {n % 90}ms\n" for n in range(lines)
    )


def open_store():
    return Store.of_project(os.getcwd(), Settings())


def digest(output, command="", exit_code=0):
    """What a model would see, computed in this process."""
    data = output.encode() if isinstance(output, str) else output
    request = DigestRequest.of_command(command, os.getcwd(), MAX_BYTES, exit_code)
    with open_store() as store:
        return b"".join(digest_stream(iter([data]), request, store, pytest.fail)).decode(errors="replace")


def shortened(output, command="", exit_code=0):
    """Like `digest`, but it fails if the output is left whole, since any line would be found in that."""
    shown = digest(output, command, exit_code)
    assert shown.startswith("[ctx]")
    return shown


def handle_in(text):
    return re.search(r"ctx:[0-9a-z]+", text)[0]


def assert_faithful(shown, original):
    """Each quoted line stands in the original at the number that the gaps give it, and none is unaccounted for."""
    lines = original.removesuffix("\n").split("\n")
    number = 1
    for row in shown.removesuffix("\n").split("\n")[1:]:
        if gap := GAP.fullmatch(row):
            assert int(gap[1]) == number
            number = int(gap[2] or gap[1]) + 1
        elif not row.startswith("» "):
            for part in re.sub(r" \[×[\d,]+(?: alike| similar| of this .*|, with .*)\]$", "", row).split(" […] "):
                assert part in lines[number - 1], (number, row)
            number += 1
    assert number == len(lines) + 1


def files_under(folder):
    return [path for path in Path(folder).rglob("*") if path.is_file()]


def configure(project, text):
    (project / ".context").mkdir(exist_ok=True)
    (project / ".context" / "config.toml").write_text(text, encoding="utf-8")
