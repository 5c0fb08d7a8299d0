"""The hosts that ctx can be installed into."""

from __future__ import annotations

import pkgutil
from importlib import import_module

from ctxsieve.hosts import records
from ctxsieve.hosts.host import Host

_FAMILIES = (import_module(f"{records.__name__}.{module.name}") for module in pkgutil.iter_modules(records.__path__))
HOSTS: dict[str, Host] = dict(sorted((host.name, host) for family in _FAMILIES for host in family.HOSTS))
