"""What result class of prompt is pointed to."""

import json
import unicodedata

import pytest
from hypothesis import example, given
from hypothesis import strategies as st
from rig.client import serve
from support import after

from ctxsieve.finder.index.stemming import stem


@pytest.mark.parametrize(
    ("prompt", "trigger", "first"),
    [
        ("explain round_cents", "EXPLICIT_SYMBOL", "shop/money.py:4-6 round_cents (defined here)"),
        ("Cart.total에서 버그 나는 것 같아", "EXPLICIT_SYMBOL", "shop/cart.py:6-7 Cart.total (defined here)"),
        ("explain roundCents", "EXPLICIT_SYMBOL", "shop/money.py:4-6 round_cents (defined here)"),
        ("tidy up shop.mailer", "EXPLICIT_SYMBOL", "shop/mailer.py (named)"),
        (r"look at shop\cart.py:10", "EXPLICIT_SYMBOL", "shop/cart.py:9-10 Cart.apply (line 10)"),
        ("where do we retry sending emails?", "SEMANTIC_CONCEPT", "shop/mailer.py:4-6 send_receipt (its words match)"),
        ("할인 쿠폰 만료 확인하는 부분", "SEMANTIC_CONCEPT", "shop/coupons.py:1-4 Coupon (its words match)"),
        (
            unicodedata.normalize("NFD", "메일 재시도"),
            "SEMANTIC_CONCEPT",
            "shop/mailer.py:4-6 send_receipt (its words match)",
        ),
        ("what token does deployment need", "SEMANTIC_CONCEPT", "README.md:1-3 (its words match)"),
    ],
)
def test_the_first_pointer(shop, prompt, trigger, first):
    answer = shop.answer(prompt)
    assert (answer.trigger, str(answer.pointers[0])) == (trigger, first)


def test_a_traceback_leads_to_the_projects_innermost_frame(shop):
    frames = [("/srv/app/shop/checkout.py", 6), ("/srv/app/shop/cart.py", 7), ("/v/site-packages/shop/money.py", 5)]
    pasted = "".join(f'  File "{path}", line {line}, in f\n' for path, line in frames)
    assert shop.text(f"Traceback (most recent call last):\n{pasted}TypeError: no").split("\n")[:2] == [
        "shop/cart.py:6-7 Cart.total (line 7)",
        "shop/checkout.py:4-6 pay (line 6)",
    ]


@pytest.mark.parametrize(
    ("prompt", "neighbours"),
    [
        ("who calls round_cents?", ["shop/cart.py", "tests/test_money.py"]),
        ("what imports cart.py", ["shop/checkout.py"]),
        ("where is shop/cart.py imported", ["shop/checkout.py"]),
        ("cart.py를 가져다 쓰는 파일", ["shop/checkout.py"]),
        ("cart.py는 누가 호출해?", ["shop/checkout.py"]),
        ("cart.py는 어떤 파일이 임포트해?", ["shop/checkout.py"]),
        ("what does cart.py import", ["shop/coupons.py", "shop/__init__.py", "shop/money.py"]),
        ("which modules are imported by cart.py", ["shop/coupons.py", "shop/__init__.py", "shop/money.py"]),
        ("cart.py가 의존하는 모듈", ["shop/coupons.py", "shop/__init__.py", "shop/money.py"]),
        ("what is the impact of changing coupons.py", ["shop/cart.py", "shop/checkout.py"]),
    ],
)
def test_the_graph_is_walked_in_the_direction_asked(shop, prompt, neighbours):
    assert shop.answer(prompt).trigger == "IMPLICIT_CONTEXT"
    assert shop.find(prompt)[1:] == neighbours


def test_a_wording_with_no_known_phrase_still_gets_the_neighbours(shop):
    assert shop.find("what hangs off round_cents?")[:2] == ["shop/money.py", "shop/cart.py"]


def test_recent_work(shop):
    shop.write("Docs/Memory_Ledger.md", "- (knowledge) Prices are whole cents\n- (qa) All is well\n")
    shop.write("shop/coupons.py", "class Coupon: ...\n")
    shop.commit("Drop the stacking rule")
    shop.write("shop/mailer.py", "x = 1\n")
    shop.send(after("Edit", {"file_path": "shop/checkout.py"}, {}))
    assert shop.answer("what were we working on?").trigger == "TEMPORAL_HISTORY"
    assert shop.text("what were we working on?").split("\n")[:2] == [
        "shop/checkout.py (changed in this conversation)",
        "shop/mailer.py (uncommitted)",
    ]
    assert "shop/coupons.py (in the last commit)" in shop.text("what did we change about stacking yesterday?")
    assert shop.text("what did we decide about prices?").startswith("Docs/Memory_Ledger.md:1-1 (ledger)")
    assert "shop/mailer.py" in shop.find("아까 수정한 파일 뭐였지")


@pytest.mark.parametrize(
    "prompt",
    [
        "yes, go ahead",
        "commit it and push",
        "that did not work, try again",
        "what's a good name for a cat?",
        "고마워요, 계속해 주세요",
    ],
)
def test_silence(shop, prompt):
    assert (shop.answer(prompt).trigger, shop.find(prompt)) == ("NONE", [])


def test_any_prompt_is_answered(shop):
    pieces = st.sampled_from(
        ["Cart", "cart.py", '"', "*", "NEAR(", "::", ":9999999", "who uses ", "가", " ", "`", "\0", "$"]
    )
    checked = []

    @given(st.lists(pieces | st.text(max_size=5), min_size=1, max_size=12).map("".join))
    @example("cart.py:9999999")
    def check(text):
        for pointer in shop.answer(f"x {text}").pointers:
            checked.append(pointer)
            assert 1 <= pointer.as_json()["start_line"] <= pointer.as_json()["end_line"] <= pointer.file.lines

    check()
    assert checked


@pytest.mark.parametrize(
    "forms", ["parse parser parsing parsed", "validate validator validation", "entry entries", "render rendering"]
)
def test_the_forms_of_a_word_are_one_term(forms):
    assert len(set(map(stem, forms.split()))) == 1


def test_the_command_and_the_tool_agree(shop, ctx, home):
    found = json.loads(ctx("find", "--json", "--limit", "1", "--", "who calls round_cents").text)
    assert found["trigger"] == "IMPLICIT_CONTEXT"
    assert [(result["path"], result["start_line"], result["end_line"]) for result in found["results"]] == [
        ("shop/money.py", 4, 6)
    ]
    with serve() as server:
        assert (
            server.call("ctx_find", query="who calls round_cents") == ctx("find", "who calls round_cents").text.strip()
        )
        assert "limit" in server.call("ctx_find", query="x", limit=0, fails=True)
        assert "mailer.py" in server.call("ctx_find", query="address")
    assert "Nothing" in ctx("find", "address").text
    assert "mailer.py" in ctx("find", "--always", "address").text
    assert "say what" in ctx("find", status=1).errors
    assert "not a project" in ctx("find", "anything", cwd=home, status=1).errors
