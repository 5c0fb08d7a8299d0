"""Rust's `mod`, `use` and paths. A `mod` with a `#[path]` is an import of "./" and that path."""

import tomllib
from collections.abc import Iterator
from functools import cache, cached_property

from tree_sitter import Node

from ctxsieve.finder.languages.lookup import Lookup, folder_of, folders_above, join, nearest, setting
from ctxsieve.finder.languages.model import Import
from ctxsieve.finder.languages.resolvers import MAX_SEGMENTS, ModuleResolver
from ctxsieve.finder.languages.symbols import field, text_of

ROOT_FILES = ("lib.rs", "main.rs")
TARGET_FOLDERS = ("bin", "tests", "examples", "benches")


def read(node: Node) -> Iterator[Import]:
    name = field(node, "name")
    if node.type == "extern_crate_declaration":
        yield Import(name, "", field(node, "alias") or name)
    elif node.type == "mod_item":
        file = _path_attribute(node)
        yield Import(f"./{file}", "", name) if file else _import(node, ["self", name], name)
    elif argument := node.child_by_field_name("argument"):
        for segments, alias in _leaves(argument, []):
            yield _import(node, segments, alias)
    elif (segments := _segments(node)) and segments[0].isidentifier() and segments[0].islower():
        yield _import(node, segments, "")


def _segments(node: Node | None) -> list[str]:
    return [part.strip() for part in text_of(node).split("::", MAX_SEGMENTS)[:MAX_SEGMENTS] if part.strip()]


def _leaves(node: Node, prefix: list[str], depth: int = MAX_SEGMENTS) -> Iterator[tuple[list[str], str]]:
    """Each path in a use-list, and the name that it binds."""
    if node.type in ("use_list", "scoped_use_list"):
        prefix = prefix + _segments(node.child_by_field_name("path"))
        for child in (node.child_by_field_name("list") or node).named_children if depth else ():
            yield from _leaves(child, prefix, depth - 1)
    elif not node.is_extra:
        own = _segments(node.child_by_field_name("path") if node.type == "use_as_clause" else node)
        if segments := prefix if own == ["self"] else prefix + own:
            yield segments, field(node, "alias") or segments[-1].strip("*")


def _import(node: Node, segments: list[str], alias: str) -> Import:
    """The import of a path, as seen from the file rather than from the inline module that it stands in."""
    if segments[0] in ("self", "super"):
        inline: list[str] = []
        outer = node.parent
        while outer:
            if outer.type == "mod_item":
                inline.insert(0, field(outer, "name"))
            outer = outer.parent
        rest = segments[1:] if segments[0] == "self" else segments
        while inline and rest[:1] == ["super"]:
            inline.pop()
            rest = rest[1:]
        segments = rest if rest[:1] == ["super"] else ["self", *inline, *rest]
    return Import("::".join(segments[:-1]), segments[-1], alias) if segments[1:] else Import(segments[0], "", alias)


def _path_attribute(node: Node) -> str:
    before = node.prev_named_sibling
    while before and before.type == "attribute_item":
        if (attribute := before.named_child(0)) and text_of(attribute.child(0)) == "path":
            return field(attribute, "value").strip('"')
        before = before.prev_named_sibling
    return ""


class Resolver(ModuleResolver):
    def __init__(self, lookup: Lookup) -> None:
        super().__init__(lookup)
        self._root = cache(self._find_root)

    def locate(self, path: str, imported: Import, *, aliased: bool = False) -> tuple[str, str]:
        if imported.module.startswith("./"):
            return self.lookup.first_file([join(folder_of(path), imported.module)]), ""
        first, *rest = [*imported.module.split("::"), *filter(None, [imported.name])]
        if first == "crate":
            file = self._root(path)
        elif first in ("self", "super"):
            file = path if first == "self" else self._parent(path)
        elif not aliased and (bound := [i for i in self.bindings(path).get(first, ()) if i != imported]):
            file, name = self.locate(path, bound[0], aliased=True)
            if name:
                return file, name
        else:
            file = nearest(path, self._libraries.get(first, ()))
        for segment in rest if file else ():
            if not (inner := self._parent(file) if segment == "super" else self._child(file, segment)):
                return file, segment
            file = inner
        return file, ""

    def _child(self, path: str, name: str) -> str:
        """The file of the module `name` that `path` declares, or ""."""
        moved = [join(folder_of(path), i.module) for i in self.bindings(path).get(name, ()) if i.module[:2] == "./"]
        owns_folder = path.rpartition("/")[2] == "mod.rs" or self._root(path) == path
        stem = join(folder_of(path) if owns_folder else path.removesuffix(".rs"), name)
        return self.lookup.first_file([*moved, f"{stem}.rs", f"{stem}/mod.rs"])

    def _parent(self, path: str) -> str:
        folder = folder_of(path.removesuffix("/mod.rs"))
        return self.lookup.first_file([join(folder, "mod.rs"), f"{folder}.rs"]) or self._root(path)

    def _find_root(self, path: str) -> str:
        """The file that `crate` means in `path`."""
        if path.rpartition("/")[2] in ROOT_FILES:
            return path
        for folder in folders_above(path):
            roots = [*self._declared_roots.get(folder, ()), *(join(folder, name) for name in ROOT_FILES)]
            is_package = join(folder, "Cargo.toml") in self.tree.paths
            holds_targets = folder.rpartition("/")[2] in TARGET_FOLDERS and (
                folder.endswith("src/bin") or join(folder_of(folder), "Cargo.toml") in self.tree.paths
            )
            if path in roots or (holds_targets and folder == folder_of(path)):
                return path
            if (root := self.lookup.first_file(roots)) or is_package or holds_targets:
                return root or path
        return path

    @cached_property
    def _manifests(self) -> dict[str, object]:
        found: dict[str, object] = {}
        for path in self.lookup.named("Cargo.toml"):
            try:
                found[folder_of(path)] = tomllib.loads(self.tree.text(path))
            except (ValueError, RecursionError):
                continue
        return found

    @cached_property
    def _libraries(self) -> dict[str, list[str]]:
        """The root files of the project's library crates, by the name that code knows them by."""
        found: dict[str, list[str]] = {}
        for folder, manifest in self._manifests.items():
            name = setting(manifest, str, "lib", "name") or setting(manifest, str, "package", "name")
            root = join(folder, setting(manifest, str, "lib", "path") or "src/lib.rs")
            if name and root in self.tree.paths:
                found.setdefault(name.replace("-", "_"), []).append(root)
        return found

    @cached_property
    def _declared_roots(self) -> dict[str, list[str]]:
        """The root files that manifests name, by their folder."""
        found: dict[str, list[str]] = {}
        for folder, manifest in self._manifests.items():
            targets = [target for kind in ("bin", "test") for target in setting(manifest, list, kind)]
            for target in [setting(manifest, dict, "lib"), *targets]:
                if file := setting(target, str, "path"):
                    found.setdefault(folder_of(join(folder, file)), []).append(join(folder, file))
        return found
