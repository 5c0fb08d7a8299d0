"""Indexing, fetching and searching, through the tools and the commands."""

import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
from rig.client import serve
from support import bash, configure, event, handle_in, log, read, source

CODE = "```python\n" + "".join(f"# step {n}\nconnect(pool={n})\n\n" for n in range(90)) + "drain_pool()\n```"
GUIDE = f"# Guide\nIntro.\n\n## Pools\nA pool must be drained.\n\n{CODE}\n\nBackups\n=======\nCopy the pool nightly.\n"


def write(project, **files):
    for name, text in files.items():
        path = project / name.replace("__", "/").replace("_", ".")
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text, encoding="utf-8")


def labels(ctx, query, *options):
    hits = json.loads(ctx("search", "--json", "--limit", "30", *options, "--", query).text)["hits"]
    return sorted(hit["label"] for hit in hits)


def test_markdown_is_split_by_heading_with_code_blocks_whole(server):
    server.call("ctx_index", content=GUIDE, source="guide")
    found = server.call("ctx_search", queries=["drain_pool"], limit=1)
    assert all(part in found for part in ("## Pools", "connect(pool=0)", "drain_pool()"))
    assert "Backups" not in found
    assert "connect" not in server.call("ctx_search", queries=["pool"], contentType="prose")
    assert "nightly" not in server.call("ctx_search", queries=["pool"], contentType="code")
    server.call("ctx_index", content="Something else.", source="guide")
    assert "No match" in server.call("ctx_search", queries=["nightly"])


def test_a_folder_respects_gitignore_and_its_options(ctx, project):
    names = ("a_md", "docs__b_md", "docs__skip_md", "docs__deep__c_py", "out__d_md", "f_rst")
    write(project, **dict.fromkeys(names, "quokka"))
    (project / "node_modules").mkdir()
    (project / "node_modules/e.md").write_text("quokka", encoding="utf-8")
    write(project, _gitignore="out/\n", docs___gitignore="skip.md\n", g_md="\0\1\2\3\4\5" * 50)

    def taken(*options):
        ctx("index", ".", "--source", "p", *options)
        return [label[2:] for label in labels(ctx, "quokka")]

    assert taken() == ["a.md", "docs/b.md", "docs/deep/c.py"]
    assert taken("--max-depth", "1", "--no-gitignore") == ["a.md", "docs/b.md", "docs/skip.md", "out/d.md"]
    assert taken("--ext", "rst,.py") == ["docs/deep/c.py", "f.rst"]
    assert taken("--include", "docs/**/*.md", "--include", "*.rst", "--exclude", "f.*") == ["docs/b.md"]
    report = ctx("index", ".", "--max-files", "2").text
    assert "more files than the limit" in report
    assert "g.md is not text" in report


def test_edited_new_and_deleted_files_are_noticed(ctx, project):
    write(project, docs__a_md="alpha quokka", docs__b_md="beta quokka", one_txt="single quokka")
    ctx("index", "docs")
    ctx("index", "one.txt")
    write(project, docs__a_md="alpha wombat", docs__c_md="gamma quokka", one_txt="single wombat")
    (project / "docs/b.md").unlink()
    assert labels(ctx, "quokka") == ["project:docs:c.md"]
    assert labels(ctx, "wombat") == ["one.txt", "project:docs:a.md"]
    (project / "one.txt").unlink()
    assert labels(ctx, "wombat") == ["project:docs:a.md"]
    write(project, one_txt="back again")
    assert labels(ctx, "again") == ["one.txt"]


def test_a_failed_index_call_changes_nothing(server, project):
    write(project, docs__a_md="quokka", docs__b_txt="\0\1\2\3\4\5" * 50)
    assert "Indexed" in server.call(
        "ctx_index", path="docs", source="docs", include=["./*.{md,rst}"], extensions="md,txt"
    )
    for bad in ({"exclude": ["!"]}, {"include": ["[z-a]"]}, {"extensions": ["rst"]}, {"path": "docs/b.txt"}):
        assert "bug" not in server.call("ctx_index", **{"path": "docs", "source": "docs"} | bad, fails=True)
    assert "1: quokka" in server.call("ctx_search", queries="quokka")
    assert "No match" in server.call("ctx_search", queries="quokka", contentType="code")
    assert "replaces" in server.call("ctx_index", content="other", source="docs")


def test_calls_at_once_see_each_document_once(server, project):
    write(project, **{f"docs__{n}_md": "old" for n in range(20)})
    server.call("ctx_index", path="docs")
    write(project, **{f"docs__{n}_md": "quokka" for n in range(20)})
    calls = [server.start("ctx_index", content=f"wombat {n}", source="same") for n in range(6)]
    searches = [server.start("ctx_search", queries="quokka", limit=50) for _ in range(6)]
    assert not any(call.result().is_error for call in calls)
    assert [call.result().content[0].text.count("1: quokka") for call in searches] == [20] * 6
    assert server.call("ctx_search", queries="wombat", limit=9).count("1: wombat") == 1


def test_a_long_run_shows_progress(server, project):
    write(project, big_md=log(60_000))
    seen = []

    async def progress(done, total, _):
        seen.append(done / total)

    server.start("ctx_index", progress=progress, path="big.md").result()
    assert len(seen) > 1
    assert seen[-1] == 1


