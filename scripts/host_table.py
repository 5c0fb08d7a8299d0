#!/usr/bin/env python3
"""Write the table of hosts in docs/hosts.md from their records."""

from dataclasses import astuple
from pathlib import Path

from ctxsieve.core import marked_block
from ctxsieve.hosts.registry import HOSTS

PAGE = Path(__file__).resolve().parent.parent / "docs/hosts.md"


def table() -> str:
    rows = [("Host", "Name", "Evidence", "Scopes", "Sieve", "Folding", "Capture", "Restore", "Pointers"), ("---",) * 9]
    for host in sorted(HOSTS.values(), key=lambda host: not host.run_on):
        scopes = [scope for scope, project in (("user", None), ("project", str(PAGE.parent))) if host.wirings(project)]
        evidence = f"run: {host.run_on}" if host.run_on else "from docs"
        rows.append(
            (host.title, f"`{host.name}`", evidence, ", ".join(scopes), *(can or "no" for can in astuple(host.can)))
        )
    return "\n".join(f"| {' | '.join(row)} |" for row in rows)


if __name__ == "__main__":
    marked_block.put(str(PAGE), "hosts", table())
