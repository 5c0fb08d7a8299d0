"""A tree of JSON values as sets of flat records, each of which knows the record that it stands under."""

import json
from collections import Counter
from collections.abc import Sequence
from functools import cached_property
from itertools import chain

from ctxsieve.core.formatting import shorten
from ctxsieve.core.lazy_regex import lazy
from ctxsieve.sieve.digest.shapes import roles
from ctxsieve.sieve.digest.shapes.columns import Column

Item = dict[str, object]
Record = tuple["RecordSet", int]
_Member = tuple[Record | None, int | str, object]  # a value with its owner, and its index or key there

NESTED = "{…}"  # stands for an object or a list whose values are in other fields or sets
_MAX_DEPTH = 40
_MAX_KEY = 100
_MAX_CELLS = 3_000_000
_MAX_SETS = 400
_MANY = 30  # this many plain values in a list or a map are records of their own
_OPAQUE = lazy(r"[0-9a-fA-F-]{24}|\d:\d\d:\d")
_WORDS = {None: "null", True: "true", False: "false"}


class RecordSet:
    """The records at one path, whichever records they stand under. A nested object's fields have dotted keys."""

    def __init__(self, parent: "RecordSet | None", step: str, members: Sequence[_Member], depth: int = 0) -> None:
        self.parent = parent
        self.step = step
        self.path: str = f"{parent.path}[]{step}" if parent and parent.parent else step
        self.owners = [owner for owner, _, _ in members]
        self.positions = [position for _, position, _ in members]
        self.is_map = isinstance(self.positions[0], str)
        self.has_objects = isinstance(members[0][2], dict)
        self.values: dict[str, list[object]] = {}  # "" where a record lacks the field
        self.keys: list[str] = []
        self.children: list[RecordSet] = []
        self.everything: list[RecordSet] = parent.everything if parent else []
        self.everything.append(self)
        self.unread = 0  # fields that are too deep or too many
        items = [value if isinstance(value, dict) else {"value": value} for _, _, value in members]
        self.is_recursive = self._add_descendants(items)
        self._add_objects("", items, depth)

    def __len__(self) -> int:
        return len(self.owners)

    def _add_descendants(self, items: list[Item]) -> bool:
        """Take in the records that stand under these by the same key, as suites do under suites."""
        key = self.step[1:]
        count = len(items)
        for index, item in enumerate(items if key else ()):  # which grows
            below = item.get(key)
            if below and isinstance(below, list) and all(isinstance(child, dict) for child in below):
                items[index] = {name: value for name, value in item.items() if name != key}
                items += below
                self.owners += [(self, index)] * len(below)
                self.positions += range(len(below))
        return len(items) > count

    def _add_objects(self, prefix: str, items: list[Item], depth: int) -> None:
        uses = Counter(chain.from_iterable(items))
        if _are_maps(items, uses):
            pairs = [((self, i), key, value) for i, item in enumerate(items) for key, value in item.items()]
            self._add_set(prefix[:-1], pairs, depth)
            return
        for key in uses:
            name = prefix + key[:_MAX_KEY]
            if depth > _MAX_DEPTH or len(self.keys) * len(items) > _MAX_CELLS:
                self.unread += 1
                continue
            self.keys.append(name)
            values = [item.get(key, "") for item in items]
            types = set(map(type, values))
            if list in types and self.parent and (tags := _as_tags(values)):
                values, types = tags, {dict}
            if dict in types:
                self._add_objects(f"{name}.", [v if isinstance(v, dict) else {} for v in values], depth + 1)
                values = [NESTED if v and isinstance(v, dict) else v for v in values]
            if list in types:
                values = self._add_lists(name, values, depth)
            if NESTED not in values or sum(map(values.count, (NESTED, "", [], {}))) < len(values):
                self.values[name] = values

    def _add_lists(self, name: str, values: list[object], depth: int) -> list[object]:
        """Make a set of the lists' members if they are records, and return the values that are left."""
        lists = [(index, value) for index, value in enumerate(values) if isinstance(value, list)]
        if not any(_holds_records(value) for _, value in lists):
            return values
        self._add_set(name, [((self, i), n, member) for i, value in lists for n, member in enumerate(value)], depth)
        return [NESTED if isinstance(value, list) and value else value for value in values]

    def _add_set(self, name: str, members: Sequence[_Member], depth: int) -> None:
        if len(self.everything) >= _MAX_SETS or depth > _MAX_DEPTH:
            self.unread += 1
            return
        if all(isinstance(value, list) and len(value) < _MANY for _, _, value in members) and not name.endswith("]"):
            members = [(owner, position, _as_row(value)) for owner, position, value in members]
        self.children.append(RecordSet(self, f".{name}" if name else "", members, depth + 1))

    @cached_property
    def cells(self) -> dict[str, list[str]]:
        return {name: _cells(values) for name, values in self.values.items()}

    @cached_property
    def columns(self) -> list[Column]:
        return [Column(name, cells) for name, cells in self.cells.items() if not is_link(cells[0])]

    @cached_property
    def constants(self) -> set[str]:
        """The fields that are the same in all of several records."""
        return {name for name, cells in self.cells.items() if 3 <= len(cells) == cells.count(cells[0])}

    @cached_property
    def name_keys(self) -> list[str]:
        """The fields by which a record is known: at most an id and a name."""
        if self.is_map:
            return []
        usable = [
            name
            for name, cells in self.cells.items()
            if (roles.naming_rank(name, True) or roles.naming_rank(name, False) or is_link(cells[0]))
            and name not in self.constants
            and NESTED not in cells
            and sum(map(cells.count, roles.EMPTY)) * 2 <= len(cells)
        ]
        readable = [name for name in usable if not is_opaque(self.cells[name][len(self) // 2])]
        found = []
        for as_id in (True, False):
            ranked = [(rank, name) for name in readable if (rank := roles.naming_rank(name, as_id))]
            found += [min(ranked, key=lambda pair: pair[0])[1]] if ranked else []
        return found or usable[:1]

    @cached_property
    def _by_owner(self) -> dict[Record | None, list[Record]]:
        found: dict[Record | None, list[Record]] = {}
        for index, owner in enumerate(self.owners):
            found.setdefault(owner, []).append((self, index))
        return found

    def below(self, index: int) -> list[Record]:
        """The records of other sets that stand right under this one."""
        return [record for child in self.children for record in child._by_owner.get((self, index), ())]

    def name(self, index: int) -> str:
        if self.is_map:
            return shorten(str(self.positions[index]), 160)
        cells = (self.cells[key][index] for key in self.name_keys)
        return " ".join(shorten(cell, 160) for cell in dict.fromkeys(cells) if cell not in roles.EMPTY)

    def lineage(self, index: int) -> list[Record]:
        """This record and those that it stands under, the innermost first. The document itself is not one."""
        found: list[Record] = []
        record: Record | None = (self, index)
        while record and record[0].parent and len(found) < _MAX_DEPTH:
            found.append(record)
            record = record[0].owners[record[1]]
        return found

    def label(self, index: int) -> str:
        """The names of this record and of those that it stands under, the outermost first."""
        names: list[str] = []
        for records, row in reversed(self.lineage(index)):
            name = records.name(row)
            if not name and len(records._by_owner[records.owners[row]]) > 1:
                name = f"{records.step}[{records.positions[row]}]"
            elif name and records.step.count(".") > 1 and records.parent and records.parent.has_twin(records):
                name = f"{records.step} {name}"
            while names and names[-1] in name and len(names[-1]) > 3:  # a full name says the outer one again
                names.pop()
            names += [name] if name else []
        return " › ".join(names if len(names) <= 5 else [names[0], "…", *names[-3:]])

    def full_label(self, index: int) -> str:
        """The label, after the path at which the outermost of its records stands."""
        top = self.lineage(index)[-1][0] if self.parent else self
        label = self.label(index)
        if not top.path or label.startswith(f"{top.path}["):
            return label
        return f"{top.title} {label}".strip()

    @cached_property
    def title(self) -> str:
        """The path, or only its end if it is long and no other set's ends so."""
        end = self.step.rpartition(".")[2]
        is_unique = sum(other.step.rpartition(".")[2] == end for other in self.everything) == 1
        return f"..{end}" if end and is_unique and len(self.path) > 24 else shorten(self.path, 160) or "JSON"

    def has_twin(self, child: "RecordSet") -> bool:
        """Does another set end in the same key, as `old.checks` and `new.checks` do?"""
        return sum(roles.plain(other.step) == roles.plain(child.step) for other in self.children) > 1


def read(document: object) -> RecordSet:
    """The set whose one record is the document. All others are in its `everything`."""
    return RecordSet(None, "", [(None, 0, document if isinstance(document, dict) else {"": document})])


def is_link(value: object) -> bool:
    return isinstance(value, str) and value.startswith(("http://", "https://"))


def is_opaque(cell: str) -> bool:
    """Is this a hash, a link or a time, which tells a reader little?"""
    return is_link(cell) or (len(cell) > 7 and bool(_OPAQUE.search(cell[:200])))


def _are_maps(items: list[Item], uses: Counter[str]) -> bool:
    """Are the keys of these objects the names of records, rather than of fields?"""
    if len(uses) < 3:
        return False
    values = list(chain.from_iterable(item.values() for item in items[:200] + items[200::50]))
    types = Counter(map(type, values))
    if values and types[dict] == len(values):
        inner = Counter(chain.from_iterable(value for value in values if isinstance(value, dict)))
        return max(inner.values(), default=0) >= len(values) * 0.7
    filled = len(items) - items.count({})
    are_shared = filled > 2 and uses.total() * 2 > len(uses) * filled
    return len(uses) >= (200 if are_shared else _MANY) and max(types.values(), default=0) >= len(values) * 0.9 > 0


def _holds_records(members: list[object]) -> bool:
    types = set(map(type, members))
    if dict in types or list in types:
        return True
    if len(members) < _MANY or str not in types:
        return len(members) >= _MANY
    return len(distinct := set(members)) <= 12 and not any(" " in str(member) for member in distinct)


def _as_tags(values: list[object]) -> list[object]:
    """Lists of `{"Key": ..., "Value": ...}` as objects, so that a tag can name its record. Empty if they are not."""
    objects: list[object] = []
    for value in values:
        if value and not isinstance(value, list):
            return []
        pairs = value if isinstance(value, list) else []
        tags = {
            str(pair[key]): _sole_value(pair[member])
            for key, member in (("Key", "Value"), ("key", "value"))
            for pair in pairs
            if isinstance(pair, dict) and pair.keys() == {key, member}
        }
        if len(tags) < len(pairs):
            return []
        objects.append(tags or value)
    return objects


def _sole_value(value: object) -> object:
    """A value without the object that only names its type, as in `{"stringValue": "a"}`."""
    return next(iter(value.values())) if isinstance(value, dict) and len(value) == 1 else value


def _as_row(value: object) -> object:
    """A short list of plain values is a row of a table, whose fields are known by their positions."""
    if isinstance(value, list) and not any(isinstance(member, dict) for member in value):
        return {f"[{position}]": member for position, member in enumerate(value)}
    return value


def _cells(values: list[object]) -> list[str]:
    return [value if isinstance(value, str) else _cell(value) for value in values]


def _cell(value: object) -> str:
    if value is None or isinstance(value, bool):
        return _WORDS[value]
    if isinstance(value, list) and value:
        return "\n".join(_cells(value))
    return repr(value)


class Syntax:
    """How a document writes a field, so that a digest can write it the same way."""

    def __init__(self, template: str, separator: str, quotes_all: bool = False) -> None:
        self._template = template
        self._quotes_all = quotes_all
        self.separator = separator

    @classmethod
    def of_json(cls, text: str) -> "Syntax":
        return cls('"{}": {}' if '": ' in text[:300] else '"{}":{}', ", ")

    def field(self, key: str, value: object, width: int) -> str:
        if isinstance(value, str) or self._quotes_all:
            return self._template.format(key, f'"{shorten(_cells([value])[0], width)}"')
        size = f" ({len(value):,} items)" if isinstance(value, list) and len(value) > 5 else ""
        return self._template.format(key, shorten(json.dumps(value, ensure_ascii=False), width) + size)
