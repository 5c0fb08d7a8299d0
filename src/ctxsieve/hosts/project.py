"""The project that a command or the server works in: its store, and the rules that bind ctx there."""

from __future__ import annotations

import os

from ctxsieve.core import paths, settings
from ctxsieve.hosts.claude_code.places import permission_files
from ctxsieve.policy.read_rules import ReadRules
from ctxsieve.store.project import Store


class Project:
    def __init__(self) -> None:
        self.folder = os.environ.get("CLAUDE_PROJECT_DIR") or os.getcwd()
        self.root = paths.project_root(self.folder)

    def store(self) -> Store:
        return Store.of_project(self.root, settings.load(self.folder))

    def read_rules(self) -> ReadRules:
        folders = dict.fromkeys([self.root, self.folder])
        return ReadRules([source for folder in folders for source in permission_files(folder)], self.root)
