"""The results of parsing, and what resolvers read from the index. Paths are relative to the project, with "/"."""

from collections.abc import Set
from typing import NamedTuple, Protocol

DIRECT = 0  # an edge to the file that an import names
INDIRECT = 1  # an edge to a file that is reached through a re-export or a further include


class Symbol(NamedTuple):
    """A definition. Lines count from 1 and include `end`."""

    name: str
    kind: str  # class, function, method, type, constant, variable or module
    start: int
    end: int
    parent: str  # the enclosing class, impl or receiver, or ""


class Use(NamedTuple):
    """A place where code uses a name."""

    line: int
    is_call: bool
    receiver: str  # the `x` of `x.name`; "" if there is none, "?" if it is not a name


class Import(NamedTuple):
    """One thing that a file imports."""

    module: str  # as the language spells it
    name: str = ""  # what is taken from the module: "" for the module itself, "*" for all that it holds
    alias: str = ""  # the name that it gets in the importing file
    members: str = ""  # each `x` of an `alias.x` in the importing file, with spaces between


class Parsed(NamedTuple):
    symbols: list[Symbol]
    imports: list[Import]
    references: set[str]
    package: str


class SourceTree(Protocol):
    """The indexed project."""

    paths: Set[str]

    def text(self, path: str) -> str:
        """The content of a config file."""

    def imports(self, path: str) -> list[Import]: ...

    def references(self, path: str) -> set[str]: ...

    def package(self, path: str) -> str: ...

    def definers(self, name: str) -> list[str]:
        """The files with a symbol of exactly this name that has no parent."""
