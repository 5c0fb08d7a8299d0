"""What each release installed must work with every later one. `make.py` saves a release's files; never edit them."""

import hashlib
import json
import re
import shlex
import shutil
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest
from rig.client import serve
from rig.host import recent_node
from support import ROOT, bash, event, files_under, log, need

from ctxsieve.core import paths

RELEASES = sorted(file.parent for file in Path(__file__).parent.glob("*/installed.json"))
PROBE = '{"ctx": "probe"}'
ANSWER = '{"ctx": "alive"}'
# Each loads a shim, hands it the result of a shell command, and prints what the model would get.
SHIM_HOSTS = {
    "opencode": """
        const on = await shim.server({ directory: process.cwd(), client: { session: { get: async () => ({ data: {} }) } } });
        const result = { output: text, metadata: { exit: 0 } };
        await on["tool.execute.after"]({ sessionID: session, callID: "c", tool: "bash", args: input }, result);
        console.log(result.output);""",
    "pi": """
        const on = {};
        shim({ on: (name, handler) => (on[name] = handler), getActiveTools: () => ["bash", "ctx_show"] });
        const host = { cwd: process.cwd(), sessionManager: { getSessionId: () => session, getSessionFile() {} } };
        const reply = await on.tool_result({ toolName: "bash", input, content, structuredContent: { exit_code: 0 } }, host);
        console.log(reply.content[0].text);""",
    "openclaw": """
        const on = {};
        shim.register({ on: (name, handler) => (on[name] = handler), registerAgentToolResultMiddleware: (handler) => (on.after = handler) });
        const run = { sessionId: session, workspaceDir: process.cwd() };
        await on.before_prompt_build({}, run);
        const reply = await on.after({ toolName: "exec", args: input, result: { content, details: { exitCode: 0 } } }, run);
        console.log(reply.result.content[0].text);""",
}
FORKS = {"kilo": "opencode", "omp": "pi"}
SHIM_START = """
    import shim from "./shim.mjs";
    const [session, text] = process.argv.slice(2);
    const input = { command: "make" };
    const content = [{ type: "text", text }];"""

pytestmark = [
    pytest.mark.skipif(sys.platform != "linux", reason="the files were saved on Linux"),
    pytest.mark.skipif(shlex.quote(sys.executable) != sys.executable, reason="the saved lines do not quote Python"),
]


@pytest.fixture(params=RELEASES, ids=lambda release: release.name)
def release(request):
    return request.param


@pytest.fixture(autouse=True)
def saved(release, home, project, data):
    """Put the release's files and receipts in the scratch home. After the test, ctx must have logged no error."""
    text = (release / "installed.json").read_text("utf-8")
    for placeholder, value in {"<PYTHON>": sys.executable, "<HOME>": home, "<PROJECT>": project}.items():
        text = text.replace(placeholder, str(value))
    saved = json.loads(text)
    for path, content in saved["files"].items():
        write(Path(path), content)
    for path, receipt in saved["receipts"].items():
        content_hash = sha256(saved["files"].get(path, ""))
        write(data / "installs" / f"{sha256(path)[:16]}.json", receipt.replace("<SHA256>", content_hash))
    yield saved
    assert not (data / "faults.log").exists(), (data / "faults.log").read_text("utf-8")


def sha256(text):
    return hashlib.sha256(text.encode()).hexdigest()


def write(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text, encoding="utf-8")


def run(*command, stdin=""):
    done = subprocess.run(command, input=stdin, capture_output=True, encoding="utf-8", timeout=120, check=False)
    assert (done.returncode, done.stderr) == (0, ""), command
    return done.stdout


def values_in(value):
    """The value, and all that it holds at any depth."""
    yield value
    if isinstance(value, dict | list):
        for inner in value.values() if isinstance(value, dict) else value:
            yield from values_in(inner)


def settings_values(saved):
    parsers = {".json": json.loads, ".toml": tomllib.loads}
    for path, text in saved["files"].items():
        if parse := parsers.get(Path(path).suffix):
            yield from values_in(parse(text))


def claude_settings(folder):
    return json.loads((folder / ".claude/settings.json").read_bytes())


def without_new_events(new, old):
    """The settings in `new`, less the hooks for events that `old` has none for, and Claude Code's newer tools."""
    settings = json.loads(new.replace(b"Bash|PowerShell|Monitor|", b"Bash|").replace(b"Bash|PowerShell|", b"Bash|"))
    if "hooks" in settings:
        settings["hooks"] = {name: settings["hooks"][name] for name in json.loads(old)["hooks"]}
    if "mcp__ctx__ctx_read" in (allowed := settings.get("permissions", {}).get("allow", [])):
        allowed.remove("mcp__ctx__ctx_read")
    return settings


def test_each_hook_line_answers_the_probe_and_names_a_known_host(saved):
    texts = {value for value in settings_values(saved) if isinstance(value, str)}
    lines = {text for text in texts if " hook " in text}  # PowerShell's lines have 'hook' in quotes
    assert {re.search(r" hook ([\w-]+)", line)[1] for line in lines} >= {
        *("antigravity-cli", "claude-code", "codex", "copilot-cli", "cursor", "gemini-cli"),
        *("kimi", "kiro", "qwen-code", "vscode-copilot", "windsurf"),
    }
    for line in lines:
        assert run("/bin/sh", "-c", line, stdin=PROBE) == ANSWER, line
        # The probe is answered for any name. With hooks off, other input logs an error only for an unknown one.
        assert run("env", "CTX_OFF=1", "/bin/sh", "-c", line, stdin="{}") == ""


