"""The hosts that ctx can be installed into."""

from __future__ import annotations

import pkgutil
from importlib import import_module
from importlib.util import find_spec

from ctxsieve import hosts
from ctxsieve.core import paths
from ctxsieve.hosts.spec import Host
from ctxsieve.installer import plan

_MODULES = [
    f"{hosts.__name__}.{folder.name}.install" for folder in pkgutil.iter_modules(hosts.__path__) if folder.ispkg
]
_FAMILIES = [import_module(name) for name in _MODULES if find_spec(name)]
HOSTS: dict[str, Host] = dict(sorted((host.name, host) for family in _FAMILIES for host in family.HOSTS))


def installed(project: str | None) -> list[str]:
    """The hosts that have ctx in this project's files, or with None in the user's."""
    if project == paths.home():
        return []
    return [name for name, host in HOSTS.items() if plan.is_installed(name, host.edits_for(project))]
