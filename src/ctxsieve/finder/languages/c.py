"""The includes of C and C++. The module keeps its quotes or angle brackets."""

import posixpath
from collections.abc import Iterator

from tree_sitter import Node

from ctxsieve.finder.languages.lookup import folder_of, folders_above, join, nearest
from ctxsieve.finder.languages.model import INDIRECT, Import
from ctxsieve.finder.languages.resolvers import IncludeResolver
from ctxsieve.finder.languages.symbols import text_of

INCLUDE_FOLDERS = ("include", "inc")
SOURCE_EXTENSIONS = (".c", ".cc", ".cpp", ".cxx")


def read(node: Node) -> Iterator[Import]:
    yield Import(text_of(node))


class Resolver(IncludeResolver):
    def locate(self, path: str, imported: Import) -> str:
        name = imported.module[1:-1].replace("\\", "/")
        candidates = self.lookup.ending_in(name)
        if imported.module.startswith('"'):
            above = self.lookup.first_file(join(folder, name) for folder in folders_above(path))
            return above or nearest(path, candidates)
        # Angle brackets mostly mean the system's headers, so only folders that a build would search are tried.
        roots = (*INCLUDE_FOLDERS, "", "src") if "/" in name else INCLUDE_FOLDERS
        return nearest(path, (file for file in candidates if folder_of(file[: -len(name)]).split("/")[-1] in roots))

    def targets(self, path: str) -> Iterator[tuple[str, int]]:
        yield from super().targets(path)
        for header in self.included(path):
            # What a header declares is defined in the source file of the same name that includes it.
            stem = posixpath.splitext(posixpath.basename(header))[0]
            sources = (file for extension in SOURCE_EXTENSIONS for file in self.lookup.named(stem + extension))
            if source := nearest(header, (file for file in sources if header in self.included(file))):
                yield source, INDIRECT
