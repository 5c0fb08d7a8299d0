"""Folding, language by language. In each sample, a line with KEEP stays and a line with BODY goes."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from ctxsieve.conversation import overlap
from ctxsieve.conversation.mentions import Mentions, identifiers, words
from ctxsieve.sieve.folding import markers
from ctxsieve.sieve.folding.blocks import language_of
from ctxsieve.sieve.folding.fold import folds

SAMPLES = {
    "a.py": '''import KEEP
class KEEP(Base):
    """KEEP the first line.

    BODY
    """
    size: KEEP = 1

    @KEEP
    async def KEEP(
        self, KEEP,
    ) -> KEEP:
        """KEEP this too."""
        BODY
        text = """
BODY
"""
        if x:
            BODY
''',
    "a.go": """import (
\t"KEEP"
)
// KEEP does a thing.
// BODY
type KEEP struct {
\tKEEP int
}
func (s *Store) KEEP(a int,
\tKEEP string) (int, error) {
\tBODY
\traw := `
}
BODY`
retry:
\tBODY
} // KEEP
""",
    "a.ts": """const KEEP = /[`]/; // a stray ` KEEP
/*
  KEEP, with no stars and a `
*/
export interface KEEP {
  KEEP(a: string): void;
}
/**
 * KEEP me.
 * BODY
 */
export function KEEP({
  KEEP,
}: Props) {
  BODY
}
const KEEP = async (a) => {
  BODY
};
describe("KEEP", () => {
  it("KEEP", () => {
    BODY
  });
});
""",
    "A.java": """public class KEEP extends Base {
    private int KEEP;
    @KEEP
    public List<String> KEEP(Class<?> type)
            throws KEEP {
        BODY
    }
}
""",
    "A.cs": """namespace KEEP
{
    public class KEEP
    {
        public void KEEP(int a)
        {
            BODY
        }
    }
}
""",
    "a.c": """extern int KEEP(void);
#include <KEEP.h>
#define KEEP_A "a value that is long enough to make these lines worth folding"
#define KEEP_B "a value that is long enough to make these lines worth folding"
struct KEEP {
    int KEEP;
};
static struct item *KEEP(int id)
{
    BODY
#ifdef X
    BODY
#endif
    BODY
}
""",
    "a.rs": """impl<T> KEEP for Thing<T> {
    pub fn KEEP<U>(&self, u: U) -> KEEP
    where
        U: KEEP,
    {
        BODY
    }
}
""",
    "a.rb": "unless KEEP(1)\n  class KEEP < Base\n    def KEEP\n      BODY\n    end # KEEP\n  end\nend\n",
    "a.kt": "class KEEP(val a: Int) {\n    fun KEEP(b: Int): Int {\n        BODY\n    }\n}\n",
    "a.sh": "KEEP() {\n  BODY\n}\n",
}
NOTHING = Mentions(set(), set(), set())


def widen(sample):
    """Make each BODY long enough to be worth folding, and no function most of the file."""
    lines = []
    for line in sample.split("\n"):
        lines += [line.replace("BODY", "BODY" + " and so on" * 5)] * (4 if line.endswith("BODY") else 1)
    return lines + [""] * len(lines)


@pytest.mark.parametrize("name", SAMPLES)
def test_the_outline_stays_and_bodies_go(name):
    lines = widen(SAMPLES[name])
    gone = {index for gap in folds(lines, language_of(name), NOTHING) for index in gap}
    assert [line for index, line in enumerate(lines) if "KEEP" in line and index in gone] == []
    assert [(index, line) for index, line in enumerate(lines) if "BODY" in line and index not in gone] == []


@pytest.mark.parametrize(
    "mentions",
    [
        Mentions(words("fix refresh_token please"), set(), set()),
        Mentions(words("why does refreshing fail? refresh the token"), set(), set()),
        Mentions(words("refreshToken을 고쳐줘"), set(), set()),
        Mentions(set(), identifiers("KeyError in expiryMargin"), set()),
        Mentions(set(), set(), {9}),
    ],
)
def test_a_body_that_the_task_points_to_stays(mentions):
    body = ["    total = total + a_long_enough_expression_to_fold(total)"] * 4
    lines = ["def load_cart():", *body, "def refresh_token():", *body, "    use(expiry_margin)", "def pay():", *body]
    assert folds(lines, language_of("a.py"), mentions) == [range(1, 5), range(12, 16)]


_LINES = st.sampled_from([line for sample in SAMPLES.values() for line in widen(sample)] + ["`", '"""', "(", "{", "*/"])


@given(st.lists(_LINES, min_size=1, max_size=120), st.sampled_from(list(SAMPLES)))
def test_whatever_the_text_each_line_shown_is_the_files_own_at_that_number(lines, name):
    gaps = folds(lines, language_of(name), NOTHING)
    shown = markers.blank(lines, 1, [(gap, markers.FOLDED) for gap in gaps]) if gaps else lines
    hidden = {index for gap in gaps for index in gap}
    assert all(shown[index] == line for index, line in enumerate(lines) if index not in hidden and line)
    for gap in gaps:
        assert f"[ctx] lines {gap.start + 1}-{gap.stop} folded" in shown[gap.start]


@given(st.lists(st.integers(1, 3), max_size=60), st.lists(st.integers(0, 3), max_size=60))
def test_a_line_counts_as_seen_only_within_a_long_run_that_was_shown(new, old):
    size = overlap.MIN_LINES
    shown = {tuple(old[index : index + size]) for index in range(len(old) - size + 1)}
    for index, seen in enumerate(overlap.seen_lines(new + old[3:], [(1, old)])):
        starts = range(max(0, index - size + 1), index + 1)
        assert not seen or any(tuple((new + old[3:])[start : start + size]) in shown for start in starts)


def test_a_long_literal_folds_but_a_long_list_of_declarations_does_not():
    members = [f"    member_{n}: number," for n in range(40)]
    lines = ["declare global {", *members, "}", "type Row = {", *members, "}", "const table = {", *members, "}"]
    assert folds(lines, language_of("a.ts"), NOTHING) == [range(90, 125)]
