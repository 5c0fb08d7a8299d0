"""Editing JSONC, TOML and markdown that the user has changed since ctx went in."""

import json
import tomllib

import pytest
from hypothesis import given
from hypothesis import strategies as st

from ctxsieve.core import jsonc, launcher
from ctxsieve.installer import edits
from ctxsieve.installer.edits import in_toml
from ctxsieve.installer.json_edit import JsonText

GAPS = st.sampled_from(["", " ", "\n  ", "\r\n\t", ' // a, "}\n', "/* , ] */"])


@st.composite
def documents(draw, depth=2):
    items = [
        f'{draw(GAPS)}"{key}"{draw(GAPS)}:{draw(GAPS)}'
        + (draw(documents(depth - 1)) if depth and key == "a" else draw(st.sampled_from(['"//x"', "1", "[1,]"])))
        + draw(GAPS)
        for key in draw(st.sets(st.sampled_from("abc")).map(sorted))
    ]
    trailing_comma = draw(st.sampled_from(["", ","])) if items else ""
    return "{" + ",".join(items) + trailing_comma + draw(GAPS) + "}"


def comments(text):
    return text.count('// a, "}'), text.count("/* , ] */")


@given(documents(), st.sampled_from([["new"], ["a", "new"], ["new", "deeper"]]))
def test_jsonc_keeps_its_comments_and_its_meaning(original, path):
    before = jsonc.loads(original)
    document = JsonText(original, has_comments=True)
    document.put(path, {"k": [1]})
    assert document.get(path, dict) == {"k": [1]}
    assert comments(document.text) == comments(original)
    document.remove(path)
    assert comments(document.text) == comments(original)
    assert {k: v for k, v in jsonc.loads(document.text).items() if v} == {k: v for k, v in before.items() if v}


@given(
    st.recursive(
        st.text('/*",]}\\\n 가') | st.none(), lambda inner: st.lists(inner) | st.dictionaries(st.text(), inner)
    )
)
def test_plain_json_means_the_same_as_jsonc(value):
    assert jsonc.loads(json.dumps(value, indent=1, ensure_ascii=False)) == value


@given(documents(), st.integers(0, 200), st.integers(0, 3), st.text('/*",:[]{}\\\n ', max_size=3))
def test_a_mangled_file_is_refused_or_keeps_its_meaning(original, offset, length, typed):
    mangled = original[:offset] + typed + original[offset + length :]
    edit = edits.server("f", ["servers", "ctx"], edits.server_entry(), jsonc=True)
    try:
        added = jsonc.loads(edit.add(mangled))
    except ValueError:
        assert not isinstance(parsed(mangled), dict)
    else:
        assert added == (parsed(mangled) or {}) | {"servers": {"ctx": edits.server_entry()}}


def parsed(text):
    try:
        return jsonc.loads(text)
    except ValueError:
        return None


def test_a_comment_stays_beside_its_own_line():
    original = '// top\n{\n  "a": 1, // one\n  "b": 2 // two\n}\n'
    document = JsonText(original, has_comments=True)
    document.put(["c"], 3)
    assert document.text == '// top\n{\n  "a": 1, // one\n  "b": 2, // two\n  "c": 3\n}\n'
    document.remove(["c"])
    assert document.text == original


def test_toml_keeps_a_table_that_the_host_wrote_among_ours():
    block = in_toml("f", f"[mcp_servers.ctx]\nargs = {json.dumps([launcher.ENTRY])}")
    added = block.add("# mine\r\n[a]\r\nb = 1\r\n")
    assert "\n" not in added.replace("\r\n", "")
    grown = added.replace("# ctx: end", "[hooks.state]\r\ntrusted = true\r\n# ctx: end")
    assert tomllib.loads(block.add(grown)) == tomllib.loads(grown)
    assert block.remove(grown) == "# mine\r\n[a]\r\nb = 1\r\n[hooks.state]\r\ntrusted = true\r\n"
    assert block.remove(added.replace("# ctx: end", "")) == "# mine\r\n[a]\r\nb = 1\r\n"


@pytest.mark.parametrize("mine", ["", "# Rules\n", "# Rules\r\n\r\nUse tools.\r\n"])
def test_a_block_of_rules_comes_out_again(mine):
    block = edits.in_rules("f")
    assert block.remove(mine) == mine == block.remove(block.add(mine))
    assert block.remove(block.add(mine) + "Later.\n").split() == [*mine.split(), "Later."]
