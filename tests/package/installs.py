"""The built package, as its users get it. `scripts/dev.py package` prepares the folder and runs these."""

import json
import os
import re
import shutil
import subprocess
import sys
import tarfile
import zipfile
from pathlib import Path

import pytest
from rig.client import serve
from rig.host import _offline
from support import ROOT, bash, files_under, handle_in, log, need

FOLDER = Path(os.environ["CTX_PACKAGE_FOLDER"])
(WHEEL,), (SDIST,) = (FOLDER.glob(f"dist/*.{ending}") for ending in ("whl", "tar.gz"))
INSTALLERS = {
    "pip": (["venv/bin/pip", "install"], "venv/bin/ctx"),
    "pipx": (["pipx", "install", "--backend", "pip"], ".local/bin/ctx"),
    "pipx over uv": (["pipx", "install", "--backend", "uv"], ".local/bin/ctx"),
    "uv": (["uv", "tool", "install"], ".local/bin/ctx"),
}
PI = """
    import shim from "./shim.mjs";
    const on = {};
    shim({ on: (name, handler) => (on[name] = handler), getActiveTools: () => ["bash", "ctx_show"] });
    const result = { toolName: "bash", input: { command: "make" }, content: [{ type: "text", text: process.argv[2] }] };
    const context = { cwd: process.cwd(), sessionManager: { getSessionId: () => "s", getSessionFile: () => undefined } };
    console.log(JSON.stringify(await on.tool_result({ ...result, structuredContent: { exit_code: 0 } }, context)));"""


def run(*command, status=0, **options):
    done = subprocess.run(
        [*_offline(), *map(str, command)], capture_output=True, encoding="utf-8", timeout=600, check=False, **options
    )
    assert done.returncode == status, done.stdout + done.stderr
    return done.stderr if status else done.stdout


def tracked(*folders):
    names = run("git", "ls-files", "-z", "--cached", "--others", "--exclude-standard", *folders, cwd=ROOT).split("\0")
    return {name for name in names if (ROOT / name).is_file()}


def commit(repository):
    run("git", "add", ".", cwd=repository)
    run("git", "-c", "user.name=a", "-c", "user.email=a@example.com", "commit", "-m", "a", cwd=repository)


@pytest.fixture(autouse=True)
def no_registry(home, monkeypatch):
    (home / "uv.toml").write_text(f"no-index = true\nfind-links = ['{FOLDER}/wheels']\n", encoding="utf-8")
    for name, value in {
        "PATH": f"{FOLDER}/tools/bin:{os.environ['PATH']}",
        "PIP_CONFIG_FILE": os.devnull,
        "PIP_NO_INDEX": "1",
        "PIP_FIND_LINKS": f"{FOLDER}/wheels",
        "PIP_COMPILE": "0",
        "UV_CONFIG_FILE": str(home / "uv.toml"),
        "UV_PYTHON": os.path.realpath(sys.executable),
    }.items():
        monkeypatch.setenv(name, value)


