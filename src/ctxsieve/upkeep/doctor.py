"""All the checks."""

from __future__ import annotations

from ctxsieve.hosts.project import Project
from ctxsieve.upkeep import machine, wired
from ctxsieve.upkeep.findings import Finding


def examine(project: Project) -> list[Finding]:
    return [*machine.check(project), *wired.check(project.root)]
