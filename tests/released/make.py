"""Save what this release installs, for every later release to run: make.py VERSION.

Run it on Linux, with the Python that the release is installed in. It works in a scratch home, and writes
VERSION/installed.json, in which placeholders stand for the Python, the home, the project and each file's hash.
"""

import hashlib
import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path

# Taking ctx's hooks out of this would take the empty object too, so only a working receipt brings it back.
USERS_SETTINGS = '{"hooks": {}}\n'


def ctx(*arguments, stdin="", check=True):
    command = [sys.executable, "-m", "ctxsieve", *arguments]
    return subprocess.run(command, input=stdin, capture_output=True, encoding="utf-8", check=check)


def sha256(data):
    return hashlib.sha256(data).hexdigest()


def install_everywhere():
    """Return the names of the hosts that have each scope."""
    listed = ctx("install", "--help").stdout.partition("Hosts:")[2]
    names = "".join(listed.split()).removesuffix(".").split(",")
    hosts = {"user": [], "project": []}
    for scope, installed in hosts.items():
        for name in names:
            done = ctx("install", name, "--scope", scope, "--statusline", check=False)
            if f"has no {scope} scope" not in done.stderr:
                done.check_returncode()
                installed.append(name)
    return hosts


def receipts_of(paths, folder):
    """Each receipt's text, by the path that it is for. A receipt is named by a hash of that path."""
    by_name = {f"{sha256(bytes(path))[:16]}.json": path for path in paths}
    receipts = {}
    for receipt in folder.iterdir():
        path = by_name[receipt.name]
        text = receipt.read_text("utf-8")
        receipts[str(path)] = text.replace(sha256(path.read_bytes()), "<SHA256>") if path.is_file() else text
    return receipts


def exit_trap(project, env_file):
    """The script that a running Claude Code keeps from the start of its conversation."""
    os.environ["CLAUDE_ENV_FILE"] = str(env_file)
    start = {"hook_event_name": "SessionStart", "source": "startup", "session_id": "s1", "cwd": str(project)}
    ctx("hook", "claude-code", stdin=json.dumps(start))
    return env_file.read_text("utf-8")


def record(home):
    project = home / "project"
    data = home / "ctx-data"
    (project / ".git").mkdir(parents=True)
    (home / ".claude").mkdir()
    (home / ".claude/settings.json").write_text(USERS_SETTINGS, encoding="utf-8")
    os.chdir(project)
    os.environ.clear()
    os.environ.update(HOME=str(home), CTX_HOME=str(data), LANG="C.UTF-8", PATH=os.defpath)

    hosts = install_everywhere()
    paths = [path for path in home.rglob("*") if not path.is_relative_to(data)]
    saved = {
        "hosts": hosts,
        "files": {str(path): path.read_text("utf-8") for path in paths if path.is_file()},
        "receipts": receipts_of(paths, data / "installs"),
        "exit_trap": exit_trap(project, home / "env"),
    }
    text = json.dumps(saved, indent=1, sort_keys=True)
    return text.replace(sys.executable, "<PYTHON>").replace(str(project), "<PROJECT>").replace(str(home), "<HOME>")


if __name__ == "__main__":
    target = Path(__file__).resolve().parent / sys.argv[1]
    target.mkdir()
    with tempfile.TemporaryDirectory() as scratch:
        (target / "installed.json").write_text(record(Path(scratch).resolve()) + "\n", encoding="utf-8")
