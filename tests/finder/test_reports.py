"""Long prompts: bug reports, with their pasted code and tracebacks."""

import pytest

from ctxsieve.finder.query.report import Report

SNIPPET = "```python\nrows = next(load_rows())\nnoise = randn(3)\nprint(next(rows), randn(2))\n```"


def traceback(*frames):
    lines = "".join(f'  File "{path}", line {line}, in {function}\n' for path, line, function in frames)
    return f"Traceback (most recent call last):\n{lines}TypeError: no"


def test_the_parts_of_a_report():
    report = Report(
        "Fix this:\n# Coupons never expire\n<!-- Describe the problem -->\nThey should stop at midnight.\n"
        "```\nit is in a fence\n```\n>>> so is this\nx = Coupon(end=3)\nWho calls it?"
    )
    assert report.title == "Fix this:\n# Coupons never expire\n"
    assert report.prose == "They should stop at midnight.\nWho calls it?"
    assert report.pasted == "it is in a fence\n>>> so is this\nx = Coupon(end=3)"
    assert report.question == "Who calls it?"


def test_the_title_of_one_long_paragraph_is_its_first_sentence():
    assert Report("Coupons never expire. " + "It goes on and on. " * 20).title == "Coupons never expire. "


@pytest.mark.parametrize("title", ["Discounts do not expire at midnight", "할인 쿠폰이 자정에 만료되지 않습니다"])
def test_the_title_outweighs_the_names_in_pasted_code(shop, title):
    shop.write("shop/helpers.py", "def next(rows): ...\ndef randn(size): ...\ndef load_rows(): ...\n")
    first = shop.answer(f"{title}\n\nTo see it, run:\n{SNIPPET}").pointers[0]
    assert str(first) == "shop/coupons.py:2-4 Coupon.is_expired (its words match)"


def test_a_traceback_leads_to_the_projects_innermost_frame(shop):
    frames = [("/srv/app/shop/checkout.py", 6, "pay"), ("/srv/app/shop/cart.py", 7, "total")]
    assert shop.text(traceback(*frames, ("/v/site-packages/other/money.py", 5, "f"))).split("\n")[:2] == [
        "shop/cart.py:6-7 Cart.total (line 7)",
        "shop/checkout.py:4-6 pay (line 6)",
    ]


def test_outside_python_the_innermost_frame_comes_first(shop):
    for name in ("inner", "outer"):
        shop.write(f"web/{name}.js", f"function {name}() {{\n  go();\n}}\n")
    pasted = "TypeError: no\n    at inner (/srv/web/inner.js:2:3)\n    at outer (/srv/web/outer.js:2:3)"
    assert shop.text(pasted).split("\n")[:2] == ["web/inner.js:1-3 inner (line 2)", "web/outer.js:1-3 outer (line 2)"]


def test_a_frame_in_an_installed_copy_leads_to_its_function_and_not_to_its_line(shop):
    first = shop.answer(traceback(("/v/lib/python3.9/site-packages/shop/cart.py", 7, "apply"))).pointers[0]
    assert str(first) == "shop/cart.py:9-10 Cart.apply (named)"


def test_a_link_to_a_line_of_the_project(shop):
    report = "This is wrong\n\nSee https://example.com/me/shop/blob/1a2b3c/shop/cart.py#L10 for it."
    assert str(shop.answer(report).pointers[0]) == "shop/cart.py:9-10 Cart.apply (line 10)"


def test_a_report_may_end_by_asking_for_callers(shop):
    assert shop.answer("Totals are off.\nI want to rewrite it.\nWho calls round_cents?").trigger == "IMPLICIT_CONTEXT"


def test_a_long_prompt_about_no_code_gets_nothing(shop):
    assert shop.find("Thanks, that looks good.\n\nWrite me a haiku about autumn,\nand a note to my manager.") == []
