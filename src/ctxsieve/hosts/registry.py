"""The hosts that ctx can be installed into."""

from __future__ import annotations

import pkgutil
from importlib import import_module

from ctxsieve.core import paths
from ctxsieve.hosts import records
from ctxsieve.hosts.host import Host
from ctxsieve.hosts.install import plan

_FAMILIES = (import_module(f"{records.__name__}.{module.name}") for module in pkgutil.iter_modules(records.__path__))
HOSTS: dict[str, Host] = dict(sorted((host.name, host) for family in _FAMILIES for host in family.HOSTS))


def installed(project: str | None) -> list[str]:
    """The hosts that have ctx in this project's files, or with None in the user's."""
    if project == paths.home():
        return []
    return [name for name, host in HOSTS.items() if plan.is_installed(name, host.wirings(project))]
