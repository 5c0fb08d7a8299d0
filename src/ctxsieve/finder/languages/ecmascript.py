"""The imports of JavaScript and TypeScript, which name a file by its path, through tsconfig or through package.json.

An import with no module exports a local name under another name.
"""

import posixpath
from collections.abc import Iterator
from functools import cache, cached_property
from typing import Any

from tree_sitter import Node

from ctxsieve.core import jsonc
from ctxsieve.finder.languages.lookup import Lookup, folder_of, folders_above, join, nearest, setting
from ctxsieve.finder.languages.model import Import
from ctxsieve.finder.languages.resolvers import MAX_HOPS, ModuleResolver
from ctxsieve.finder.languages.symbols import field, text_of

EXTENSIONS = (".ts", ".tsx", ".js", ".jsx", ".mjs", ".cjs", ".mts", ".cts", ".d.ts", ".json", ".vue", ".svelte")
COMPILED_FROM = {".js": (".ts", ".tsx", ".d.ts"), ".jsx": (".tsx",), ".mjs": (".mts",), ".cjs": (".cts",)}
ENTRY_FIELDS = ("source", "module", "main", "types")
BUILD_FOLDERS = ("dist", "build", "lib", "out")
NODE_MODULES = frozenset(
    "assert buffer child_process cluster console crypto dns events fs http http2 https module net os path "
    "process querystring readline stream timers tls tty url util vm worker_threads zlib".split()
)

# Each compiler option's value, and the folder of the file that sets it.
Options = dict[str, tuple[Any, str]]


def read(node: Node) -> Iterator[Import]:
    if node.type == "call_expression":
        yield Import(_argument(node))
    elif node.type == "variable_declarator":
        yield from _declared(node)
    elif node.type == "assignment_expression":
        module = _argument(node.child_by_field_name("right"))
        target = field(node, "left")
        yield Import(module, "*") if target == "module.exports" else Import(module, "", target.rpartition(".")[2])
    elif node.type == "import_require_clause":
        yield Import(field(node, "source")[1:-1], "", text_of(node.named_child(0)))
    elif exported := field(node, "value"):
        yield Import("", exported, "default")
    elif module := field(node, "source")[1:-1]:
        yield from list(_clauses(node, module)) or [Import(module)]
    else:
        yield from (clause for clause in _clauses(node, "") if clause.name != clause.alias)


def _argument(call: Node | None) -> str:
    arguments = call.child_by_field_name("arguments") if call else None
    strings = [child for child in arguments.named_children if child.type == "string"] if arguments else []
    return text_of(strings[0])[1:-1] if strings else ""


def _declared(node: Node) -> list[Import]:
    """The imports of `x = require(...)` or `{a, b: c} = require(...)`."""
    module = _argument(node.child_by_field_name("value"))
    target = node.children[0]
    if target.type == "identifier":
        return [Import(module, "", text_of(target))]
    found = []
    for part in target.named_children:
        if part.type == "shorthand_property_identifier_pattern":
            found.append(Import(module, text_of(part), text_of(part)))
        elif part.type == "pair_pattern":
            found.append(Import(module, field(part, "key"), field(part, "value")))
    return found or [Import(module)]


def _clauses(node: Node, module: str) -> Iterator[Import]:
    for child in node.children:
        if child.type in ("import_clause", "named_imports", "export_clause"):
            yield from _clauses(child, module)
        elif child.type in ("import_specifier", "export_specifier"):
            yield Import(module, field(child, "name"), field(child, "alias") or field(child, "name"))
        elif child.type in ("namespace_import", "namespace_export"):
            yield Import(module, "", text_of(child.children[-1]))
        elif child.type == "identifier":
            yield Import(module, "default", text_of(child))
        elif child.type == "*":
            yield Import(module, "*")


