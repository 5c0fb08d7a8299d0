"""The decorators, attributes and comments that stand above a definition, and belong to it."""

from itertools import accumulate

from tree_sitter import Node

from ctxsieve.finder.languages.trees import upwards

# These belong to a definition even across blank lines. Kotlin's grammar can take `@A(b)` for an expression.
_ATTACHED = ("decorator", "attribute_item", "annotated_expression", "template_parameter_list")
_COMMENTS = ("comment", "line_comment", "block_comment", "documentation_comment")


class Preambles:
    def __init__(self, root: Node, source: bytes) -> None:
        self._root = root
        self._lines = source.split(b"\n")
        self._offsets = [0, *accumulate(len(line) + 1 for line in self._lines)]

    def start_of(self, line: int) -> int:
        """The line on which the preamble of a definition on `line` starts; `line` if it has none."""
        row = line - 1
        while node := self._node_above(row):
            row = node.start_point[0]
        return row + 1

    def _node_above(self, row: int) -> Node | None:
        above = next((each for each in range(row - 1, -1, -1) if self._lines[each].strip()), None)
        if above is None:
            return None
        line = self._lines[above]
        for column in (len(line) - len(line.lstrip()), len(line.rstrip()) - 1):
            offset = self._offsets[above] + column
            for node in upwards(self._root.descendant_for_byte_range(offset, offset + 1)):
                if node.end_byte > self._offsets[row]:
                    break
                if node.type in _ATTACHED and self._is_left_open(node, row):
                    return node
                if node.type in _COMMENTS and above == row - 1 and self._begins_line(node):
                    return node
        return None

    def _is_left_open(self, node: Node, row: int) -> bool:
        """Not if what it decorates has ended before `row`, as in `@Input() name: string`."""
        if node.type == "annotated_expression":
            return True
        following = node.next_named_sibling
        while following and following.type in _ATTACHED + _COMMENTS:
            following = following.next_named_sibling
        if following:
            return following.end_point[0] >= row
        return self._lines[node.end_point[0]][node.end_point[1] :].strip() == b""

    def _begins_line(self, node: Node) -> bool:
        row, column = node.start_point
        return not self._lines[row][:column].strip()
