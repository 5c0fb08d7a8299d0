"""Finding the lines that a quoted line stands under: its CI step, its task or section, its resource or record."""

from bisect import bisect_left
from functools import cached_property

from ctxsieve.sieve.digest import severity
from ctxsieve.sieve.digest.selection import LineSelection, has_text

# How the titles of a CI job's steps begin, and those of the sections within a step or within any other output.
STEP_TITLES = ("##[group]Run ", "##[section]Starting", "[Pipeline] { (", "PLAY [", "Step ", "STEP ", 'Executing "')
SECTION_TITLES = (
    *("TASK [", "RUNNING HANDLER", "> Task ", "[INFO] --- ", "::group::", "-[ RECORD", "Name: ", "$ ", "+ ", "## "),
    *("==", "--- ", "---- ", "~~~ ", "+++ ", "*** ", "### ", "──", "━━"),
)
_TITLE_STARTS = frozenset(title[:2] for title in STEP_TITLES + SECTION_TITLES)
_NAME_KEYS = ("name:", "Name:", "title:", "id:", '"name":', '"Name":')
_INDENTATION = " \t-+~│|"  # a list's dash and a plan's signs are part of it
_MAX_ANCESTORS = 3
_MAX_SECTION_LINES = 300  # nothing says where a section ends, so a title further up may not be this line's


def _is_section_title(line: str) -> bool:
    if line.startswith("=="):  # source code may start a line so too
        return line.startswith(("==>", "===>", "=== RUN", "== [")) or line.rstrip().endswith("==")
    return line.startswith(SECTION_TITLES)


def _other_titles(selection: LineSelection) -> list[int]:
    """After a blank line, an underlined title or the path of a file; and a command that has redrawn its line."""
    lines = selection.lines
    found = [index for index, line in enumerate(lines) if "⏎ $ " in line] if "⏎ $ " in selection.text else []
    for index in [index for index in range(1, len(lines) - 1) if not lines[index - 1].strip()]:
        text = lines[index].strip()
        is_path = "/" in text and " " not in text and text.rpartition(".")[2].isalpha() and "://" not in text
        if text and (is_path or lines[index + 1].startswith("-----")):
            found.append(index)
    return found


class Owners:
    def __init__(self, selection: LineSelection) -> None:
        self._selection = selection
        lines = selection.lines
        self._titles = [index for index, line in enumerate(lines) if line[:2] in _TITLE_STARTS]
        self._steps = [index for index in self._titles if lines[index].startswith(STEP_TITLES)]
        self._parents: list[int] = []
        self._records: list[tuple[int, int]] = []  # for each line, its parent and the first line of its list item
        self._names: dict[tuple[int, int], int] = {}

    @cached_property
    def _sections(self) -> list[int]:
        marked = [index for index in self._titles if _is_section_title(self._selection.lines[index])]
        return sorted(marked + _other_titles(self._selection))

    def of(self, index: int) -> list[int]:
        """A shape that claims a line quotes its nearer owners itself, so such a line gets only its step."""
        step = self._last_before(self._steps, index) or self._build_step(index)
        if self._selection.claimed[index]:
            return step
        section = [title for title in self._last_before(self._sections, index) if title > max(step, default=-1)]
        section = [title for title in section if index - title <= _MAX_SECTION_LINES]
        if self._selection.lines[index].startswith(SECTION_TITLES):
            section = []
        return step + [title for title in section if self._is_open(title)] + self._enclosing(index)

    def _build_step(self, index: int) -> list[int]:
        """BuildKit interleaves its steps, and starts each line with the step's number."""
        prefixes = self._selection.prefixes
        if not prefixes or not prefixes[index].startswith("#"):
            return []
        title = prefixes[index].partition(" ")[0] + " "
        return [prefixes.index(title)] if title in prefixes else []

    def _last_before(self, titles: list[int], index: int) -> list[int]:
        position = bisect_left(titles, index + 1)
        # Where lines between the two were not loaded, another title may be among them.
        return [title for title in titles[max(0, position - 1) : position] if self._is_adjoined(title, index)]

    def _is_adjoined(self, above: int, index: int) -> bool:
        return self._selection.numbers[index] - self._selection.numbers[above] == index - above

    def _is_open(self, title: int) -> bool:
        line = self._selection.lines[title]
        return has_text(line) and not (severity.passed(line) and "RUN" not in line)

    def _enclosing(self, index: int) -> list[int]:
        """The less indented lines above this one, and the lines that name the records which it is part of."""
        if self._selection.lines[index][:1] not in _INDENTATION:
            return []
        if not self._parents:
            self._read_nesting()
        chain = [index]
        while self._parents[chain[-1]] >= 0 and len(chain) < 30:
            chain.append(self._parents[chain[-1]])
        names = [self._names[self._records[line]] for line in chain if self._records[line] in self._names]
        ancestors = [line for line in chain[1:] if has_text(self._selection.lines[line])]
        if len(ancestors) > _MAX_ANCESTORS:
            ancestors = ancestors[:1] + ancestors[1 - _MAX_ANCESTORS :]
        items = [self._records[line][1] for line in chain if self._records[line][1] >= 0][:1]  # its list item's start
        return [line for line in ancestors + items + names[:1] + names[-1:] if self._is_adjoined(line, index)]

    def _read_nesting(self) -> None:
        lines = self._selection.lines
        stack = [[-1, -1, -1]]  # each open line's indentation and index, and where its current list item starts
        for index, line in enumerate(lines):
            text = line.lstrip(_INDENTATION)
            indent = len(line) - len(text)
            if line.startswith("---"):  # another document
                stack = [[-1, -1, index]]
            while text and stack[-1][0] >= indent:
                stack.pop()
            parent = stack[-1]
            if line[:indent].endswith("- "):
                parent[2] = index
            self._parents.append(parent[1])
            self._records.append((parent[1], parent[2]))
            if text.startswith(_NAME_KEYS):
                is_metadata = parent[1] >= 0 and lines[parent[1]].endswith("metadata:")
                if is_metadata or parent[2] >= 0:
                    self._names.setdefault(self._records[parent[1] if is_metadata else index], index)
            if text:
                stack.append([indent, index, -1])
