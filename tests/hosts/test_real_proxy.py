"""The proxy in front of real servers from npm, and in the real Qwen Code and Kimi Code."""

import json
import sys
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import pytest
from rig import shop_story as story
from rig.host import KEY, RIG, RealHost, call, installed, recent_node
from rig.kimi import MODEL_CONFIG
from rig.proxied import peer, proxy
from support import assert_faithful, handle_in, log, need, source

QWEN = {
    "security": {"auth": {"selectedType": "openai"}},
    "general": {"enableAutoUpdate": False},
    "privacy": {"usageStatisticsEnabled": False},
    "memory": {"enableManagedAutoMemory": False},
}
OTHER = {"command": sys.executable, "args": [str(RIG / "other_server.py")], "alwaysLoadTools": True}


@pytest.fixture
def page(home):
    """A long page, served on loopback."""
    item = "<li><a href='/item/{0}'>Item {0}</a> <span>in stock: {0}</span> <button>Add item {0}</button></li>"
    items = "".join(map(item.format, range(318)))
    story.write(
        home / "site/index.html",
        f"<title>Shop</title><h1>Catalogue</h1><p role=alert>Payment failed</p><ul>{items}</ul>",
    )
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=home / "site")) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}/"
        server.shutdown()


def test_playwright(page, ctx, data):
    program = [recent_node(), installed("playwright-mcp", "@playwright/mcp/cli.js")]
    browser = ["--headless", "--isolated", "--no-sandbox", "--executable-path", need("chromium")]
    nowhere = ["--proxy-server", page, "--proxy-bypass", "127.0.0.1"]  # so that the browser calls nobody else
    with proxy(command=[*program, *browser, *nowhere]) as server:
        server.greet().call("browser_navigate", url=page)
        (snapshot,) = server.call("browser_snapshot")["content"]
        picture = server.call("browser_take_screenshot")["content"]
        failure = server.call("browser_click", element="nothing", target="e99999")
    original = ctx("show", handle_in(snapshot["text"]), "--raw").text
    print(f"{len(original.encode())} -> {len(snapshot['text'].encode())} bytes")
    assert len(original) > 50_000 > 6 * len(snapshot["text"])
    assert_faithful(snapshot["text"], original)
    assert "Payment failed" in snapshot["text"]
    assert picture[-1]["data"].startswith("iVBOR")
    assert failure["isError"]
    assert server.process.returncode == 0
    assert not (data / "faults.log").exists()


def test_the_filesystem_server(project, data):
    command = [recent_node(), installed("filesystem-mcp", ".bin/mcp-server-filesystem"), project]
    story.write(project / "big.py", source())
    story.write(project / "app.log", log())
    for number in range(600):
        story.write(project / f"parts/part_{number:03}.txt", "")
    whole = [("read_text_file", "big.py"), ("read_text_file", "missing")]
    shortened = [("read_text_file", "app.log"), ("list_directory", "parts")]
    with peer(*command) as direct, proxy(command=command) as server:
        assert server.greet().ask("tools/list") == direct.greet().ask("tools/list")
        for tool, name in whole + shortened:
            original, result = (each.call(tool, path=str(project / name)) for each in (direct, server))
            if (tool, name) in shortened:
                text = result.pop("content")[0]["text"]
                assert text.startswith("[ctx] Digest")
                assert_faithful(text, original.pop("content")[0]["text"])
            assert result == original
    assert not (data / "faults.log").exists()


def turns():
    return [
        call("big", "mcp__other__rows", count=400),
        call("back", "mcp__ctx__ctx_show", handle="@HANDLE@", lines="151"),
        call("again", "mcp__other__rows", count=400),
    ]


def check(seen, ctx, data):
    print(f"{len(seen['again'].encode())} -> {len(seen['big'].encode())} bytes")
    assert seen["big"].count("[ctx]") == 1
    assert "ERROR: the ledger is out of balance" in seen["big"]
    assert len(seen["big"]) < 1000
    assert "row 000150 synced" in seen["back"]
    assert "row 000150 synced" in seen["again"]
    listed = json.loads(ctx("log", "--json").text)
    assert listed["session"] != "mcp"
    assert [each["label"] for each in listed["entries"] if each["kind"] == "replaced"] == [
        'mcp__other__rows {"count": 400}'
    ]
    assert not (data / "faults.log").exists()


def test_qwen_code_where_its_rules_still_match_and_a_server_starts_elsewhere(home, ctx, data):
    program = [recent_node(), installed("qwen-code", ".bin/qwen")]
    servers = {"other": {**OTHER, "cwd": str(home)}, "barred": OTHER}
    rules = {"allow": ["mcp__other__rows", "mcp__ctx__ctx_show"], "deny": ["mcp__barred__rows"]}
    story.write(home / ".qwen/settings.json", {**QWEN, "mcpServers": servers, "permissions": rules})
    ctx("install", "qwen-code", "--proxy-mcp")
    env = {"OPENAI_API_KEY": KEY, "OPENAI_BASE_URL": "@URL@/v1", "OPENAI_MODEL": "mock"}
    script = [*turns(), call("denied", "mcp__barred__rows", count=400)]
    seen = RealHost(home).run([*program, "--approval-mode", "default", "-p", "go"], script, env)
    check(seen, ctx, data)
    assert "ledger" not in seen["denied"]


def test_kimi(home, ctx, data):
    program = [recent_node(), installed("kimi", ".bin/kimi")]
    story.write(config := home / ".kimi-code/config.toml", MODEL_CONFIG)
    story.write(home / ".kimi-code/mcp.json", {"mcpServers": {"other": OTHER}})
    ctx("install", "kimi", "--proxy-mcp")
    files = {str(config): config.read_text(encoding="utf-8")}
    check(RealHost(home).run([*program, "-p", "go"], turns(), files=files), ctx, data)
