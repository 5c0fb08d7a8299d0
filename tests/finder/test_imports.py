"""Which files an import leads to."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st
from rig.trees import MemoryTree

from ctxsieve.core import jsonc
from ctxsieve.finder.languages.model import INDIRECT
from ctxsieve.finder.languages.resolvers import ImportGraph

PYTHON = {
    "src/shop/__init__.py": "from .cart import Cart as Basket\nfrom .every import *",
    "src/shop/cart.py": "class Cart: pass",
    "src/shop/every.py": "from . import *\nfrom .sub.tax import *",
    "src/shop/json.py": "",
    "src/shop/yaml.py": "",
    "src/shop/sub/__init__.py": "",
    "src/shop/sub/tax.py": "RATE = 1",
    "tools/pyproject.toml": "",
    "tools/kit/__init__.py": "",
    "tests/support.py": "",
    "tests/data/requests/__init__.py": "",
}
SCRIPT = {
    "base.json": '{/* shared */ "compilerOptions": {"baseUrl": "app", "paths": {"@/*": ["gone/*", "lib/*"],},}}',
    "app/tsconfig.json": '{"extends": "../base" // the root\n}',
    "app/lib/index.ts": "export * from './all'; export {default as Till} from './till'",
    "app/lib/all.ts": "export * from '.'; import {Cart} from './cart.js'; export {Cart as Basket}",
    "app/lib/cart.ts": "export class Cart {}",
    "app/lib/till.tsx": "export default () => 1",
    "app/old/index.js": "module.exports = require('./mid')",
    "app/old/mid.js": "const {pay} = require('./pay'); module.exports = {pay}",
    "app/old/pay.js": "exports.pay = () => 1",
    "app/old/react.js": "",
    "app/path.ts": "",
    "ui/package.json": '{"name": "@shop/ui", "main": "dist/main.js", "exports": {"./x/*": {"import": "./parts/*.js"}}, "imports": {"#knob": "./parts/knob.js"}}',
    "ui/src/main.ts": "",
    "ui/parts/knob.js": "",
    "bad/tsconfig.json": '{"extends": "./tsconfig.json", "compilerOptions": {"paths": 3}}',
    "bad/package.json": "{",
}
GO = {
    "go.mod": "module example.com/shop\n",
    "shop.go": "package shop\nfunc Open() {}\nfunc help() {}",
    "shop_test.go": "package shop\nfunc Fake() {}",
    "cart/cart.go": "package cart\ntype Cart struct{}",
    "cart/other.go": "package cart\nfunc Other() {}\nfunc help() {}\nfunc init() {}",
    "fmt/fmt.go": "package fmt\nfunc Println() {}",
    "tools/go.mod": "module example.com/kit // nested\n",
    "tools/cut/cut.go": "package cut\nfunc Cut() {}",
}
RUST = {
    "Cargo.toml": '[package]\nname = "my-shop"',
    "src/lib.rs": 'mod cart; pub mod till; #[path = "odd/place.rs"] mod moved; pub use cart::{item::*, Cart};',
    "src/cart.rs": "pub mod item; pub struct Cart;",
    "src/cart/item.rs": "pub struct Item;",
    "src/till/mod.rs": "pub fn open() {}",
    "src/odd/place.rs": "",
    "src/log.rs": "",
    "tests/common/mod.rs": "",
    "app/Cargo.toml": "broken = ",
}
JVM = {
    "main/shop/Cart.java": "package shop; class Cart { static class Line {} }",
    "main/shop/Till.java": "package shop; class Till {}",
    "main/shop/tax.kt": "package shop\nfun Int.taxed() = 1\n",
    "main/other/Cart.java": "package other; class Cart {}",
    "main/other/List.java": "package other; class List {}",
}
C = {
    "include/shop/all.h": '#include "cart.h"',
    "include/shop/cart.h": "struct cart { int n; }; void add(void);",
    "src/cart.c": "#include <shop/cart.h>\nvoid add(void) {}",
    "src/string.h": "",
}
CSHARP = {
    "Shop/Cart.cs": "namespace Shop; partial class Cart {}",
    "Shop/Tax.cs": "namespace Shop.Money { static class Tax {} }",
    "Shop/Mark.cs": "namespace Shop; class MarkAttribute {}",
    "Tests/GlobalUsings.cs": "global using Shop.Money;",
}
RUBY = {
    "lib/shop.rb": "module Shop\n autoload :Cart, 'shop/cart'\nend",
    "lib/shop/cart.rb": "module Shop\n class Cart; end\nend",
    "lib/shop/json.rb": "",
}
PHP = {
    "src/Cart.php": "<?php namespace Shop; class Cart {}",
    "src/Money/Tax.php": "<?php namespace Shop\\Money; class Tax {}",
    "src/Exception.php": "<?php namespace Shop; class Exception {}",
    "helpers.php": "<?php function help() {}",
}

# The project, a file added to it, its text, and its edges. A "~" marks an indirect one.
CASES = [
    (PYTHON, "tests/t.py", "from shop import cart", "src/shop/cart.py"),
    (PYTHON, "tests/t.py", "from shop import Basket", "src/shop/__init__.py ~src/shop/cart.py"),
    (PYTHON, "tests/t.py", "from shop import RATE, missing", "src/shop/__init__.py ~src/shop/sub/tax.py"),
    (PYTHON, "tests/t.py", "import shop as s\ns.Basket()", "src/shop/__init__.py ~src/shop/cart.py"),
    (PYTHON, "tests/t.py", "def f():\n import shop.sub.tax, support, kit", "src/shop/sub/tax.py tests/support.py tools/kit/__init__.py"),
    (PYTHON, "src/shop/sub/a.py", "from .. import json\nfrom .tax import *\nfrom ...... import x\nfrom . import a", "src/shop/json.py src/shop/sub/tax.py"),
    (PYTHON, "src/shop/a.py", "import json, yaml, requests", ""),
    (SCRIPT, "app/a.ts", "import {Basket} from './lib'", "~app/lib/cart.ts app/lib/index.ts"),
    (SCRIPT, "app/a.ts", "import * as lib from 'lib'; lib.Till", "app/lib/index.ts ~app/lib/till.tsx"),
    (SCRIPT, "app/a.ts", "import type {Cart} from '@/cart'; const f = () => import('./lib/till.js')", "app/lib/cart.ts app/lib/till.tsx"),
    (SCRIPT, "app/a.ts", "import pay = require('./old/pay'); export * as c from './lib/cart'", "app/lib/cart.ts app/old/pay.js"),
    (SCRIPT, "app/a.js", "const {pay: p} = require('./old')", "app/old/index.js ~app/old/pay.js"),
    (SCRIPT, "app/old/a.js", "import 'react'; import 'path'; import '../../../out'", ""),
    (SCRIPT, "app/a.ts", "import '@shop/ui'; import '@shop/ui/x/knob'", "ui/parts/knob.js ui/src/main.ts"),
    (SCRIPT, "ui/a.js", "import '#knob'", "ui/parts/knob.js"),
    (SCRIPT, "bad/a.ts", "import 'x'; import '#y'; import '.'", ""),
    (GO, "a.go", 'package shop\nimport ("fmt"; "example.com/shop/cart")\nvar c cart.Cart = help(fmt.Println, Fake)', "cart/cart.go shop.go"),
    (GO, "a_test.go", "package shop\nvar x = Fake()", "shop_test.go"),
    (GO, "a_test.go", 'package shop_test\nimport "example.com/shop"\nvar x = shop.Open(Fake)', "shop.go"),
    (GO, "cmd/a.go", 'package main\nimport (_ "example.com/shop/cart"; "example.com/kit/cut")\nvar x = cut.Cut()', "cart/other.go tools/cut/cut.go"),
    (RUST, "src/main.rs", "mod till; use log::info; use std::fmt;", "src/till/mod.rs"),
    (RUST, "src/till/a.rs", "use crate::{cart::{self, item::Item}, moved}; use super::open;", "src/cart.rs src/cart/item.rs src/odd/place.rs src/till/mod.rs"),
    (RUST, "src/cart/a.rs", "mod tests { use super::*; } fn f() { crate::till::open(); }", "src/till/mod.rs"),
    (RUST, "src/cart/a.rs", "use super::super::cart as c; use c::item::Item;", "src/cart.rs src/cart/item.rs"),
    (RUST, "app/src/main.rs", "use my_shop::{Cart, Item};", "~src/cart.rs ~src/cart/item.rs src/lib.rs"),
    (RUST, "tests/a.rs", "mod common; use crate::common::x;", "tests/common/mod.rs"),
    (JVM, "test/A.java", "package shop; import other.Cart; import java.util.List; class A { Cart c; Till t; int taxed; }", "main/other/Cart.java main/shop/Till.java"),
    (JVM, "A.java", "import shop.*; class A { Till t; other.List l; }", "main/other/List.java main/shop/Till.java"),
    (JVM, "A.java", "import shop.Cart.Line; import static shop.Till.*;", "main/shop/Cart.java main/shop/Till.java"),
    (JVM, "a.kt", "import shop.taxed\nimport shop.Cart as C\nimport other.*\nval l = List()\n", "main/other/List.java main/shop/Cart.java main/shop/tax.kt"),
    (C, "app/a.cpp", "#include <shop/all.h>\n#include <string.h>\ncart c;", "include/shop/all.h ~include/shop/cart.h"),
    (C, "app/a.c", '#include "shop/cart.h"\n#include "../src/string.h"', "include/shop/cart.h ~src/cart.c src/string.h"),
    (CSHARP, "A.cs", "using Shop; [Mark] class A { Cart c; Tax t; }", "Shop/Cart.cs Shop/Mark.cs"),
    (CSHARP, "A.cs", "using static Shop.Money.Tax; using C = Shop.Cart;", "Shop/Cart.cs Shop/Tax.cs"),
    (CSHARP, "Shop/A.cs", "namespace Shop.Web; class A { Cart c; Money.Tax t; }", "Shop/Cart.cs Shop/Tax.cs"),
    (CSHARP, "Shop/A.cs", "namespace Shop; partial class Cart {}", "Shop/Cart.cs"),
    (CSHARP, "Tests/A.cs", "class A { Tax t; }", "Shop/Tax.cs"),
    (RUBY, "test/a.rb", "require 'shop'\nShop::Cart.new", "lib/shop.rb ~lib/shop/cart.rb"),
    (RUBY, "lib/shop/a.rb", "require 'json'\nrequire_relative 'cart'", "lib/shop/cart.rb"),
    (PHP, "a.php", "<?php use Shop\\{Cart as C, Money\\Tax}; require_once __DIR__ . '/helpers.php';", "helpers.php src/Cart.php src/Money/Tax.php"),
    (PHP, "src/A.php", "<?php namespace Shop; use Exception; new Cart(new Money\\Tax(help()), new Exception);", "helpers.php src/Cart.php src/Money/Tax.php"),
    (PHP, "a.php", "<?php use Shop\\Money as M; new M\\Tax(new \\Shop\\Cart);", "src/Cart.php src/Money/Tax.php"),
    (PHP, "a.md", "use Shop\\Cart;", ""),
]  # fmt: skip


@pytest.mark.parametrize(("files", "path", "text", "expected"), CASES, ids=[case[1] for case in CASES])
def test_edges(files, path, text, expected):
    edges = ImportGraph(MemoryTree({**files, path: text})).edges(path)
    assert " ".join(f"~{file}" if edges[file] == INDIRECT else file for file in sorted(edges)) == expected


def test_extending_an_installed_config_does_not_inherit_the_roots():
    files = {"tsconfig.json": '{"compilerOptions": {"baseUrl": "."}}', "kit.ts": "", "app/a.ts": "import 'kit'"}
    assert list(ImportGraph(MemoryTree(files)).edges("app/a.ts")) == ["kit.ts"]
    assert not ImportGraph(MemoryTree(files | {"app/tsconfig.json": '{"extends": "@tsconfig/node"}'})).edges("app/a.ts")


def test_a_name_that_every_file_defines_links_none():
    files = {f"p{n}.java": "class Solution { Solution next; }" for n in range(101)}
    assert not ImportGraph(MemoryTree(files)).edges("p0.java")
    del files["p100.java"]
    assert len(ImportGraph(MemoryTree(files)).edges("p0.java")) == 99


WORDS = st.sampled_from(
    "name main exports imports extends references path compilerOptions paths baseUrl . .. * ./* #a kit".split()
)


@given(
    st.recursive(
        WORDS | st.none() | st.integers(), lambda inner: st.lists(inner) | st.dictionaries(WORDS, inner), max_leaves=8
    )
)
def test_a_manifest_may_hold_anything(value):
    keys = dict.fromkeys(["main", "exports", "imports", "extends", "references", "paths", "baseUrl"], value)
    text = json.dumps({"name": "kit", "compilerOptions": keys, **keys})
    files = {"package.json": text, "tsconfig.json": text, "b.ts": "", "a.ts": "import 'kit'; import '#a'; import './b'"}
    assert "b.ts" in ImportGraph(MemoryTree(files)).edges("a.ts")


def test_a_long_chain_of_re_exports_is_cut_short():
    files = {f"m{n}.py": f"from m{n + 1} import *" for n in range(1500)}
    files |= {"m1500.py": "x = 1", "a.py": "from m0 import x"}
    assert list(ImportGraph(MemoryTree(files)).edges("a.py")) == ["m0.py"]


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ('\ufeff{"a": [1, /* x */ ], // y\n}', {"a": [1]}),
        (r'["//", "/* */", ",]", "\"//"]', ["//", "/* */", ",]", '"//']),
    ],
)
def test_json_with_comments(text, value):
    assert jsonc.loads(text) == value
