"""Locales that are not UTF-8, and text that is not valid Unicode."""

import json
import os
import subprocess

import pytest
from rig.client import serve
from support import after, bash, event, handle_in, log, need, posix_only, read

pytestmark = posix_only
OUTPUT = log() + "오류: 파일 없음\n"


@pytest.fixture(scope="module", params=["C", "en_US.ISO-8859-1", "ko_KR.EUC-KR"])
def locale(request, tmp_path_factory):
    name, _, charset = request.param.partition(".")
    folder = tmp_path_factory.mktemp("locales")
    if charset and subprocess.call([need("localedef"), "-i", name, "-f", charset, folder / request.param]):
        need("the source of a locale")
    return {"LC_ALL": request.param, "LOCPATH": str(folder)}


def test_korean_paths_prompts_and_outputs_reach_the_same_store_as_in_utf8(ctx, home, locale, monkeypatch, data):
    (project := home / "가게").mkdir()
    (project / "안내.md").write_text("# 환불\n\n환불은 보름이 걸립니다.\n", encoding="utf-8")
    monkeypatch.chdir(project)
    ctx.hook(event("UserPromptSubmit", prompt="마이그레이션 폴더는 절대 건드리지 마."), env=locale)
    payload = json.dumps(bash("make 검사", OUTPUT), ensure_ascii=False)
    shown = json.loads(ctx("hook", "claude-code", stdin=payload, env=locale).stdout)["hookSpecificOutput"]
    assert "오류: 파일 없음" in (digest := shown["updatedToolOutput"]["stdout"])
    assert ctx.replaced(read(project / "단계.log", log(900)), env=locale)
    ctx("index", "안내.md", env=locale)
    for env in (locale, {}):
        assert "마이그레이션 폴더는" in ctx("recall", env=env).text
        assert "401: 오류" in ctx("show", handle_in(digest), "--grep", "없음", env=env).text
        assert "보름" in ctx("search", "환불", env=env).text
    with serve(**locale) as server:
        assert "보름" in server.call("ctx_search", queries=["환불"])
        assert "보름" in server.shell("cat 안내.md")
    assert "가게" in ctx("doctor", env=locale).text
    assert not (data / "faults.log").exists()


@pytest.mark.parametrize("locale", ["ko_KR.EUC-KR"], indirect=True)
def test_a_command_gets_words_typed_in_the_locales_own_encoding_as_they_are(ctx, locale):
    typed = os.fsdecode("없음".encode("euc-kr"))
    assert ctx("run", "--", "sh", "-c", 'printf %s "$0" | wc -c', typed, env=locale).text.strip() == "4"


def test_half_a_surrogate_pair_anywhere_in_a_payload_costs_nothing(ctx, data):
    half = "cut \ud83d here"
    ctx.hook(event("UserPromptSubmit", prompt=f"Never push to main. {half}"))
    assert ctx.replaced(bash(f"echo {half}", log() + half))
    assert ctx.replaced(bash("make", log(), session_id=half, tool_use_id=half))
    assert ctx.replaced(read("steps.log", log(900) + half))
    ctx.hook(event("PostToolUseFailure", tool_name="Bash", tool_input={"command": "pytest"}, error=f"FAILED {half}"))
    ctx.hook(after("TodoWrite", {"todos": [{"content": half, "status": half}]}, {}))
    assert "Never push" in str(ctx.hook(event("SessionStart", source="compact")))
    assert not (data / "faults.log").exists()


def test_a_project_whose_name_is_not_utf8(ctx, home, data):
    project = os.fsdecode(os.fsencode(home) + b"/caf\xe9")
    try:
        os.mkdir(project)
    except OSError:
        pytest.skip("this file system takes only UTF-8 names")
    handle = handle_in(ctx("digest", "--command", "cat out.log", stdin=log(1000), cwd=project).text)
    assert ctx("show", handle, "--raw", cwd=project).text == log(1000)
    payload = bash("make", log())
    del payload["cwd"]
    assert ctx.replaced(payload, cwd=project)
    assert not (data / "faults.log").exists()
