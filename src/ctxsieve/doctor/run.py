"""All the checks."""

from ctxsieve.doctor import check_hosts, check_system
from ctxsieve.doctor.finding import Finding
from ctxsieve.project import Project


def examine(project: Project) -> list[Finding]:
    return [*check_system.check(project), *check_hosts.check(project.root)]
