"""The block scanner finds the headings that markdown-it finds."""

import random
from itertools import pairwise

import pytest
from markdown_it import MarkdownIt
from support import ROOT

from ctxsieve.blueprint.headings import headings

PARSER = MarkdownIt("commonmark").disable("inline")
PREFIXES = [""] * 14 + [
    " ",
    "  ",
    "   ",
    "    ",
    "\t",
    "> ",
    ">",
    "- ",
    "* ",
    "1. ",
    "2) ",
    "-\t",
    "  - ",
    "> - ",
    "- > ",
]
TEXTS = [
    *[
        "",
        "",
        "",
        "",
        "words",
        "more words",
        "한글",
        "# One",
        "## Two ##",
        "###\tThree",
        "####### no",
        "#no",
        "#",
        "# a#",
    ],
    *["===", "---", "-", "=", "***", "- - -", "= =", "```", "```sh", "````", "~~~", "~~~ a`b", "``` a`b", "\\# no"],
    *["<div>", "</div>", "<pre>", "</pre>", "<!-- c -->", "<x-y a='1'>", "<b>bold</b> text", "1.", "+"],
]


def expected(text):
    tokens = PARSER.parse(text)
    return [
        (int(token.tag[1]), " ".join(part.strip() for part in inline.content.split("\n")), *token.map)
        for token, inline in pairwise(tokens)
        if token.type == "heading_open" and token.level == 0
    ]


def found(text):
    return [(h.level, h.title, h.start, h.body) for h in headings(text.split("\n"))]


def random_document(rng):
    rows = [rng.choice(PREFIXES) + rng.choice(TEXTS) for _ in range(rng.randrange(1, 12))]
    return "\n".join(["", *rows, ""])  # a first line of --- would be front matter


def test_random_documents():
    rng = random.Random(1)
    for _ in range(2500):
        text = random_document(rng)
        assert found(text) == expected(text), text


def test_this_projects_own_pages():
    pages = list(ROOT.glob("docs/*.md"))
    assert pages
    for page in pages:
        text = page.read_text(encoding="utf-8")
        assert found(text) == expected(text)


@pytest.mark.parametrize(
    "text",
    [
        "<!--\n\n# hidden\n\n-->\n# Shown",
        "<?php\n# hidden\n?>\n# Shown",
        "[link]: https://example.com\n---\n# Shown",
        "1. step\n\n   ```sh\n   # comment\n   ```\n# Shown",
    ],
)
def test_rare_blocks(text):
    assert found(text) == expected(text)
    assert [title for _, title, *_ in found(text)] == ["Shown"]


@pytest.mark.parametrize(
    "text",
    [
        "---\n# comment\ntitle: x\n---\n# Shown",
        "+++\n# comment\n+++\n# Shown",
        "#\xa0Shown",
        "---\n\n# Shown\n\n---\n",
        "# Shown\n| a | b |\n|---|---|\n| 1 | 2 |\n---\n",
    ],
)
def test_what_commonmark_reads_otherwise(text):
    assert [title for _, title, *_ in found(text)] == ["Shown"]
