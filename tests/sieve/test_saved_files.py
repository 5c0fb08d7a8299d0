"""Files as people and spreadsheets really save them. A summary of one is never wrong."""

import csv
import io
import json
import re

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import assert_faithful, digest, handle_in, read, shortened, source

from ctxsieve.conversation.mentions import Mentions
from ctxsieve.sieve.folding.blocks import language_of
from ctxsieve.sieve.folding.fold import folds

NAMES = ["order", "상태", "amount"]
ROWS = [
    [f"주문-{n}", ("결제가 모두 완료되었습니다", "배송을 아직 기다리고 있습니다")[n % 2], n + 5] for n in range(700)
]
RECORDS = [dict(zip(NAMES, row, strict=True)) for row in ROWS]


def table(rows, separator=","):
    text = io.StringIO()
    csv.writer(text, delimiter=separator, lineterminator="\n").writerows(rows)
    return text.getvalue()


def notes(shown):
    return "\n".join(re.findall("» .*", shown))


def column(cells):
    """What a digest says of a column that holds these cells."""
    rows = [[f"row-{n}-{'x' * 20}", cell] for n, cell in enumerate(cells)]
    return "".join(re.findall("» value: (.*)", digest(table([["name", "value"], *rows], ";"))))


FILES = {
    "a.csv": table([NAMES, *ROWS]),
    "a.TSV": table([NAMES, *ROWS], "\t"),
    "a.json": json.dumps(RECORDS, indent=1, ensure_ascii=False) + "\n",
    "a.JSONL": "".join(json.dumps(record, ensure_ascii=False) + "\n" for record in RECORDS),
}
SAVED_FORMS = [
    ("\n", "utf-8-sig"),
    ("\r\n", "utf-8"),
    ("\r", "utf-8"),
    ("\r\n", "utf-16"),
    ("\r", "utf-16"),
    ("\r\n", "cp949"),
]


@pytest.mark.parametrize("name", FILES)
@pytest.mark.parametrize(("end", "encoding"), SAVED_FORMS)
def test_encodings_and_line_ends_change_nothing_below_the_header(name, end, encoding):
    clean = digest(FILES[name], f"cat {name}")
    assert "5 to 704" in clean
    saved = digest(FILES[name].replace("\n", end).encode(encoding), f"cat {name}")
    assert saved.partition("\n")[2] == clean.partition("\n")[2]


@pytest.mark.parametrize("name", FILES)
@pytest.mark.parametrize(("start", "end"), [("\ufeff", "\r\n"), ("", "\r")])
def test_a_read_gives_the_same_summary(ctx, project, name, start, end):
    shown = ctx.replaced(read(project / name, start + FILES[name].replace("\n", end)))["file"]["content"]
    assert notes(shown) == notes(digest(FILES[name]))


def test_lines_that_end_in_a_carriage_return_have_numbers_and_keep_their_bytes(ctx):
    raw = FILES["a.csv"].replace("\n", "\r").encode()
    handle = ctx.store(raw)
    assert ctx("show", handle, "--lines", "3-3").text.count("주문-") == 1
    assert "3: 주문-1," in ctx("search", "--source", handle, "주문-1").text
    assert ctx("show", handle, "--raw").stdout == raw


@pytest.mark.parametrize(
    ("text", "count"),
    [
        ("sep=;\n" + table([NAMES, *ROWS], ";"), "700 rows after line 2, 3 columns\n"),
        (table([["Orders", "March", "", "", ""], [""] * 5] + [[*row, "", ""] for row in (NAMES, *ROWS)]), "700 rows after line 3, 3 columns\n"),
        (table([NAMES, *ROWS]).replace("\n", "\n,,\n\n"), "700 rows after line 1, 3 columns\n"),
        (table([NAMES, *ROWS]).replace("주문-1", '3" disk '), "700 rows after line 1, 3 columns\n"),
        (table([NAMES, *ROWS], "\t").replace("주문-1", '"open '), "700 rows after line 1, 3 columns\n"),
        (table([NAMES, *([a + "\nb\nc|d", b, c] for a, b, c in ROWS)], "|"), "700 rows after line 1, 3 columns\n"),
        (table([NAMES, ["a\n" * 50, "x", 9], ["y, " * 3000, "x", 9], *ROWS]), "702 rows after line 1, 3 columns\n"),
        (table([NAMES, *ROWS, ["short"], ["Grand Total:", "", 99_999]]), "700 rows after line 1, 3 columns; not counted: 2 lines"),
        (table([NAMES, *ROWS]) * 2, "1,400 rows after line 1, 3 columns; not counted: 1 line"),
    ],
    ids=["sep", "padded", "empty rows", "inches", "open quotes", "breaks", "big cells", "footer", "twice"],
)  # fmt: skip
def test_rows_are_counted_truly(text, count):
    shown = digest(text)
    assert f"table of {count}" in shown
    assert "amount: 5 to 704\n" in shown
    assert_faithful(shown, text)


