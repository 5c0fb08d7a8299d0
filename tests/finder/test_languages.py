"""What each language's query finds."""

import json
import random
import subprocess
import sys

import pytest
from rig.trees import MemoryTree

from ctxsieve.finder.languages import trees
from ctxsieve.finder.languages.catalog import LANGUAGES, language_of
from ctxsieve.finder.languages.model import Import, Symbol
from ctxsieve.finder.languages.parsing import parse
from ctxsieve.finder.languages.resolvers import ImportGraph

# Each sample uses `used` in code and `prose` only in comments and strings. No `local` is a symbol.
SAMPLES = {
    "a.py": (
        '''import os.path, b as c
LIMIT = 1  # prose
a, b = f"prose {used}", "prose"
try:
    def fast(): local = 1
except ImportError:
    pass
class Shop:
    """prose"""
    size: int = 0
    class Meta: pass
    @property
    async def 합계(self):
        def local(): pass
type Id = int
''',
        "constant LIMIT, variable a, variable b, function fast, class Shop, variable Shop.size, class Shop.Meta, method Shop.합계, type Id",
    ),
    "a.js": (
        """const fs = require('prose'), part = require('x').part;  // prose
const add = () => { const local = `prose ${used}`; }, MAX = /prose/;
(function () { function inner() { var local; } })();
(function (root, factory) {})(this, function () { function made() {} });
function Old() {}
Old.prototype.run = function () { function local() {} };
exports.save = async () => <b>prose</b>;
module.exports.load = function () {};
module.exports = function whole() {};
const api = { get() {}, put: () => {}, size: 1 };
export default class Shop { count = 0; open = () => {}; static close() {} }
describe('prose', () => { function local() {} });
for (let local = 0;;) {}
""",
        "function add, constant MAX, function inner, function made, function Old, method Old.run, function save, function load, function whole, "
        "variable api, method api.get, method api.put, class Shop, variable Shop.count, method Shop.open, method Shop.close",
    ),
    "a.ts": (
        """import type { A } from 'prose';
export interface Store { get(): used }
type Id = 'prose';
enum Mode { On }
namespace Tools { export function cut(a: string): void; export function cut(a) { let local; } }
export abstract class Base<T> { abstract run(): void; private size = 1 }
declare function outside(): void;
""",
        "type Store, method Store.get, type Id, type Mode, module Tools, function cut, class Base, method Base.run, variable Base.size, function outside",
    ),
    "a.tsx": ("export const Page = (p: Props) => <p title='prose'>prose {p.used}</p>;", "function Page"),
    "a.go": (
        """package shop // prose
import "prose"
const (A, B = 1, used)
var run = func() { var local = `prose` }
var _ = 1
type Cart[T any] struct{}
type Store interface { Get() }
func (c *Cart[T]) Add() { type local int }
func New() {}
""",
        "constant A, constant B, variable run, class Cart, type Store, method Store.Get, method Cart.Add, function New",
    ),
    "a.rs": (
        """/// prose
mod elsewhere;
const MAX: &str = "prose";
struct Cart<T>(T);
trait Store { fn get(&self); }
impl<T> Store for &shop::Cart<T> { fn get(&self) { fn local() { used(r"prose") } } }
mod inner { pub enum Mode {} fn help() {} }
macro_rules! shout { () => {} }
""",
        "constant MAX, class Cart, type Store, method Store.get, method Cart.get, module inner, type Mode, function help, function shout",
    ),
    "A.java": (
        """package a.b; /* prose */
class Cart { static final String NAME = "prose"; Cart() {} void add() { class local {} used(); }
  Runnable task = new Runnable() { public void local() {} };
  enum Mode { ON } }
interface Store { void get(); }
record Point(int x) {}
""",
        "class Cart, constant Cart.NAME, method Cart.Cart, method Cart.add, variable Cart.task, type Cart.Mode, constant Mode.ON, type Store, method Store.get, class Point",
    ),
    "a.kt": (
        """package a.b // prose
interface Store { fun get() }
class Cart(val size: Int, local: Int) {
  init { val local = "prose ${used}" }
  companion object {
    fun make() {}
  }
}
enum class Mode { ON }
object Registry
typealias Id = Int
fun <T> List<T>.second() = 1
const val MAX = 1
""",
        "type Store, method Store.get, class Cart, variable Cart.size, method Cart.make, type Mode, constant Mode.ON, class Registry, type Id, function second, constant MAX",
    ),
    "a.c": (
        """#include <prose.h>
#ifndef GUARD
#define GUARD
#define MAX 1
#define TWICE(x) x
int declared(void); /* prose */
extern int outside;
static char *label = "prose";
struct cart { int size; };
typedef int (*handler)(int);
char **names(struct cart *c) { int local = used; }
#endif
""",
        "constant MAX, function TWICE, variable label, class cart, type handler, function names",
    ),
    "a.cpp": (
        """namespace shop {
template <class T> class Cart { int size; void declared(); Cart() {} };
template <class T> int& Cart<T>::add() { int local = used(R"(prose)"); }
void outer::Till::open() {}
using Id = int;
class EXPORT Store final : Base { virtual void get() = 0; };
TEST(Cart, Adds) { int local; }
}
""",
        "class Cart, variable Cart.size, method Cart.Cart, method Cart.add, method Till.open, type Id, class Store",
    ),
    "a.cs": (
        """namespace A { // prose
class Cart { const int Max = 1; int Size { get { var local = 1; } } Cart() {} void Add() { void local() {} F($"prose {used}", @"prose"); } }
interface IStore { void Get(); }
record Point(int X);
}
""",
        "class Cart, constant Cart.Max, variable Cart.Size, method Cart.Cart, method Cart.Add, type IStore, method IStore.Get, class Point",
    ),
    "a.rb": (
        """module Shop # prose
  class Sales::Cart < Base
    MAX = "prose #{used}"
    attr_reader :size
    def empty?; local = 1; end
    def self.make; end
  end
  def help; end
end
""",
        "module Shop, class Cart, constant Cart.MAX, variable Cart.size, method Cart.empty?, method Cart.make, function help",
    ),
    "a.php": (
        """prose <?php namespace A; // prose
const MAX = 'prose';
class Cart { public $size; function add() { function local() {} return "prose $used"; } }
interface Store {}
function help() {}
""",
        "constant MAX, class Cart, variable Cart.size, method Cart.add, type Store, function help",
    ),
}


