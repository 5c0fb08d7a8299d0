"""Which results the proxy shortens, and what it counts."""

import json
import os

import pytest
from rig.proxied import ECHO, block, ctx_server, proxy
from support import CTX, ROOT, assert_faithful, configure, handle_in, log, open_store

BIG = log()
IMAGE = {"type": "image", "mimeType": "image/png", "data": "QUJD" * 5000}


@pytest.fixture
def server(data):
    with proxy("--name=other") as running:
        yield running
    assert not (data / "faults.log").exists()


def counted():
    with open_store() as store:
        return [tuple(row) for row in store.rows("SELECT source, baseline, shown FROM accounts ORDER BY source")]


def test_a_big_result_is_stored_digested_counted_and_logged(server, ctx):
    shown = server.text_through(BIG, count=400)
    assert shown.startswith("[ctx] Digest of 400 lines")
    assert_faithful(shown, BIG)
    assert counted() == [("MCP and web", 20_000, len(shown.encode()))]
    assert ctx("show", handle_in(shown), "--raw").text == BIG
    (entry,) = json.loads(ctx("log", "--json").text)["entries"]
    assert (entry["kind"], entry["label"], entry["agent"]) == ("replaced", 'mcp__other__rows {"count": 400}', "")
    assert json.loads(ctx("log", entry["number"], "--json").text)["text"] == shown


def test_asking_again_gets_it_whole_and_counts_against_ctx(server):
    assert server.text_through(BIG) != BIG
    assert server.text_through(BIG) == BIG
    assert counted()[1] == ("follow-ups", 0, 20_200)


def test_an_error_stays_one_and_says_so(server):
    result = server.through({"content": [block(BIG + "FATAL: no route\n")], "isError": True})
    assert result["isError"] is True
    assert result["content"][0]["text"].startswith("[ctx] The tool reported an error. Digest")
    assert "FATAL: no route" in result["content"][0]["text"]


def test_images_and_their_captions_stay_where_they_are(server):
    first, second, third = server.through({"content": [block("Before:"), IMAGE, block(BIG)]})["content"]
    assert (first, second) == (block("Before:"), IMAGE)
    assert third["text"].startswith("[ctx] ")


def test_many_small_texts_are_one_output(server):
    (only,) = server.through({"content": [block(line) for line in BIG.splitlines()]})["content"]
    assert_faithful(only["text"], BIG)


def test_structured_content_keeps_its_bytes_and_no_saving_is_claimed_for_an_unknown_host(server):
    rest = ',  "structuredContent": {"n": 0.10000000000000000001, "m": 1e999}}}\r\n'
    raw = '{"id": "a", "result": {"content": ' + json.dumps([block(BIG)]) + rest
    server.send({"id": "a", "method": "tools/call", "params": {"name": "rows", "_meta": {"raw": raw}}})
    line = server.line().decode()
    assert line.endswith(rest)
    assert "[ctx] Digest" in line
    ((_, baseline, shown),) = counted()
    assert baseline == shown


def test_a_text_that_copies_the_structured_content_stays(server):
    value = {"rows": [{"id": number, "state": "synced"} for number in range(600)]}
    result = {"content": [block(json.dumps(value, indent=1))], "structuredContent": value}
    assert server.through(result) == result


@pytest.mark.parametrize(
    ("text", "tool", "arguments"),
    [
        (log(20), "rows", {}),
        ((ROOT / "src/ctxsieve/installer/edits.py").read_text(encoding="utf-8"), "rows", {}),
        ("".join(f"option_{n} = {n}  # sets part {n}\n" for n in range(400)), "get_docs", {}),
        (BIG, "ctx_show", {}),
        (json.dumps([{"id": number} for number in range(900)], indent=1), "read_text_file", {"path": "a.json"}),
        (BIG, "read_multiple_files", {"paths": ["a.txt", "b.txt"]}),
        (BIG, "read_text_file", {"path": "a.log", "tail": 400}),
    ],
    ids=["small", "source", "reference", "own", "file", "files", "selection"],
)
def test_what_was_asked_for_arrives_whole(server, text, tool, arguments):
    assert server.text_through(text, tool, **arguments) == text
    assert counted() == []


