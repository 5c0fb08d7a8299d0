"""A project for the import resolvers, with no index."""

from ctxsieve.finder.languages.model import Parsed
from ctxsieve.finder.languages.parsing import parse


class MemoryTree:
    def __init__(self, files):
        self.paths = files.keys()
        self.text = files.__getitem__
        self.parsed = {path: parse(path, text) or Parsed([], [], set(), "") for path, text in files.items()}

    def imports(self, path):
        return self.parsed[path].imports

    def references(self, path):
        return self.parsed[path].references

    def package(self, path):
        return self.parsed[path].package

    def definers(self, name):
        return [path for path, p in self.parsed.items() if any(s.name == name and not s.parent for s in p.symbols)]
