"""What the prompt hook injects, to the byte."""

import json

import pytest
from rig.client import serve
from support import after, configure, event, eventually, files_under, read

from ctxsieve.finder import hooks
from ctxsieve.finder.index.database import NAME

HEADING = "[ctx] Likely code for this prompt:\n"
MONEY = "shop/money.py:4-6 round_cents (defined here)"
WARNING = "\nIt may be the faulty part, so do not imitate it."


@pytest.fixture
def indexed(shop):
    shop.find("anything")
    return shop


@pytest.mark.parametrize(
    ("prompt", "injected"),
    [
        ("please explain round_cents", HEADING + MONEY),
        ("fix: round_cents is off by one", HEADING + MONEY + WARNING),
        ("[fix] round_cents is off by one", HEADING + MONEY + WARNING),
        ("what imports cart.py?", HEADING + "shop/checkout.py (imports cart.py)"),
        ("tidy up shop/mailer.py a little", ""),
        ("fix round_cents in shop/money.py", ""),
        ("explain round_cents, but never touch money.py", ""),
        ("쿠폰 만료 확인", HEADING + "shop/coupons.py:2-4 Coupon.is_expired (its words match)"),
        ("please explain round_cents [noctx]", ""),
        ("/review round_cents in depth", ""),
        ("round_cents", ""),
        ("<task-notification>round_cents is done</task-notification>", ""),
    ],
)
def test_golden_outputs(indexed, prompt, injected):
    assert [indexed.prompt(prompt, session) for session in ("a", "b")] == [injected] * 2


def test_it_never_takes_more_than_600_bytes(shop):
    for n in range(9):
        shop.write(f"{'긴_폴더/' * 14}user_{n}.py", "from shop.money import round_cents\nround_cents(1)\n")
    shop.find("anything")
    assert 300 < len(shop.prompt("fix: who calls round_cents?").encode()) <= 600


def test_what_the_agent_has_just_seen_is_not_pointed_to_until_a_compaction(indexed, ctx):
    configure(indexed.root, "[sieve]\nexit_trap = false")
    indexed.send(event("SessionStart", source="startup"))
    assert MONEY in indexed.prompt("please explain round_cents")
    assert indexed.prompt("please explain round_cents") == ""
    indexed.send(read(indexed.root / "shop/money.py", "x"))
    indexed.send(read(indexed.root / "shop/cart.py", "x"))
    assert indexed.prompt("what imports cart.py?") == HEADING + "shop/checkout.py (imports cart.py)"
    assert "2   1 then opened (50%)" in ctx("stats").text
    indexed.send(event("PreCompact"))
    assert MONEY in indexed.prompt("please explain round_cents")


def test_a_stale_index_gives_no_false_lines_and_no_denied_or_deleted_files(indexed):
    indexed.write("shop/money.py", "\n" * 50 + "def round_cents(): ...\n")
    assert indexed.prompt("please explain round_cents") == HEADING + "shop/money.py round_cents (defined here)"
    assert len(indexed.started) == 1
    (indexed.root / "shop/checkout.py").unlink()
    indexed.write(".claude/settings.json", json.dumps({"permissions": {"deny": ["Read(cart.py)"]}}))
    assert indexed.prompt("what imports cart.py?") == ""


def test_the_off_switch(indexed):
    configure(indexed.root, "[finder]\nenabled = false")
    assert (indexed.prompt("please explain round_cents"), indexed.started) == ("", [])


def test_the_home_folder_is_not_indexed(shop, home):
    (home / "Downloads/a").mkdir(parents=True)
    for folder in (home, home / "Downloads", home.parent):
        shop.send(event("UserPromptSubmit", prompt="please explain round_cents", cwd=str(folder)))
    assert not shop.started
    shop.prompt("please explain round_cents")
    assert len(shop.started) == 1


def test_hooks_build_and_refresh_it_in_the_background(shop, ctx):
    sessions = iter(range(9999))
    assert ctx.hook(event("UserPromptSubmit", prompt="please explain round_cents")) == {}
    eventually(lambda: MONEY in shop.prompt("please explain round_cents", str(next(sessions))))
    shop.write("shop/tax.py", "def add_tax(): ...\n")
    for asked in (shop.root.parent / "ctx-data").glob("projects/*/code.asked"):
        asked.unlink()  # left by the hooks above that ran in this process, and started nothing
    ctx.hook(after("Write", {"file_path": "shop/tax.py", "content": "x"}, {}))
    eventually(lambda: "shop/tax.py:1-1" in shop.prompt("please explain add_tax", str(next(sessions))))


def test_the_server_notices_a_switch_of_branch(indexed, data):
    indexed.git("switch", "-qc", "other")
    indexed.write("shop/tax.py", "def add_tax(): ...\n")
    indexed.commit("Tax")
    with serve():
        eventually(lambda: any(b"add_tax" in path.read_bytes() for path in data.glob(f"projects/*/{NAME}")))


def test_of_the_matches_by_words_only_a_convincing_best_one_is_given(indexed):
    for name in ("a", "b"):
        indexed.write(f"shop/{name}.py", "def ship_parcel_label(): ...\n")
    guess = "parcel labels come out blank and smudged"
    assert len(indexed.find(guess)) == 2
    assert not indexed.prompt(guess)
    assert indexed.prompt("ship the parcel labels") == HEADING + "shop/a.py:1-1 ship_parcel_label (its words match)"


@pytest.mark.parametrize(
    ("prompt", "speaks"),
    [
        ("please explain round_cents", False),
        ("handle the case where round_cents gets None", False),
        ("in checkout.py we now call pay twice, do we need that?", False),
        ("ok, where is round_cents?", True),
        ("which file has round_cents", True),
        ("round_cents 어디 있어?", True),
        ("who calls round_cents?", True),
        ("what imports money.py?", True),
        ("now I get TypeError: round_cents() takes 1 argument", True),
    ],
)
def test_an_agent_at_work_is_told_only_where_something_is_or_of_a_new_error(indexed, prompt, speaks):
    indexed.send(read(indexed.root / "README.md", "x"))
    assert bool(indexed.prompt(prompt)) == speaks
    assert not indexed.prompt(prompt)


def test_a_prompt_that_comes_before_the_index_is_answered_with_a_tool_result(shop, data, monkeypatch):
    def after_a_read(session="s1"):
        return shop.send(read(shop.root / "README.md", "x") | {"session_id": session}).get("additionalContext", "")

    monkeypatch.setattr(hooks, "_FIRST_BUILD_SECONDS", 0)
    assert shop.prompt("please explain round_cents, API_TOKEN=zanzibar8Fq2Lx9Zk3Vb7") == ""
    assert not any(b"zanzibar" in path.read_bytes() for path in files_under(data))
    assert after_a_read() == ""
    shop.find("anything")
    assert [after_a_read("other"), after_a_read(), after_a_read()] == ["", HEADING + MONEY, ""]


def test_the_first_tool_result_waits_for_the_first_build(shop, monkeypatch):
    monkeypatch.setattr(hooks, "_FIRST_BUILD_SECONDS", 60)
    monkeypatch.setattr(hooks.time, "sleep", lambda seconds: shop.find("anything"))
    shop.prompt("please explain round_cents")
    assert shop.send(read(shop.root / "README.md", "x"))["additionalContext"] == HEADING + MONEY


def test_a_later_prompt_cancels_the_pointers_owed_to_an_earlier_one(shop):
    shop.prompt("please explain round_cents")
    shop.prompt("never mind")
    shop.find("anything")
    assert "additionalContext" not in shop.send(read(shop.root / "README.md", "x"))