@pytest.fixture
def repository(home):
    for name in tracked():
        (copy := home / "repository" / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(ROOT / name, copy)
    run("git", "init", home / "repository")
    commit(home / "repository")
    return home / "repository"


def install(home, installer, source):
    command, program = INSTALLERS[installer]
    if installer == "pip":
        run(sys.executable, "-m", "venv", home / "venv")
    run(*command, source, cwd=home)
    return home / program


def check_the_hook(home, session):
    """Returns the handle of the digest that the installed hook gave."""
    (group,) = json.loads((home / ".claude/settings.json").read_bytes())["hooks"]["PostToolUse"]
    line = group["hooks"][0]["command"]
    assert str(home) in line
    reply = json.loads(run("sh", "-c", line, input=json.dumps(bash("make", log(), session_id=session))))
    return handle_in(reply["hookSpecificOutput"]["updatedToolOutput"]["stdout"])


def check_the_jobs(ctx, home, project, data):
    run(ctx, "install", "claude-code", "pi")
    handle = check_the_hook(home, "first")
    assert "request 199 served" in run(ctx, "show", handle, "--lines", "200")

    (project / "a.py").write_text("def refund_payment():\n    return 1\n", encoding="utf-8")
    (project / "b.ts").write_text("export function parseDate() {}\n", encoding="utf-8")
    assert "b.ts:1" in run(ctx, "find", "parseDate")
    assert "a.py:1" in run(ctx, "find", "--always", "환불 결제")

    shutil.copy(next(home.glob(".pi/**/*.js")), home / "shim.mjs")
    (home / "pi.mjs").write_text(PI, encoding="utf-8")
    assert "Digest of 400 lines" in run(need("node"), home / "pi.mjs", log(word="order"))

    entry = json.loads((home / ".claude.json").read_bytes())["mcpServers"]["ctx"]
    with serve([*_offline(), entry["command"], *entry["args"]]) as server:
        assert "request 199 served" in server.call("ctx_show", handle=handle, lines="200")
        assert server.shell("echo hi") == "[ctx] exit 0.\nhi"

    market = Path(run(ctx, "plugin").strip())
    assert {str(path.relative_to(market)) for path in files_under(market)} == tracked("plugin", ".claude-plugin")
    (group,) = json.loads((market / "plugin/hooks/hooks.json").read_bytes())["hooks"]["PostToolUse"]
    run(ctx, "uninstall", "claude-code")
    path = {"PATH": f"{ctx.parent}:{os.environ['PATH']}"}
    payload = json.dumps(bash("make all", log(word="job")))
    assert "Digest of 400" in run("sh", "-c", group["hooks"][0]["command"], input=payload, env=os.environ | path)
    assert not (data / "faults.log").exists()


def test_the_archives_hold_what_they_should():
    with tarfile.open(SDIST) as sdist, zipfile.ZipFile(WHEEL) as wheel:
        sources = {name.partition("/")[2] for name in sdist.getnames()}
        built = wheel.namelist()
    left_out = tracked("benchmarks", ".ci", ".github")
    assert sources == tracked() - left_out | {"PKG-INFO"}
    assert {f"src/{name}" for name in built if not re.match(r"ctxsieve-", name)} == tracked("src")


@pytest.mark.parametrize("installer", ["pip", "pipx over uv", "uv"])
def test_the_wheel(home, project, data, installer):
    ctx = install(home, installer, WHEEL)
    check_the_jobs(ctx, home, project, data)
    assert "install a newer file" in run(ctx, "upgrade")


@pytest.mark.parametrize("installer", INSTALLERS)
def test_a_git_url_and_an_upgrade_from_it(home, project, data, repository, installer):
    ctx = install(home, installer, f"git+{repository.as_uri()}")
    check_the_jobs(ctx, home, project, data)
    run(ctx, "install", "claude-code")
    (repository / "plugin/news").touch()  # with no new version number
    commit(repository)
    assert "install claude-code" in run(ctx, "upgrade")
    assert Path(run(ctx, "plugin").strip(), "plugin/news").exists()
    check_the_hook(home, "second")


@pytest.mark.parametrize(
    ("runner", "moved"),
    [
        ("uvx --from", "UV_CACHE_DIR"),
        ("uv run --with", "XDG_CACHE_HOME"),
        ("pipx run --backend pip --spec", "PIPX_HOME"),
        ("pipx run --backend uv --spec", "XDG_CACHE_HOME"),
    ],
)
def test_a_temporary_copy_runs_and_is_never_recorded(home, monkeypatch, runner, moved):
    monkeypatch.setenv(moved, str(home / "elsewhere"))
    ctx = [*runner.split(), WHEEL, "ctx"]
    assert "Digest of 400 lines" in run(*ctx, "digest", input=log())
    for command in ("install claude-code", "upgrade", "plugin"):
        assert "temporary" in run(*ctx, *command.split(), status=1)
    assert not list(home.glob(".claude*"))
