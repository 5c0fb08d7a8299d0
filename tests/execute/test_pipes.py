from hypothesis import given
from hypothesis import strategies as st

from ctxsieve.execute import templates
from ctxsieve.execute.pipes import GAP, HeadTailBuffer, merge
from ctxsieve.execute.runtimes import RUNTIMES


def pieces(stream, letter):
    return st.tuples(st.just(stream), st.text(letter + "\n", min_size=1, max_size=9).map(str.encode))


chunks = st.lists(pieces(1, "o") | pieces(2, "e"), max_size=20)


@given(chunks)
def test_merging_keeps_each_streams_lines_whole_and_in_order(chunks):
    merged = b"".join(merge(chunks)).split()
    for stream, letter in ((1, b"o"), (2, b"e")):
        sent = b"".join(chunk for source, chunk in chunks if source == stream)
        assert [line for line in merged if letter in line] == sent.split()


@given(chunks)
def test_lines_too_long_to_hold_are_neither_lost_nor_mixed(chunks):
    merged = b"".join(merge(chunks, max_line_bytes=2))
    assert sorted(merged.replace(b"\n", b"")) == sorted(b"".join(chunk for _, chunk in chunks).replace(b"\n", b""))
    assert all(len(set(line)) == 1 for line in merged.split())


@given(st.lists(st.text("a한\n", max_size=30), max_size=8))
def test_head_and_tail_fit_and_are_verbatim(parts):
    buffer = HeadTailBuffer(40)
    whole = "".join(parts).encode()
    for part in parts:
        buffer.add(part.encode())
    kept = bytes(buffer)
    if len(whole) <= 40:
        assert kept == whole
    else:
        head, tail = kept.split(GAP)
        assert len(kept.decode().encode()) <= 40
        assert whole.startswith(head.rstrip(b" "))
        assert tail
        assert whole.endswith(tail)


words = ["\n", " ", "import ", '"fmt"', "(", ")", "{", "}", "// ", "/*", "*/", "package ", "fn main()", "<?php", "#!"]


@given(st.lists(st.sampled_from(words), max_size=12).map("".join), st.booleans())
def test_wrapping_keeps_line_numbers(code, file):
    for language in RUNTIMES.values():
        script = next(iter(language.files(code + "\nMARK", file).values()))
        if language.files is templates.perl:
            script = script.partition("#line 1\n")[2]
        assert script[: script.index("MARK")].count("\n") == code.count("\n") + 1
