"""Who calls X: the wordings, the languages, and what is said about the rest."""

import json
import re

import pytest
from rig.client import serve
from support import read, source

from ctxsieve.finder.languages.catalog import LANGUAGES, language_of
from ctxsieve.finder.languages.uses import uses_of

# In each sample, the lines that call `pay` are marked with the definition that they are in.
SAMPLES = {
    "a.py": """
from lib import pay
def pay(x):
    "pay(1)"
    return pay(x)  # @pay
class Till:
    @pay  # @Till
    def run(self, pay_later):
        # pay(2)
        repay(1, pay=2)
        print(*self.bank.pay(  # @Till.run
            3))
        return f"{pay(4)}"  # @Till.run
""",
    "a.js": """
import { pay } from './lib';
function pay(x) { /* pay(1) */ }
class Till {
  run() {
    log('pay(2)', `pay(3)`, /pay(4)/);
    this.bank?.pay(5); // @Till.run
    pay.call(this); // @Till.run
    return `${pay(6)}`; // @Till.run
  }
}
export { pay };
""",
    "a.ts": """
interface Bank { pay(x: number): void }
export function pay<T>(x: T) {} // pay(1)
const run = async () => {
  await pay<number>(1); // @run
  new lib.pay(); // @run
  const s = "pay(2)";
};
""",
    "a.tsx": """
function pay() { return <p>pay(1)</p> }
function Till() {
  pay(); // @Till
  return <lib.pay> {/* @Till */}
  </lib.pay>;
}
""",
    "a.go": """
package a
// pay(1)
func pay(x int) {}
type Bank interface { pay(x int) }
func (t *Till) run() {
    s := "pay(2)"
    defer t.bank.pay(3) // @Till.run
    pay[int](4) // @Till.run
}
""",
    "a.rs": """
use lib::pay;
/// pay(1)
fn pay(x: u8) {}
impl Till {
    fn run(&self) {
        let s = "pay(2)";
        lib::pay::<u8>(3); // @Till.run
        self.bank.pay(4); // @Till.run
        assert!(pay(5)); // @Till.run
        println!("pay(6)");
    }
}
""",
    "A.java": """
import static lib.Bank.pay;
class Till {
    /** pay(1) */
    void pay(int x) {}
    void run() {
        String s = "pay(2)";
        pay(3); // @Till.run
        bank.<T>pay(4); // @Till.run
    }
}
""",
    "a.kt": """
import lib.pay
fun pay(x: Int) {} // pay(1)
class Till {
    fun run() {
        val s = "pay(2)"
        if (!pay(3)) return // @Till.run
        bank?.pay { 4 } // @Till.run
        bank pay 5 // @Till.run
    }
}
""",
    "a.c": """
#include "pay.h"
int pay(int x);
int pay(int x) { return 0; /* pay(1) */ }
void run(void) {
    puts("pay(2)");
    pay(3); // @run
    bank->pay(4); // @run
}
""",
    "a.cpp": """
using lib::pay;
struct Bank { int pay(int x); };
int Bank::pay(int x) { return 0; } // pay(1)
void Till::run() {
    auto s = R"(pay(2))";
    lib::inner::pay<int>(3); // @Till.run
    bank.pay(4); // @Till.run
}
""",
    "A.cs": """
class Till {
    /// pay(1)
    void pay(int x) {}
    void Run() {
        var s = @"pay(2)";
        pay<int>(3); // @Till.Run
        bank?.pay(4); // @Till.Run
        s = $"{this.pay(5)}"; // @Till.Run
    }
}
""",
    "a.rb": """
require 'pay'
class Till
  def pay(x = 1); end # pay(1)
  def run
    puts 'pay(2)', :pay
    pay 3 # @Till.run
    bank&.pay # @Till.run
    total = pay # @Till.run
  end
  def other(pay)
    pay + 1
  end
end
""",
    "a.php": """<?php
use function Lib\\pay;
function pay($x) {} // pay(1)
class Till {
    function run($pay) {
        echo 'pay(2)', $pay(3);
        \\Lib\\pay(4); // @Till.run
        $this->bank?->pay(5); // @Till.run
        self::pay(6); // @Till.run
    }
}
""",
}


