import json

import pytest

from ctxsieve.permissions.bash_rules import CommandRules
from ctxsieve.permissions.read_rules import ReadRules


@pytest.fixture
def sources(home, project):
    """Writes the given permissions to a new settings file, and returns all the files so far."""
    files = []

    def add(**permissions):
        file = home / f"settings-{len(files)}.json"
        file.write_text(json.dumps({"permissions": permissions}), encoding="utf-8")
        files.append((str(file), str(project)))
        return files

    return add


@pytest.fixture
def read_rules(sources, project):
    return lambda **permissions: ReadRules(sources(**permissions), str(project))


@pytest.fixture
def command_rules(sources, project):
    def make(**permissions):
        files = sources(**permissions)
        return CommandRules(files, ReadRules(files, str(project)))

    return make
