"""The HTML page, in a real browser."""

import json

import pytest
from playwright.sync_api import sync_playwright
from rig import invented
from rig.client import serve
from rig.invented import Transcript
from support import bash, log, need

HOSTILE = '<script>document.title="ran"</script><img src=x onerror=alert(1)>\' 한글'


@pytest.fixture
def page():
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=need("chromium"), args=["--disable-background-networking"])
        yield browser.new_page()
        browser.close()


def test_it_draws_the_figures_loads_nothing_and_keeps_text_as_text(ctx, transcripts, project, page):
    talk = Transcript(cwd=project, model=invented.MODEL)
    talk.prompt(HOSTILE)
    talk.call(HOSTILE, 30_000, command=HOSTILE)
    talk.work(2, 4, 1000, pause=900).compact(2000)
    talk.work(1, 4, 3000).compact(4000, is_summary=False)
    talk.work(1, 1, 10).save(transcripts)
    Transcript("elsewhere").work(1, 1, 10).save(transcripts)
    ctx.hook(bash("make", log()))
    requests = []
    page.on("request", lambda request: requests.append(request.url))
    page.goto(f"file://{ctx('insight').text.strip()}")
    assert (page.title(), len(requests), page.locator("img, script").count()) == ("ctx insight", 1, 0)
    assert all(HOSTILE in page.inner_text(part) for part in ("#calls", "#causes", "#windows summary"))
    usage = json.loads(ctx("audit", "--json", "--usage-only", transcripts / "s1.jsonl").text)["usage"]
    assert f"${usage['cost_usd']:.2f}" in page.inner_text("#overview")
    assert [page.locator(f".mark.{style}").count() for style in ("miss", "summary", "sweep")] == [2, 1, 1]
    plot, prefix = (page.locator(f"#windows {part}").last.bounding_box() for part in ("svg", "path"))
    assert page.inner_text("#windows .axis.y").split()[0] == "60.0k"
    assert prefix["height"] / plot["height"] == pytest.approx(invented.PREFIX / 60_000, abs=0.01)
    assert "net saving" in page.inner_text("#savings")
    page.goto(f"file://{ctx('insight', '--all-projects').text.strip()}")
    assert page.locator("details").count() == 2


def test_it_fits_a_phone_and_follows_the_colour_scheme(ctx, transcripts, project, page):
    invented.fortnight(transcripts, project)
    with serve() as server:
        page.goto(f"file://{server.call('ctx_insight')}")
    assert "Stop loading the MCP server tracker" in page.inner_text("#advice")
    page.set_viewport_size({"width": 340, "height": 700})
    assert page.evaluate("document.documentElement.scrollWidth") == 340
    backgrounds = set()
    for scheme in ("light", "dark"):
        page.emulate_media(color_scheme=scheme)
        backgrounds.add(page.evaluate("getComputedStyle(document.body).backgroundColor"))
    assert len(backgrounds) == 2


def test_the_page_replaces_only_a_page_of_its_own(ctx, project):
    (project / "index.html").write_text("mine", encoding="utf-8")
    assert "name another file" in ctx("insight", "-o", "index.html", status=1).errors
    assert (project / "index.html").read_text(encoding="utf-8") == "mine"
    assert ctx("insight", "-o", "new.html").text == ctx("insight", "-o", "new.html").text
    assert "no conversation" in ctx("insight", "--session", "other", status=1).errors
