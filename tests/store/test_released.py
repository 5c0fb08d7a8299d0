"""Each store in `released/` was written by that release, and must open whole in every later one. Never edit one."""

import json
import shutil
import sys
import time
from pathlib import Path

import pytest
from support import clock_moved, log, open_store, read, source

from ctxsieve.core import paths
from ctxsieve.store import entries

RELEASES = sorted(file.parent for file in Path(__file__).parent.glob("released/*/saved-at"))


@pytest.fixture(params=RELEASES, ids=lambda release: release.name)
def release(request):
    return request.param


@pytest.fixture
def ctx(release):
    """The command, at the time when the store was saved."""
    shutil.copytree(next(release.glob("shop-*")), open_store().layout.folder)
    return clock_moved(int((release / "saved-at").read_text(encoding="utf-8")) - time.time())


def handle_of(label):
    with open_store() as store:
        return entries.HANDLE_PREFIX + store.rows("SELECT name FROM entries WHERE label = ?", label)[0]["name"]


def test_outputs_and_documents(ctx):
    assert ctx("show", handle_of("make check"), "--raw").text == log(120)
    for codec in ("cp949", "utf-16"):
        line = f"오류: 파일을 찾을 수 없습니다 {codec}\n"
        assert ctx("show", handle_of(f"build {codec}"), "--raw").stdout == line.encode(codec) * 3
        assert f"1: {line}" in ctx("show", handle_of(f"build {codec}")).text
    assert "fortnight" in ctx("search", "refunds").text
    assert "없습니다" in ctx("search", "파일").text


def test_memory_and_savings(ctx):
    state = ctx("recall").text
    for fact in (
        "Never touch the migrations folder.",
        "항상 한국어로",
        "Round the refund",
        "FAILED test_refund",
        "cart.py",
    ):
        assert fact in state
    assert json.loads(ctx("stats", "--json").text)["project"]["sources"]["shell"]["shortened"] == 1
    assert "No errors" in ctx("doctor").text


@pytest.mark.skipif(sys.platform != "linux", reason="paths are hashed as each system spells them")
def test_its_hashes_still_mean_the_same(ctx, release):
    assert Path(paths.project_folder("/srv/shop")).name == next(release.glob("shop-*")).name
    assert ctx.replaced(read("/srv/shop/steps.py", source(6)))  # as a repeat