def sites(answer):
    results = [pointer.as_json() for pointer in answer.pointers]
    return [(each["path"], site["line"], site["within"]) for each in results for site in each.get("sites", [])]


def test_every_language_has_a_sample():
    assert set(map(language_of, SAMPLES)) == set(LANGUAGES)


@pytest.mark.parametrize("path", SAMPLES)
def test_each_call_and_nothing_else(shop, path):
    (shop.root / "shop/checkout.py").unlink()
    shop.write(path, SAMPLES[path])
    marks = [re.search(r"(?:#|//|/\*) @([\w.]+)", line) for line in SAMPLES[path].split("\n")]
    assert sites(shop.answer("who calls pay?")) == [(path, line, mark[1]) for line, mark in enumerate(marks, 1) if mark]


@pytest.mark.parametrize(
    ("language", "text"),
    [
        ("python", "from a import pay as give\ngive()"),
        ("typescript", "import { pay as give } from 'a'\ngive()"),
        ("rust", "use a::pay as give;\nfn f() { give() }"),
        ("kotlin", "import a.pay as give\nfun f() = give()"),
        ("php", "<?php use function A\\pay as give;\ngive();"),
    ],
)
def test_a_call_under_an_imported_name(language, text):
    assert uses_of("pay", language, text) == [(2, True, "")]


def test_a_generic_type_is_used_but_not_called():
    assert uses_of("Cart", "typescript", "let a: Cart<B>\nlet b: shop.Cart") == [(1, False, ""), (2, False, "shop")]


ASKING = """who calls round_cents?
Who's calling `round_cents()`
what calls round_cents
which functions call the round_cents helper?
callers of round_cents
find all callers of roundCents
list round_cents's callers
round_cents call sites
show me every call to money.round_cents
where is round_cents called?
where does round_cents get called from
is round_cents ever invoked?
does anything still call round_cents
where do we call round_cents
how many places call round_cents?
round_cents is called by whom?
who uses round_cents
where is round_cents used
usages of round_cents
round_cents 누가 호출해?
누가 round_cents를 부르나요
round_cents 호출하는 곳 찾아줘
round_cents 함수를 호출하는 함수들
round_cents는 어디서 호출돼?
round_cents가 호출되는 위치
round_cents의 호출부 보여줘
어디서 round_cents 쓰고 있어?
round_cents 사용처"""
NOT_ASKING = """what does round_cents call?
what is called by round_cents
how do I call round_cents
what happens when I call round_cents with None?
is round_cents safe to call from several threads?
what is round_cents used for?
add a function called round_cents
use round_cents in the mailer
who calls the pay service?
round_cents가 호출하는 함수
round_cents에서 호출하는 함수 목록
round_cents 호출하면 어디서 에러가 나?
round_cents 호출하는 방법"""


def test_wordings(shop):
    calls = [("shop/cart.py", 7, "Cart.total"), ("tests/test_money.py", 5, "test_it")]
    assert [prompt for prompt in ASKING.split("\n") if sites(shop.answer(prompt)) != calls] == []
    assert [prompt for prompt in NOT_ASKING.split("\n") if sites(shop.answer(prompt))] == []


def test_the_hook_the_command_and_the_tool(shop, ctx):
    rows = (
        "shop/money.py:4-6 round_cents (defined here)\n"
        "shop/cart.py:7 in Cart.total (1 of 2 calls to round_cents)\n"
        "tests/test_money.py:5 in test_it (1 of 2 calls to round_cents)"
    )
    assert ctx("find", "who calls round_cents?").text.strip() == rows
    assert shop.prompt("who calls round_cents?").endswith(rows)
    with serve() as server:
        assert server.call("ctx_find", query="who calls round_cents?") == rows
    found = json.loads(ctx("find", "--json", "who calls round_cents?").text)["results"][1]
    assert found["sites"] == [{"line": 7, "within": "Cart.total", "is_call": True, "by_name_alone": False}]