_CELLS = st.text(alphabet='ab ,;"\n\t', max_size=6).map("x{}".format)


@given(st.lists(_CELLS, min_size=1, max_size=9), st.sampled_from(",;\t"))
def test_whatever_the_cells_hold_the_count_and_the_range_are_true(cells, separator):
    rows = [[f"order-number-{n}", cells[n % len(cells)], n] for n in range(300)]
    shown = digest(table([["name", "note", "size"], *rows], separator))
    assert "table of 300 rows after line 1, 3 columns\n" in shown
    assert "size: 0 to 299\n" in shown


@pytest.mark.parametrize(
    ("spell", "summary"),
    [
        (lambda n: f"{n * 9.5:,.2f}".translate(str.maketrans(",.", ".,")), "9,50 to 2.840,50"),
        (lambda n: f"{n * 9.5:,.1f}".replace(",", "\xa0"), "9.5 to 2 840.5"),
        (lambda n: f"0,{n:03}" if n > 9 else f"{n},5", "0,010 to 9,5"),
        (lambda n: f"(${n}.00)" if n < 9 else f"${n}.00", "($8.00) to $299.00"),
        (lambda n: f"{n * 10:,}".replace(",", "."), "1.000 to 990 if the decimal mark is a point, else 10 to 2.990"),
        (lambda n: str(10**20 - n), f"{10**20 - 299} to {10**20 - 1}"),
        (lambda n: "about 900" if n == 7 else str(n), "1 to 299, and 1 not read as numbers"),
        (lambda n: f"2026/{n % 12 + 1}/{n % 25 + 1}", "2026/1/2 to 2026/12/25"),
        (lambda n: f"1000-{n}", ""),
    ],
)
def test_a_range_is_true_however_its_values_are_spelt(spell, summary):
    assert column(map(spell, range(1, 300))).replace("\xa0", " ") == summary


def test_long_and_broken_json_lines_are_accounted_for():
    text = FILES["a.JSONL"] + json.dumps({"order": "x" * 9000, "amount": 9999}) + '\n{"order": "cut\n'
    assert re.search(r"701 records and 1 other line;.*amount: 5 to 9999", digest(text), re.DOTALL)


def test_a_page_of_json_that_is_cut_off_is_reported():
    assert "cut off or broken after 2 whole values" in digest(FILES["a.json"] * 2 + FILES["a.json"][:900])


def test_json_may_start_indented():
    assert "700 objects" in digest("\n  " + FILES["a.json"])


def test_neither_a_key_nor_a_line_can_pass_for_a_part_of_the_digest():
    text = json.dumps({"a\nb": 1, "rows": RECORDS}) + "\n"
    assert_faithful(digest(text), text)
    assert digest("step done\n" * 900 + "[…5-9] error\n[…7]\n").endswith("\n […5-9] error\n […7]\n")


def test_a_read_of_saved_search_hits_gives_true_line_numbers(ctx, project):
    lines = [f"src/part_{n // 40}.py:{n + 1}:    total = weigh(order, {n})" for n in range(600)]
    shown = ctx.replaced(read(project / "hits.log", "\n".join(lines)))["file"]["content"]
    quoted = re.findall(r"\[ctx\] line (\d+): (.*)", shown)
    assert quoted
    assert all(lines[int(number) - 1] == text for number, text in quoted)
    assert handle_in(shown)


@pytest.mark.parametrize("first", ["FFFF          [ 14%]\n", "MODULE REFERENCE\n"])
def test_not_every_line_in_capitals_is_a_header(first):
    text = first + "".join(f"step {n} of the run\n" for n in range(400))
    assert "table of" not in shortened(text)


@pytest.mark.parametrize(("start", "end"), [("\ufeff", "\n"), ("", "\r\n")])
def test_source_folds_the_same_however_it_is_saved(start, end):
    def folded(text):
        return folds(text.split("\n"), language_of("A.PY"), Mentions(set(), set(), set()))

    text = '"""Title.\n' + "More words about this module and what it does.\n" * 5 + '"""\n' + source()
    assert folded(start + text.replace("\n", end)) == folded(text)
    assert folded(text)[0] == range(1, 6)


def test_an_extension_may_end_in_a_digit():
    assert language_of("build.ps1") is language_of("build.sh") is not None