def test_other_projects_and_the_order_of_time(ctx, home, project):
    write(home, other__a_md="quokka quokka abroad", project__b_md="a quokka at home")
    ctx("index", "b.md")
    ctx("index", home / "other/a.md", "--project", home / "other", "--source", "far")
    assert labels(ctx, "quokka") == ["b.md"]
    assert labels(ctx, "quokka", "--project", home / "other") == ["far"]
    found = ctx("search", "--project", "global", "--sort", "timeline", "quokka", "abroad").text
    assert found.index("at home") < found.index("1: quokka quokka abroad")
    (home / "other/a.md").unlink()
    assert labels(ctx, "quokka", "--project", "global") == ["b.md"]


def test_searches_are_always_answered_unless_throttled(server, project):
    server.call("ctx_index", content=log(900))
    replies = [server.call("ctx_search", queries="served") for _ in range(9)]
    assert ["several queries" in reply for reply in replies] == [False] * 3 + [True] * 6
    assert len({reply.count("\n--") for reply in replies}) == 1
    configure(project, "[search]\nthrottle = true\n")
    with serve() as strict:
        assert [strict.call("ctx_search", queries="served").count("\n--") for _ in range(8)] == [3] * 3 + [1] * 5
        assert "too many searches" in strict.call("ctx_search", queries="served", fails=True)


@pytest.mark.usefixtures("folding")
def test_purging_one_conversation_keeps_the_rest_and_the_write_guard(ctx, server, project):
    write(project, big_py=source())
    ctx.hook(read(project / "big.py", source()))
    mine, other = (handle_in(ctx.replaced(bash("make", log(), session_id=s))["stdout"]) for s in ("s1", "s2"))
    server.call("ctx_purge", confirm=True, sessionId="s1", scope="project", fails=True)
    server.call("ctx_purge", confirm=True, scope="session", fails=True)
    server.call("ctx_purge", confirm=True, session_id="s1", fails=True)
    server.call("ctx_purge", confirm=True, sessionId="s1")
    assert "purged" in ctx("show", mine, status=1).errors
    assert ctx("show", other, "--raw").text == log()
    assert "--yes" in ctx("purge", status=1).errors
    ctx("purge", "--yes")
    assert ctx.hook(event("PreToolUse", tool_name="Write", tool_input={"file_path": "big.py", "content": ""}))


@pytest.fixture
def site():
    both = threading.Barrier(2, timeout=30)

    class Handler(BaseHTTPRequestHandler):
        def log_message(self, *_):
            pass

        def do_GET(self):
            web.asked.append(self.path)
            if self.path.startswith("/pair"):
                both.wait()
            parts = "".join(f"<h2>Part {n}</h2>" + f"<p>Words on topic {n} and more.</p>" * 30 for n in range(9))
            body = f"<title>Guide</title><nav>Menu</nav><main>{parts}<p>The limit is 600 calls.</p></main>".encode()
            self.send_response(404 if self.path == "/gone" else 200)
            self.send_header("Content-Type", "text/html")
            self.send_header("Content-Length", str(len(body)))
            self.end_headers()
            self.wfile.write(body)

    web = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
    web.asked = []
    web.url = f"http://127.0.0.1:{web.server_port}"
    threading.Thread(target=web.serve_forever, daemon=True).start()
    yield web
    web.shutdown()


def test_a_page_is_outlined_searchable_and_cached(ctx, server, site):
    shown = server.call("ctx_fetch_and_index", url=site.url + "/a", source="docs")
    assert "## Part 8" in shown
    assert "Menu" not in shown
    assert len(shown) < 2500
    assert "The limit is 600 calls." in server.call("ctx_search", queries=["limit"], source="docs")
    assert "From the cache" in server.call("ctx_fetch_and_index", url=site.url + "/a#part")
    assert json.loads(ctx("stats", "--json").text)["project"]["fetch_cache_hits"] == 1
    for fresh in ({"force": True}, {"ttl": 0}, {"ttl": 1}):
        server.call("ctx_fetch_and_index", url=site.url + "/a", source="docs", **fresh)
    assert site.asked == ["/a"] * 4
    assert len(labels(ctx, "limit")) == 1


def test_pages_go_in_parallel_and_one_failure_spoils_no_other(server, site):
    requests = [{"url": site.url + "/pair1"}, site.url + "/pair2", {"url": site.url + "/gone"}, "file:///etc/passwd"]
    shown = server.call("ctx_fetch_and_index", requests=requests, concurrency=2, fails=True)
    assert (shown.count("[ctx] Guide <"), shown.count("[ctx] Failed")) == (2, 2)
    assert "404" in shown


def test_strict_mode_refuses_loopback_even_if_the_page_is_cached(ctx, site):
    ctx("fetch", site.url)
    assert "Failed" in ctx("fetch", site.url, env={"CTX_FETCH_STRICT": "1"}, status=1).text
    assert site.asked == ["/"]


def test_texts_with_no_label_do_not_replace_each_other(server):
    for text in ("Use postgres for billing", "Use redis for the cache"):
        server.call("ctx_index", content=text)
    assert "1: Use postgres" in server.call("ctx_search", queries=["postgres"], source="untitled")
