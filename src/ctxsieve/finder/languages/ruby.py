"""Ruby's `require`, `require_relative`, `load` and `autoload`. A relative module starts with "./"."""

from collections.abc import Iterator

from tree_sitter import Node

from ctxsieve.finder.languages.lookup import folder_of, join, nearest
from ctxsieve.finder.languages.model import Import
from ctxsieve.finder.languages.resolvers import IncludeResolver
from ctxsieve.finder.languages.symbols import field, text_of

LOAD_FOLDERS = ("lib", "test", "spec")


def read(node: Node) -> Iterator[Import]:
    arguments = node.child_by_field_name("arguments")
    for argument in arguments.named_children if arguments else ():
        if argument.type == "string":
            name = text_of(argument)[1:-1]
            relative = field(node, "method") == "require_relative" or name.startswith((".", "#{__dir__}/"))
            yield Import("./" + name.removeprefix("#{__dir__}/") if relative else name)


class Resolver(IncludeResolver):
    def locate(self, path: str, imported: Import) -> str:
        name = imported.module.removesuffix(".rb") + ".rb"
        if name.startswith("./"):
            return self.lookup.first_file([join(folder_of(path), name)])
        files = self.lookup.ending_in(name)
        return nearest(path, (file for file in files if folder_of(file[: -len(name)]).split("/")[-1] in LOAD_FOLDERS))

    def is_distinctive(self, name: str) -> bool:
        return name[0].isupper()