def test_the_hook_gives_a_call_in_a_file_that_has_been_read(shop, ctx):
    assert shop.find("round_cents")
    ctx.hook(read(shop.root / "shop/cart.py", source(8)))
    assert "shop/cart.py:7 in Cart.total" in shop.prompt("who calls round_cents?")


def test_a_match_by_name_alone_is_marked(shop):
    shop.write(
        "shop/bill.py",
        "class Bill:\n    def total(self): ...\n    def show(self, other):\n        self.total()\n"
        "        other.total()\n        Cart.total(other)\n        total()\n",
    )
    assert shop.text("who calls Bill.total?").split("\n")[1:] == [
        "shop/bill.py:4,5? in Bill.show (2 of 3 calls to total, those with ? by name alone)",
        "shop/checkout.py:6 in pay (1 of 3 calls to total, by name alone)",
    ]
    assert "(one of 2 definitions)" in shop.text("who calls total?")
    assert shop.text("who calls total in cart.py?").startswith("shop/cart.py:6-7 Cart.total (defined here)")


def test_a_library_function_a_callback_and_dead_code(shop):
    shop.write("shop/jobs.py", "from shop.mailer import send_receipt\n\nother.SMTP()\nJOBS = [send_receipt]\n")
    assert (
        shop.text("who calls smtplib.SMTP?") == "shop/mailer.py:6 in send_receipt (1 of 1 call to SMTP, by name alone)"
    )
    assert shop.text("who calls send_receipt?").split("\n") == [
        "shop/mailer.py:4-6 send_receipt (defined here; no call found)",
        "shop/jobs.py:4 in JOBS (uses send_receipt, no call)",
    ]


def test_rubys_marked_names(shop):
    shop.write("a.rb", "def paid?; end\ndef save; end\ndef save!; end\npaid?\nsave\nsave!\n")
    assert [sites(shop.answer(f"who calls {name}"))[0][1] for name in ("paid?", "save?", "save!")] == [4, 5, 6]


def test_what_is_left_out_is_counted(shop):
    for number in range(8):
        shop.write(f"shop/many_{number}.py", "from shop.money import round_cents\n" + "round_cents(1)\n" * 40)
    answer = shop.answer("who calls round_cents?", limit=3)
    assert answer.more == 8
    assert re.fullmatch(
        r"shop/many_0.py:2(,\d+)+ \+\d+ more \(40 of 322 calls to round_cents\)", str(answer.pointers[2])
    )

    for number in range(8):
        shop.write(f"shop/many_{number}.py", "from shop.money import round_cents\nround_cents(1)\n" + " \n" * 60_000)
    rows = shop.text("who calls round_cents?").split("\n")
    assert rows[0].endswith("(defined here; 5 files with this name not checked, ctx_find checks more)")
    assert rows[1].endswith("(1 of 5+ calls to round_cents)")


def test_lines_are_true_while_the_index_is_behind(shop):
    shop.find("anything")
    shop.write(
        "shop/cart.py", "from shop import round_cents\r\n\r\ndef moved():\r\n  round_cents(1)\r\n".encode("utf-16")
    )
    shop.write("shop/money.py", "\n" * 50 + "def round_cents(): ...\n")
    shop.write(".claude/settings.json", json.dumps({"permissions": {"deny": ["Read(test_money.py)"]}}))
    assert shop.prompt("who calls round_cents?").split("\n")[1:] == [
        "shop/money.py round_cents (defined here)",
        "shop/cart.py:4 in moved (1 of 1 call to round_cents)",
    ]
    assert shop.started