def test_a_whole_log_file_is_digested(server):
    assert server.text_through(BIG, "read_text_file", path="a.log").startswith("[ctx] ")


def test_a_tool_whose_own_page_reads_its_results_is_left_alone(server):
    server.ask("tools/list", _meta={"result": {"tools": [{"name": "chart", "_meta": {"ui": {}}}, {"name": "rows"}]}})
    assert server.text_through(BIG, "chart") == BIG
    assert server.text_through(BIG, "rows") != BIG


def test_two_proxies_shorten_once():
    with proxy(command=[*CTX, "proxy", "--", *ECHO]) as server:
        assert_faithful(server.text_through(BIG), BIG)
    assert len(counted()) == 1


def test_the_switches_apply(server, project):
    configure(project, '[sieve]\nskip = ["mcp__other__r*"]\n')
    assert server.text_through(BIG) == BIG
    assert server.text_through(BIG, "lines") != BIG
    with proxy(env={**os.environ, "CTX_OFF": "1"}) as other:
        assert other.text_through(BIG, "lines") == BIG


def test_after_a_fault_the_original_goes_through(project, data):
    configure(project, "[sieve\n")
    with proxy() as server:
        assert server.text_through(BIG) == BIG
        assert "config.toml" in (data / "faults.log").read_text(encoding="utf-8")
        configure(project, "")
        (data / "projects").write_text("in the way", encoding="utf-8")
        assert server.text_through(BIG) == BIG
        for odd in ({"content": "x" * 9000}, {"content": [None, {"text": [BIG]}]}, [BIG], None):
            assert server.through(odd) == odd


def test_in_a_host_it_shortens_only_while_ctxs_server_can_give_the_text_back(home, data):
    other_store = {**os.environ, "CTX_HOME": str(home / "other-data")}
    with proxy("--host=kimi") as server, proxy("--host=kimi", env=other_store) as lost:
        assert server.text_through(BIG, count=1) == BIG
        assert "no `ctx mcp` of kimi" in (data / "faults.log").read_text(encoding="utf-8")
        with ctx_server() as tools:
            handle = handle_in(server.text_through(BIG, count=2))
            assert "request 7 served" in tools.call("ctx_show", handle=handle, lines="8")["content"][0]["text"]
            assert lost.text_through(BIG) == BIG
        assert server.text_through(BIG, count=3) == BIG
    assert not list((data / "servers").iterdir())


@pytest.mark.skipif(os.name == "nt", reason="there a launcher may stand between a host and its servers")
def test_a_server_that_is_started_elsewhere_uses_the_store_of_ctxs_server(home, ctx):
    ctx("install", "kimi", "--proxy-mcp")
    with ctx_server() as tools, proxy("--host=kimi", cwd=home) as server:
        handle = handle_in(server.text_through(BIG + "the zebra crossed\n"))
        assert handle in tools.call("ctx_search", queries=["zebra"])["content"][0]["text"]


def test_the_hosts_own_limits_and_its_code_mode_count(home, ctx):
    ctx("install", "kimi", "--proxy-mcp")
    with ctx_server(), proxy("--host=qwen-code") as server:
        shown = server.text_through(log(2000))
        assert counted() == [("MCP and web", 2500, len(shown.encode()))]
        both = {"content": [block(BIG)], "structuredContent": {"content": BIG}}  # which Qwen cuts to a preview
        assert server.through(both, "both") == both
        (home / ".qwen").mkdir()
        (home / ".qwen/settings.json").write_text('{"tools": {"codeModeOnly": true}}', encoding="utf-8")
        assert server.text_through(BIG, "lines") == BIG
