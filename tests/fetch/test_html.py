import pytest
from hypothesis import given
from hypothesis import strategies as st

from ctxsieve.fetch.html import to_markdown

PROSE = "The pool keeps idle connections for a minute."


def convert(html):
    return to_markdown(html, "https://site.test/docs/page")[1]


@pytest.mark.parametrize("wrapper", ["main", "article", "div"])
def test_the_surroundings_go(wrapper):
    html = f"""<title> Pools &amp; more </title><style>p {{}}</style><a href="#top">Skip to content</a>
    <header><a href="/">Acme</a> We are hiring</header><nav><a href="/a">Products</a></nav>
    <div class="cookie-banner"><h2>Cookies</h2><p>We value your privacy.</p><button>Accept</button></div>
    <div class="sidebar"><ul><li><a href="/b">Other page</a></ul></div><noscript>Enable JavaScript</noscript>
    <{wrapper}><h1>Pools<a class="headerlink" href="#p">¶</a></h1><p>{PROSE}</p><button>Copy</button></{wrapper}>
    <footer>© Acme</footer><script>track()</script>"""
    assert to_markdown(html) == ("Pools & more", f"# Pools\n\n{PROSE}")


def test_a_header_keeps_its_heading_but_not_its_menu():
    assert (
        convert(f"<header><h1>Pools</h1><div><ul><li><a href=a>Home</a></ul></div></header>{PROSE}")
        == f"# Pools\n\n{PROSE}"
    )


@pytest.mark.parametrize(
    "html",
    [
        '<section id="cookies"><h2>Cookies</h2><p>KEPT</p></section>',
        '<main><div class="cookie-consent">KEPT</div></main>',
        '<div class="has-sidebar"><p>KEPT</p></div>',
        '<div class="banner"><h1>KEPT</h1></div>',
        "<article><header>KEPT</header></article>",
        "<article><footer>KEPT</footer></article>",
        '<aside class="warning">KEPT</aside>',
        "<form><p>KEPT</p></form>",
        "<div hidden><pre>KEPT</pre></div>",
        "<nav><a href=a>Unclosed</a><main>KEPT</main>",
        "<main></main><p>KEPT</p>",
        "<h3><button>KEPT</button></h3>",
        f"<noscript>KEPT {PROSE * 50}</noscript>",
        "<main><h1>Index</h1><nav><a href=a>KEPT</a><a href=b>Second chapter</a></nav></main>",
    ],
    ids=lambda html: html[:40],
)
def test_content_that_looks_like_surroundings_stays(html):
    assert "KEPT" in convert(f"<p>{PROSE}</p>{html}")


@pytest.mark.parametrize(
    ("html", "expected"),
    [
        ("<nav><a href=a>Only</a></nav>", "[Only](https://site.test/docs/a)"),
        ("<p>max_size * 2<sup>8</sup></p><p># not a heading", "max_size * 2^8\n\n\\# not a heading"),
        ('<base href="/v2/"><a href="a b">x</a> <img src="i.png" alt="Plan">', "[x](https://site.test/v2/a%20b) ![Plan](https://site.test/v2/i.png)"),
        ('<a href="javascript:go()">x</a> <a href="http://[">y</a> <img src="data:image/png;base64,AA" alt="z">', "x y z"),
        ('<pre><code class="language-c++">if (a &lt; b)\n\n    <b>go</b>();</code></pre>', "```c++\nif (a < b)\n\n    go();\n```"),
        ('<div class="highlight-python"><div class="highlight"><pre><span class="linenos">1</span>pass</pre></div></div>', "```python\npass\n```"),
        ("<pre>```\nx\n```</pre>", "````\n```\nx\n```\n````"),
        ("<pre><div>a</div><div>b<br></div>c</pre>", "```\na\nb\nc\n```"),
        ("<table><tr><th>A<th>B<tr><td><code>x|y</code><td><p>1<p>2</table>", "| A | B |\n| --- | --- |\n| `x\\|y` | 1 2 |"),
        ("<table><caption>T</caption><col><tr><td>A<td>B<tr><td colspan=2>1</table>", "T\n\n| A | B |\n| --- | --- |\n| 1 | |"),
        ("<table><tr><td><h1>Laid out</h1><tr><td><pre>a\nb</pre></table>", "# Laid out\n\n```\na\nb\n```"),
        ("<pre><code>a</code><code>b</code></pre>", "```\na\nb\n```"),
        ("", ""),
    ],
)  # fmt: skip
def test_markdown(html, expected):
    assert convert(html) == expected


@pytest.mark.parametrize("depth", [600, 100_000])
def test_a_deep_page_falls_back_to_text(depth):
    html = f"<title>Deep</title><script>x()</script>{'<div>' * depth}<h1>A &amp; B</h1><p title='>'>{PROSE}"
    assert to_markdown(html) == ("Deep", f"A & B\n{PROSE}")


def test_a_tag_with_endless_attributes_falls_back_to_text():
    assert convert("<h1 " + " ".join(f"a{n}=1" for n in range(1001)) + ">Hi</h1>") == "Hi"
    assert convert("<h1 title='" + "a " * 5000 + "'>Hi</h1>") == "# Hi"


def test_a_long_list_keeps_its_numbers():
    assert convert("<ol start=3>" + "<li>a" * 10_000 + "<li>b<ul><li>c</ul>").endswith("\n10003. b\n       - c")


def test_a_huge_page_falls_back_to_text():
    assert convert("<p><b>row</b></p>" * 110_000 + "last") == "row\n" * 110_000 + "last"


def test_a_slow_page_falls_back_to_text(monkeypatch):
    monkeypatch.setattr("ctxsieve.fetch.html.MAX_SECONDS", -1)
    assert convert(f"<h1>Pools</h1>{PROSE}") == f"Pools\n{PROSE}"


TAGS = [
    "main",
    "nav",
    "table",
    "tr",
    "td",
    "pre",
    "a",
    "ol",
    "li",
    "h1",
    "svg",
    "img",
    "br",
    "button",
    "header",
    "select",
    "base",
]
ATTRIBUTES = ["", " href", " class", " alt src", " colspan=²", " start=²", " role=main", " id=cookie", " href=//["]


@given(
    st.lists(
        st.builds("<{}{}{}>".format, st.sampled_from(["", "/"]), st.sampled_from(TAGS), st.sampled_from(ATTRIBUTES))
        | st.text("a <&\0\ud800"),
        max_size=30,
    )
)
def test_any_soup_of_tags_keeps_the_text_before_it(parts):
    assert PROSE in convert(f"<main><h1>{PROSE}</h1>" + "".join(parts))
