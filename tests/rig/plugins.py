"""What the tests of the plugin hosts share: a project, calls to make in it, and what must come of them."""

import json
import re
import shutil
import subprocess
import sys

from rig import apis
from rig.host import KEY, RIG, call
from support import ROOT, configure, open_store, source

from ctxsieve.memory import log
from ctxsieve.memory.recall import _OPENING as OPENING

PROMPT = "Why is add_tax wrong? Never touch the vendor folder."
POINTER = "tax.py:1-2 add_tax (defined here)"
OTHER = [sys.executable, str(RIG / "other_server.py")]
LONG_GUIDE = "".join(f"line {n + 1}\n" if n % 100 else f"## Part {n // 100}\n" for n in range(3000))
PROVIDER = {
    "baseUrl": "@URL@/v1",
    "api": "openai-completions",
    "apiKey": KEY,
    "models": [{"id": "mock", "name": "mock", "contextWindow": 200_000, "maxTokens": 8000}],
}


def prepare(project, ctx):
    shutil.copytree(ROOT / "examples/shop", project, dirs_exist_ok=True)
    (project / "tax.py").write_text("def add_tax(net):\n    return net * 1.0825\n", encoding="utf-8")
    (project / "steps.py").write_text(source(), encoding="utf-8")
    ctx("find", "anything")


def version_of(program):
    printed = subprocess.run([program, "--version"], capture_output=True, check=True).stdout
    return tuple(map(int, re.findall(rb"\d+", printed)[:3]))


def write_json(path, document):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(json.dumps(document), encoding="utf-8")


def sieving(shell, show, other):
    """The long command prints more than any of these hosts but OpenClaw shows a plugin. `other` asks for 1,500 rows."""
    return [
        call("small", shell, command="echo hello"),
        call("long", shell, command="seq -f 'step %g went well' 4000"),
        call("back", show, handle="@HANDLE@", grep="step (7|2000) "),
        call("failing", shell, command="seq -f 'check %g passed' 900; echo 'ERROR: disk is full'; (exit 3)"),
        other,
    ]


def assert_sieved(seen):
    assert seen["small"].startswith("hello")
    # Under load a host may itself lose the last lines of a quick command.
    assert seen["long"].startswith(("[ctx] exit 0. Digest of 4,000 lines", "[ctx] exit 0. Digest of 3,"))
    assert "7: step 7 went well" in seen["back"]
    assert "2000: step 2000 went well" in seen["back"]
    assert "[ctx] exit 3 (failed)." in seen["failing"][:60]
    assert "ERROR: disk is full" in seen["failing"]
    assert seen["other"].startswith("[ctx] Digest of 1,500 lines")
    assert "ERROR: the ledger is out of balance" in seen["other"]
    assert all(len(seen[name]) < 3000 for name in ("long", "failing", "other"))


def folding(project, key):
    configure(project, "[sieve]\nfold = true\n")
    path = {key: str(project / "steps.py")}
    return [call("read", "read", **path), call("write", "write", **path, content="import os\n")]


def assert_folded(seen, project):
    assert "[ctx] lines " in seen["read"]
    assert "part 3 of step 40" not in seen["read"]
    assert "[ctx] Not written" in seen["write"]
    assert (project / "steps.py").read_text(encoding="utf-8") == source()


def cut_read(project, tool, key):
    """A read of a file that is longer than any host delivers."""
    (project / "guide.md").write_text(LONG_GUIDE, encoding="utf-8")
    return call("cut", tool, **{key: str(project / "guide.md")})


def assert_outlined(seen):
    text, _, outline = seen["cut"].partition("[ctx] lines 2001-3000 left out by the read tool")
    assert "line 1999\n" in text
    assert "2901-3000 ## Part 29" in outline


def assert_pointed(host):
    assert host.sent(0).count(POINTER) == 1
    assert "1.0825" not in host.sent(0)


def states(request):
    """The messages of a request that hold the working state."""
    texts = [json.dumps(message, ensure_ascii=False) for message in apis.history(request)]
    return [text for text in texts if OPENING in text]


def assert_restored(request):
    (state,) = states(request)
    assert state.count(OPENING) == 1
    assert "Never touch the vendor folder" in state.partition(OPENING)[2]


def assert_recorded_once(data):
    with open_store() as store:
        query = "SELECT count(*) FROM events WHERE kind = ? AND text LIKE '%vendor folder%'"
        assert store.db.execute(query, (log.PROMPT,)).fetchone()[0] == 1
    assert not (data / "faults.log").exists()
