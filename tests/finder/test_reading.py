"""`ctx read` and `ctx_read`."""

import json

import pytest
from rig.client import serve
from support import after, bash, posix_only

from ctxsieve.core.errors import CtxError
from ctxsieve.finder import reading
from ctxsieve.finder.languages.catalog import LANGUAGES, language_of

CART = '''RATE = 1  # not about Cart
class Cart:
    # 장바구니의 합계를 계산합니다
    @cached(
        60,
    )  # seconds

    def total(self):
        """부가세를 포함한 금액입니다."""

    class Meta:
        def name(self): ...

class Bill:
    @property
    def total(self): ...
    @total.setter
    def total(self, value): ...
'''
OUTLINE = """[ctx] cart.py: 18 lines
1 constant RATE
2-12 class Cart
  3-9 method total
  11-12 class Meta
    12 method name
14-18 class Bill
  15-16 method total
  17-18 method total"""
# The text before the definition of `pay`, the definition, and the text after it.
SAMPLES = {
    "a.py": ('x = """\n# no comment"""\n', "# Pays.\n@a\ndef pay(): ...", ""),
    "a.js": ("// Other.\n\n", "/**\n * Pays.\n */\nexport const pay = () => {\n};", ""),
    "a.ts": ("class A {\n  @Input() b: string;\n", "  /** Pays. */\n  @a({\n  })\n  pay() {}", "\n}"),
    "a.tsx": ("f(); // other\n", "export default function pay() {\n  return <p/>;\n}", ""),
    "a.go": ("package a\n", "// Pays.\n// Twice.\nfunc (a *A) pay() {\n}", ""),
    "a.rs": ("impl A {\n", "    /// Pays.\n    #[inline]\n    fn pay() {}", "\n}"),
    "A.java": ("class A {\n  @B int b;\n", "  /** Pays. */\n  @Override\n  void pay() {}", "\n}"),
    "a.kt": ("val b = 1\n", '/** Pays. */\n@Deprecated("x")\nfun pay() {\n}', ""),
    "a.c": ("int b;\n", "/* Pays. */\nstatic int\npay(void)\n{\n}", ""),
    "a.cpp": ("int b;\n", "// Pays.\ntemplate <class T,\n  class U>\nvoid A::pay() {}", ""),
    "A.cs": ("class A {\n", "  /// Pays.\n  [Obsolete]\n  void pay() {}", "\n}"),
    "a.rb": ("module M\n  class A\n", "    # Pays.\n    def pay\n    end", "\n  end\nend"),
    "a.php": ("<?php\nclass A {\n", "  /** Pays. */\n  #[Pure]\n  function pay() {}", "\n}"),
}


@pytest.fixture
def read(project):
    def run(name, text, symbol=""):
        (project / name).write_bytes(text.encode() if isinstance(text, str) else text)
        return reading.render(reading.read(str(project / name), name, symbol))

    return run


def test_every_language_has_a_sample():
    assert set(map(language_of, SAMPLES)) == set(LANGUAGES)


@pytest.mark.parametrize("name", SAMPLES)
def test_a_definition_comes_with_its_decorators_and_comment(read, name):
    before, definition, _ = SAMPLES[name]
    numbered = [f"{number}: {line}" for number, line in enumerate(definition.split("\n"), before.count("\n") + 1)]
    assert read(name, "".join(SAMPLES[name]) + "\n", "pay").split("\n")[1:] == numbered


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-be", "cp949"])
@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
def test_encodings_and_line_ends(read, encoding, line_end):
    data = CART.replace("\n", line_end).encode(encoding)
    assert read("cart.py", data) == OUTLINE
    assert read("cart.py", data, "Cart.total") == read("cart.py", CART, "Cart.total")


def test_names(read):
    for symbol in ("name", "Meta.name", "Cart.Meta.name", "Meta::name()", "meta#NAME"):
        assert read("cart.py", CART, symbol).startswith("[ctx] cart.py:12-12 Cart.Meta.name\n12: ")
    assert read("cart.py", CART, "Bill.total").count("[ctx]") == 2
    assert read("cart.py", CART + "def total(): ...\n", "total").startswith("[ctx] cart.py:19-19 total")
    with pytest.raises(CtxError, match=r"ambiguous.*\n3-9 Cart.total\n15-16 Bill.total"):
        read("cart.py", CART, "total")
    with pytest.raises(CtxError, match=r"nearest are:\n3-9 Cart.total"):
        read("cart.py", CART, "Cart.totl")