class Resolver(ModuleResolver):
    def __init__(self, lookup: Lookup) -> None:
        super().__init__(lookup)
        self._file = cache(self._find_file)
        self._config = cache(self._read_config)
        self._options = cache(self._read_options)

    def locate(self, path: str, imported: Import) -> tuple[str, str]:
        return (self._file(folder_of(path), imported.module) if imported.module else path), imported.name

    def _find_file(self, folder: str, specifier: str) -> str:
        """The file that `specifier` names in a file of `folder`, or ""."""
        return next(filter(None, map(self._complete, self._stems(folder, specifier.partition("?")[0]))), "")

    def _stems(self, folder: str, specifier: str) -> Iterator[str]:
        if specifier.partition("/")[0] in (".", ".."):
            stem = join(folder, specifier)
            yield f"{stem}/" if specifier.endswith(("/", ".")) else stem
            yield from self._entries(stem, "")
            return
        if config := self._above(folder, "tsconfig.json", "jsconfig.json"):
            yield from self._configured(config, specifier)
        if specifier.startswith("#") and (manifest := self._above(folder, "package.json")):
            targets = _mapped(setting(self._config(manifest), dict, "imports"), specifier)
            yield from (join(folder_of(manifest), target) for target in targets)
        elif specifier not in NODE_MODULES and (package := self._package(folder, specifier)):
            yield from self._entries(*package)

    def _complete(self, stem: str) -> str:
        """The file that a path names once an extension or an index file is added."""
        bare, extension = posixpath.splitext(stem)
        files = [stem, *(bare + source for source in COMPILED_FROM.get(extension, ()))]
        files += [base + ending for base in (stem, join(stem.rstrip("/"), "index")) for ending in EXTENSIONS]
        return self.lookup.first_file(files)

    def _above(self, folder: str, *names: str) -> str:
        return self.lookup.first_file(join(above, name) for above in folders_above(f"{folder}/_") for name in names)

    def _configured(self, config: str, specifier: str) -> Iterator[str]:
        references = [setting(entry, str, "path") for entry in setting(self._config(config), list, "references")]
        for path in [config, *(join(folder_of(config), name) for name in references if name.endswith(".json"))]:
            options = self._options(path, MAX_HOPS)
            aliases, root = options.get("paths", ({}, ""))
            if "baseUrl" in options:
                base, folder = options["baseUrl"]
                root = join(folder, base)
            for target in _mapped(aliases, specifier):
                own = target.removeprefix("${configDir}/")
                yield join(root if own == target else folder_of(path), own)
            if "baseUrl" in options and specifier not in NODE_MODULES:
                yield join(root, specifier)

    def _read_options(self, path: str, hops: int) -> Options:
        config = self._config(path)
        folder = folder_of(path)
        options: Options = {}
        for parent in _strings(config.get("extends")) if hops else ():
            if not (place := (folder, parent) if parent.startswith(".") else self._package(folder, parent)):
                continue  # it extends the config of an installed package
            stem = join(*place)
            if file := self.lookup.first_file((stem, f"{stem}.json", join(stem, "tsconfig.json"))):
                options |= self._options(file, hops - 1)
        for key, kind in (("baseUrl", str), ("paths", dict)):
            if value := setting(config, kind, "compilerOptions", key):
                options[key] = value, folder
        return options

    def _package(self, folder: str, specifier: str) -> tuple[str, str] | None:
        """The folder of the project's own package that `specifier` starts with, and the rest of `specifier`."""
        parts = specifier.split("/")
        length = 2 if specifier.startswith("@") else 1
        manifest = nearest(f"{folder}/_", self._manifests.get("/".join(parts[:length]), ()))
        return (folder_of(manifest), "/".join(parts[length:])) if manifest else None

    def _entries(self, folder: str, subpath: str) -> Iterator[str]:
        """Where `subpath` of the package in `folder` may be. Built files are seldom indexed, so sources are tried."""
        manifest = self._config(join(folder, "package.json"))
        if not manifest:
            return
        exports = manifest.get("exports")
        if not (isinstance(exports, dict) and any(key.startswith(".") for key in exports)):
            exports = {".": exports}
        targets = _mapped(exports, f"./{subpath}" if subpath else ".")
        targets += [subpath] if subpath else _strings([manifest.get(key) for key in ENTRY_FIELDS])
        for target in sorted(targets, key=lambda target: ".d." in target):
            first, _, rest = join(target).partition("/")
            if first in BUILD_FOLDERS and rest:
                yield join(folder, "src", rest.partition(".")[0])
            yield join(folder, target)
        yield join(folder, "src", subpath or "index")
        yield join(folder, subpath or "index")

    @cached_property
    def _manifests(self) -> dict[str, list[str]]:
        found: dict[str, list[str]] = {}
        for path in self.lookup.named("package.json"):
            if name := setting(self._config(path), str, "name"):
                found.setdefault(name, []).append(path)
        return found

    def _read_config(self, path: str) -> dict[str, Any]:
        try:
            config = jsonc.loads(self.tree.text(path)) if path in self.tree.paths else {}
        except (ValueError, RecursionError):
            return {}
        return config if isinstance(config, dict) else {}


def _mapped(table: dict[str, Any], key: str) -> list[str]:
    """The targets of `key` in a table whose keys may hold a `*`. The longest prefix wins."""
    if key in table:
        return _strings(table[key])
    for pattern in sorted(table, key=lambda pattern: -pattern.find("*")):
        prefix, star, suffix = pattern.partition("*")
        if star and key.startswith(prefix) and key[len(prefix) :].endswith(suffix):
            middle = key[len(prefix) :].removesuffix(suffix)
            return [target.replace("*", middle) for target in _strings(table[pattern])]
    return []


def _strings(value: object, depth: int = MAX_HOPS) -> list[str]:
    """The strings in a value of lists and conditions."""
    if isinstance(value, dict):
        value = list(value.values())
    if isinstance(value, list) and depth:
        return [string for item in value for string in _strings(item, depth - 1)]
    return [value] if isinstance(value, str) else []