def test_claude_codes_hook_digests_a_big_result_and_its_status_line_prints(home, project):
    for folder in (home, project):
        settings = claude_settings(folder)
        line = settings["hooks"]["PostToolUse"][0]["hooks"][0]["command"]
        payload = bash("make", log(), session_id=folder.name)
        reply = json.loads(run("/bin/sh", "-c", line, stdin=json.dumps(payload)))
        assert "Digest of 400 lines" in reply["hookSpecificOutput"]["updatedToolOutput"]["stdout"]
        status = run("/bin/sh", "-c", settings["statusLine"]["command"], stdin=json.dumps(payload))
        assert re.match(r"ctx.* \d", status), status


def test_the_server_starts_and_gives_back_what_the_release_stored(saved, release, project, data):
    commands = set()
    for entry in settings_values(saved):
        if isinstance(entry, dict) and "args" in entry:
            commands.add((entry["command"], *entry["args"]))
        elif isinstance(entry, dict) and isinstance(entry.get("command"), list):
            commands.add(tuple(entry["command"]))
    (command,) = commands  # all hosts start the same one

    (store,) = (ROOT / "tests/store/released" / release.name).glob("shop-*")
    shutil.copytree(store, paths.project_folder(str(project)))
    write(data / "config.toml", "[store]\nkeep_days = 36500\n")
    (output,) = (file for file in (store / "outputs").iterdir() if file.read_bytes() == log(120).encode())
    with serve(command) as server:
        assert "request 99 served" in server.call("ctx_show", handle=f"ctx:{output.name}", lines="100")
        assert "fortnight" in server.call("ctx_search", queries=["refunds"])


def test_each_shim_gets_a_digest(saved, home):
    hosts = set()
    shims = [text for path, text in saved["files"].items() if path.endswith(".js")]
    for number, shim in enumerate(shims):
        host = re.search(r'const COPY = "(\w+),', shim)[1]
        hosts.add(host)
        write(home / "shim.mjs", shim)
        write(home / "host.mjs", SHIM_START + SHIM_HOSTS[FORKS.get(host, host)])
        assert "Digest of 400 lines" in run(recent_node(), home / "host.mjs", f"session-{number}", log()), host
    assert hosts == {*SHIM_HOSTS, *FORKS}


def test_the_exit_trap_digests_a_failing_command(saved, ctx, home):
    write(home / "build.log", log(900))
    command = f"sh -c 'cat {home}/build.log; echo FAILED at last; exit 3'"
    ctx.hook(event("PreToolUse", tool_name="Bash", tool_input={"command": command}, tool_use_id="t1"))
    # Claude Code runs a command in this way, with its output in a file of this name.
    script = f"{saved['exit_trap']}: && eval {shlex.quote(command)} && pwd -P >| /dev/null"
    capture = home / "claude-0/project/s1/tasks/1.output"
    write(capture, "")
    with capture.open("ab") as output:
        assert subprocess.call([need("bash"), "-c", script], stdin=subprocess.DEVNULL, stdout=output) == 3
    shown = capture.read_text("utf-8")
    assert shown.startswith("[ctx] exit 3")
    assert "FAILED at last" in shown


def test_the_package_runs_as_a_module():
    assert run(sys.executable, "-m", "ctxsieve", "hook", "claude-code", stdin=PROBE) == ANSWER


def test_a_server_that_outlives_an_upgrade_can_start_the_indexer(project, data):
    write(project / "cart.py", "def refund_payment():\n    return 1\n")
    entry = "from ctxsieve.cli.indexing import main; main()"
    run(sys.executable, "-E", "-P", "-X", "utf8", "-c", entry, project)
    assert any(b"refund_payment" in file.read_bytes() for file in files_under(data))


def test_installing_again_keeps_every_hook_line_and_defers_the_tools(saved, ctx, home):
    def hook_files():
        return {file: file.read_bytes() for file in files_under(home) if file.name in ("settings.json", "hooks.json")}

    before = hook_files()
    for scope, names in saved["hosts"].items():
        ctx("install", *names, "--scope", scope, "--statusline")
        assert "unchanged" in ctx("install", *names, "--scope", scope, "--statusline").text
    after = hook_files()
    for file, old in before.items():
        assert without_new_events(after[file], old) == json.loads(old), file  # or some hosts would ask for trust again
    assert "alwaysLoad" not in (home / ".claude.json").read_text("utf-8")


def test_uninstall_removes_it_all(saved, ctx, home, project, data):
    for scope in saved["hosts"]:
        ctx("uninstall", "--scope", scope, "--yes")
    settings = home / ".claude/settings.json"
    (backup,) = settings.parent.glob("settings.json.ctx-backup-*")
    assert settings.read_bytes() == backup.read_bytes()
    users_own = {project, project / ".git", settings.parent, settings, backup}
    assert {*home.rglob("*")} == {*users_own, data, data / "installs"}