def test_markdown(read):
    text = "# Shop\n\n## `ctx` set-up\n```\n# no\n```\n### Notes\n\n## Use\n### Notes\nHello\n"
    assert read("a.md", text).split("\n")[1:4] == ["1-11 Shop", "  3-7 `ctx` set-up", "    7 Notes"]
    assert read("a.md", text, "use > notes") == "[ctx] a.md:10-11 Shop > Use > Notes\n10: ### Notes\n11: Hello"
    assert read("a.md", text, "## ctx set-up").startswith("[ctx] a.md:3-7 ")


def test_every_gap_is_marked(read):
    methods = "class A:\n" + "".join(f"    def method_{number}(self): ...\n" for number in range(2000))
    assert read("a.py", methods).endswith(
        "1-2001 class A\n[ctx] Not listed: 2,000 inner parts. Ask for what holds them."
    )
    shown = read("a.py", methods, "A")
    assert "Ask for one of its parts:\n2 method method_0\n" in shown
    assert "more, from line" in shown
    *_, last, gap = read("a.py", "def f():\n" + "    print(1)\n" * 3000, "f").split("\n")
    assert gap.startswith(f"[ctx] Lines {int(last.partition(':')[0]) + 1}-3001 are not shown")
    assert "could not be parsed" in read("a.py", "def f(): ...\ndef (:\n")
    assert read("a.py", "") == "[ctx] a.py: 0 lines, nothing to outline"


@pytest.mark.parametrize(
    ("name", "data", "cause"),
    [
        ("a.py", bytes(range(256)) * 9, "binary"),
        ("a.py", "#\n" * 1_100_000, "over the limit"),
        ("a.lua", "x", "none of"),
    ],
    ids=["binary", "huge", "unsupported"],
)
def test_what_cannot_be_read(read, name, data, cause):
    with pytest.raises(CtxError, match=cause):
        read(name, data)


def test_the_command_and_the_tool_need_no_index(ctx, project, data):
    (project / "shop").mkdir()
    (project / "shop/cart.py").write_text(CART, encoding="utf-8")
    assert ctx("read", "cart.py", cwd=project / "shop").text.strip() == OUTLINE
    assert json.loads(ctx("read", "--json", "shop/cart.py", "RATE").text)["symbols"] == [
        {"symbol": "RATE", "kind": "constant", "start_line": 1, "end_line": 1, "text": CART.split("\n")[0]}
    ]
    assert "is a folder" in ctx("read", "shop", status=1).errors
    with serve() as server:
        assert server.call("ctx_read", path="shop/cart.py") == OUTLINE.replace("cart.py", "shop/cart.py")
        assert "ambiguous" in server.call("ctx_read", path="shop/cart.py", symbol="total", fails=True)
        assert "no file" in server.call("ctx_read", path="none.py", fails=True)
    assert not list(data.rglob("code-*"))


@posix_only
def test_the_users_rules_hold(ctx, project, home):
    for path in (home / "outside.py", project / "denied.py", project / "asked.py"):
        path.write_text("def payroll(): ...\n", encoding="utf-8")
    (project / "out.py").symlink_to(home / "outside.py")
    (project / "link.py").symlink_to(project / "denied.py")
    (project / ".claude").mkdir()
    rules = {"permissions": {"deny": ["Read(./denied.py)"], "ask": ["Read(./asked.py)"]}}
    (project / ".claude/settings.json").write_text(json.dumps(rules), encoding="utf-8")
    causes = {
        "~/outside.py": "outside",
        "out.py": "outside",
        "denied.py": "rule",
        "link.py": "rule",
        "asked.py": "rule",
    }
    with serve() as server:
        for path, cause in causes.items():
            assert cause in server.call("ctx_read", path=path, fails=True).replace(path, "")
            assert cause in ctx("read", path, status=1).errors.replace(path, "")


def test_the_sieve_leaves_the_reply_alone(read, ctx):
    text = read("a.py", "def f():\n" + "    print('the same line')\n" * 600, "f")
    for _ in range(2):
        for payload in (
            bash("ctx read a.py f", text),
            after("mcp__ctx__ctx_read", {"path": "a.py", "symbol": "f"}, [{"type": "text", "text": text}]),
        ):
            assert "updated" not in json.dumps(ctx.hook(payload))
