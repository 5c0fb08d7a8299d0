"""A quoted line never seems to stand under a title that is not its own."""

import random
import re

import pytest
from support import assert_faithful, shortened

from ctxsieve.sieve.digest import render, sampling
from ctxsieve.sieve.digest.selection import FAILURE, SUMMARY, LineSelection

WORDS = "amber birch cedar delta ember fjord grove heron inlet juniper kelp larch maple nectar onyx".split()
# The ways to write a title, and a line under it. Only titles have the word "part".
STYLES = {
    "known": (["> Task :part{}"], "{}"),
    "several marks": (["--- part{}", "+++ part{}", "~~~ part{}"], "{}"),
    "ruled": (["======== Output of part{}:"], "{}"),
    "labelled": (["worker one: Step {}/90 : part"], "worker one: {}"),
    "path": (["./src/part{}.ts", "12:00:01 [INFO]: ./lib/part{}.ts"], "{}"),
    "paragraph": (["\nChecked part{}"], "{}"),
    "colon": (["Suite part{}:"], "{}"),
    "indenting": (["  Goal part{}", "  Phase part{}"], "      {}"),
}


def sections(rng, style, count, most_lines):
    titles, body = STYLES[style]
    text = ""
    for number in range(count):
        text += rng.choice(titles).format(number) + "\n"
        for _ in range(rng.randint(1, most_lines)):
            text += body.format(" ".join(rng.sample(WORDS, 4))) + "\n"
    return text


def quoted_indexes(selection, budget):
    return [row.number - 1 for row in render.render(selection, budget, budget) if row.kind == render.LINE]


@pytest.mark.parametrize("style", STYLES)
@pytest.mark.parametrize("seed", range(12))
def test_the_last_title_shown_above_a_line_is_its_own(style, seed):
    rng = random.Random(seed)
    selection = LineSelection(sections(rng, style, 30, rng.choice([3, 20, 400])))
    lines = selection.lines
    titles = [index for index, line in enumerate(lines) if "part" in line]
    selection.claim(range(len(lines)) if seed % 2 else ())
    selection.keep(SUMMARY, titles[0])
    for index in rng.sample(range(len(lines)), 40):
        selection.keep(rng.uniform(0.1, 3), index)
    shown = quoted_indexes(selection, rng.choice([400, 1500, 5700]))
    assert titles[0] in shown and len(shown) > 2
    for index in shown:
        if lines[index]:
            assert max(title for title in titles if title <= index) in shown


def test_two_kinds_of_title_that_take_turns_bring_only_the_last_of_each():
    selection = LineSelection("".join(f"> Task :job{n}\n$ make job{n}\nbuilt it all\nsigned {n}\n" for n in range(200)))
    selection.keep(SUMMARY, 0, 1, 799)
    assert quoted_indexes(selection, 5700) == [0, 1, 796, 797, 799]


def test_lines_make_way_for_their_titles():
    text = "".join(f"> Task :{'module:' * 12}{n}\nstarted {n}\nwrote {n}\n" for n in range(400))
    selection = LineSelection(text)
    selection.claim(range(1200))
    for index in [0, *range(2, 1200, 3)]:
        selection.keep(FAILURE, index)
    assert 2000 < len("\n".join(map(str, render.render(selection, 5700, 5700)))) < 6200


def test_a_diagnostic_is_quoted_under_its_own_target():
    output = "Target Restore:\n" + "".join(
        f"    restored {word}\n" * 30 + f"Target {word}:\n    src/{word}.cs(1,2): warning CS{1000 + n}: odd {word}\n"
        for n, word in enumerate(WORDS)
    )
    shown = shortened(output, "./build.sh")
    assert_faithful(shown, output)
    assert re.findall(r"Target (\w+):\n    src/\1", shown) == WORDS


def test_a_digest_that_did_not_read_every_line_does_not_vouch_for_its_titles(monkeypatch):
    monkeypatch.setattr(sampling, "WHOLE_LINES", 1000)
    output = "".join(f"> Task :job{n}\nbuilt {n} files\n" for n in range(3000))
    assert "a gap may hide the title" in shortened(output, "./build.sh")
