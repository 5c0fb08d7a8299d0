"""What result class of prompt is pointed to."""

import json
import unicodedata

import pytest
from hypothesis import example, given
from hypothesis import strategies as st
from rig.client import serve
from rig.hardship import nfd
from support import after

from ctxsieve.finder.index.stemming import stem
from ctxsieve.project import Project


@pytest.mark.parametrize(
    ("prompt", "trigger", "first"),
    [
        ("explain round_cents", "EXPLICIT_SYMBOL", "shop/money.py:4-6 round_cents (defined here)"),
        ("Cart.total에서 버그 나는 것 같아", "EXPLICIT_SYMBOL", "shop/cart.py:6-7 Cart.total (defined here)"),
        ("explain roundCents", "EXPLICIT_SYMBOL", "shop/money.py:4-6 round_cents (defined here)"),
        ("tidy up shop.mailer", "EXPLICIT_SYMBOL", "shop/mailer.py (named)"),
        (r"look at shop\cart.py:10", "EXPLICIT_SYMBOL", "shop/cart.py:9-10 Cart.apply (line 10)"),
        ("where do we retry sending emails?", "SEMANTIC_CONCEPT", "shop/mailer.py:4-6 send_receipt (its words match)"),
        ("할인 쿠폰 만료 확인하는 부분", "SEMANTIC_CONCEPT", "shop/coupons.py:2-4 Coupon.is_expired (its words match)"),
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


@pytest.mark.parametrize("name", ["정산.py", "my file.py", "a+b.py", "[id].py", "2fa.py"])
@pytest.mark.parametrize(("saved", "typed"), [(str, str), (nfd, str), (str, nfd)])
def test_a_file_is_found_whatever_its_name_holds(shop, name, saved, typed):
    for other in (saved(name), "file.py", "b.py", "a.py"):
        shop.write(f"src/{other}", "x = 1\n")
    for prompt in (f"fix the bug in src/{name}", f"{name}에서 버그 고쳐줘"):
        first = shop.answer(typed(prompt)).pointers[0]
        assert (nfd(first.file.path), first.why) == (nfd(f"src/{name}"), "named")


@pytest.mark.parametrize(
    "ban",
    [
        "Never touch shop/money.py.",
        "Please don't edit cart.py, money.py or mailer.py!",
        "Do it without changing `money.py`.",
        "Leave shop/ alone.",
        "Never touch the shop folder.",
        "Do not modify shop/*.py",
        "shop/money.py는 수정하지 마세요.",
        "money.py 파일은 절대 건드리지 말고.",
    ],
)
def test_a_file_that_the_prompt_forbids_is_not_pointed_to(shop, ban):
    shop.write("till.py", "def round_cents_up(): ...\n")
    for request in ("Make round_cents round up.", "Make round_cents round up.\n\nIt loses cents.\n"):
        found = shop.find(f"{request} {ban}")
        assert "till.py" in found
        assert "shop/money.py" not in found


@pytest.mark.parametrize(
    "prompt",
    [
        "Don't change the rounding, just tidy money.py",
        "Don't touch cart.py but fix money.py",
        "why do we not edit money.py?",
    ],
)
def test_what_lies_outside_a_ban_is_still_found(shop, prompt):
    assert shop.find(prompt)[0] == "shop/money.py"


@pytest.mark.parametrize(
    "prompt",
    [
        "coupon 코드를 Docker secrets style로 읽어줘",
        "README는 edit 해줘, 쿠폰 만료 설명",
        "add an environment variable style lookup for coupons",
    ],
)
def test_an_ordinary_word_is_no_symbol(shop, prompt):
    shop.write("shop/term.py", "ENVIRONMENT = 1\ndef style(): ...\ndef edit(): ...\n")
    assert not [line for line in shop.text(prompt).split("\n") if "term.py" in line and "defined here" in line]


def test_a_pointer_spans_its_definition_and_no_more(shop):
    filler = "    x = 1\n" * 90
    shop.write(
        "shop/ship.py", f"def a(): ...\n# Sends it.\ndef send():\n{filler}    weigh(parcel, customs)\ndef b(): ...\n"
    )
    assert shop.text("where is a parcel weighed for customs").startswith("shop/ship.py:3-94 send (its words match)")


def test_asked_outright_it_fills_its_limit(shop):
    for number in range(30):
        shop.write(f"docs/{number}.md", "The total.\n")
    assert len(shop.find("explain Cart.total")) < 5
    assert len(Project().find("explain Cart.total", 25, "s1", True, lambda *_: None).pointers) == 25


def test_a_story_that_mentions_the_past_is_no_question_about_recent_work(shop):
    answer = shop.answer("Coupons worked earlier. I changed a file. Why does the discount expire at midnight?")
    assert (answer.trigger, answer.pointers[0].file.path) == ("SEMANTIC_CONCEPT", "shop/coupons.py")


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