def test_every_language_has_a_sample():
    assert {language_of(path) for path in SAMPLES} == set(LANGUAGES)


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
@pytest.mark.parametrize("path", SAMPLES)
def test_symbols_and_references(path, newline):
    text, expected = SAMPLES[path]
    parsed = parse(path, text.replace("\n", newline))
    found = [f"{s.kind} {s.parent}.{s.name}" if s.parent else f"{s.kind} {s.name}" for s in parsed.symbols]
    assert ", ".join(found) == expected
    assert parsed.references & {"used", "prose"} == {"used"}
    assert [Import(*json.loads(json.dumps(i))) for i in parsed.imports] == parsed.imports


@pytest.mark.parametrize(
    ("path", "text", "symbol"),
    [
        ("a.py", "\ufeff# é\n" + "\n" * 300 + "def f():\n    pass\n\n", Symbol("f", "function", 302, 303, "")),
        ("a.c", "\n#define A 1\nint f();\n", Symbol("A", "constant", 2, 2, "")),
    ],
)
def test_lines(path, text, symbol):
    assert parse(path, text).symbols == [symbol]


@pytest.mark.parametrize(
    ("path", "text", "package"),
    [
        ("a.go", "package shop", "shop"),
        ("A.java", "package a.b;", "a.b"),
        ("a.kt", "package a.b\n", "a.b"),
        ("a.cs", "namespace A.B;", "A.B"),
        ("a.cs", "namespace A { namespace B {} } namespace C {}", "A.B"),
        ("a.php", "<?php namespace A\\B;", "A\\B"),
        ("a.py", "", ""),
    ],
)
def test_package(path, text, package):
    assert parse(path, text).package == package


@pytest.mark.parametrize("path", ["README.md", "go", "a.py/Makefile"])
def test_other_files_have_no_language(path):
    assert (language_of(path), parse(path, "x = 1")) == ("", None)


def test_naming_a_language_loads_no_parser():
    code = "import sys, ctxsieve.finder.languages.parsing as p; p.language_of('a.py'); sys.exit('tree_sitter' in sys.modules)"
    subprocess.run([sys.executable, "-c", code], check=True)


@pytest.mark.parametrize("path", SAMPLES)
def test_broken_code_is_read_as_far_as_it_goes(path):
    text = SAMPLES[path][0]
    for cut in range(0, len(text), 11):
        assert parse(path, text[:cut] + "\0\udc80" + text[cut + 5 :]) is not None


@pytest.mark.parametrize(
    ("path", "text"),
    [
        ("a.js", "x=" + "[" * 20_000 + "]" * 20_000),
        ("a.js", "a" + ".b()" * 20_000),
        ("a.js", "function f(){};" * 10_000),
        ("a.js", "(" * 100_000),
        ("a.rs", "use " + "a::{" * 5_000 + "b" + "}" * 5_000 + ";"),
    ],
    ids=["nested", "chained", "minified", "unclosed", "use-lists"],
)
def test_extreme_shapes_are_read(path, text):
    assert parse(path, text) is not None


def test_a_file_that_its_grammar_chokes_on_keeps_its_plain_definitions(monkeypatch):
    monkeypatch.setattr(trees, "SECONDS_PER_MB", 0)
    parsed = parse("a.kt", "fun first() = second()\n" + "/* " * 300_000)  # hours, if nothing stopped it
    assert (parsed.symbols[0][:3], "second" in parsed.references) == (("first", "function", 1), True)


def test_any_mix_of_samples_and_signs_has_true_lines_and_resolves():
    rng = random.Random(1)
    signs = [*"{}()[]<>\"';,.:=@#$`/*\\ \n가", "/*", "::", "import ", "use ", "../"]
    for _ in range(25):
        files = {}
        for path, (text, *_) in SAMPLES.items():
            cut = rng.randrange(len(text))
            files[path] = text[:cut] + "".join(rng.choices(signs, k=5)) + text[cut + rng.randrange(9) :]
        tree = MemoryTree(files)
        for path, text in files.items():
            assert all(1 <= s.start <= s.end <= text.count("\n") + 1 for s in tree.parsed[path].symbols)
            assert ImportGraph(tree).edges(path).keys() <= files.keys() - {path}


def test_a_run_of_unclosed_brackets_is_not_given_to_the_grammar():
    parsed = parse("A.java", "import a.B;\nclass Kept {\n}\n" + "a<" * 6000)
    assert ([symbol.name for symbol in parsed.symbols], parsed.imports) == (["Kept"], [])
