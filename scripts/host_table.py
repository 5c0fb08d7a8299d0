#!/usr/bin/env python3
"""Write the table of hosts in docs/hosts.md from their records."""

from dataclasses import astuple
from pathlib import Path

from ctxsieve.core import marked_block
from ctxsieve.hosts.registry import HOSTS

PAGE = Path(__file__).resolve().parent.parent / "docs/hosts.md"


def table() -> str:
    heading = ("Host", "Name", "Evidence", "Scopes", "Sieve", "Folding", "Capture", "Restore", "Pointers", "History")
    rows = [heading, ("---",) * len(heading)]
    for host in sorted(HOSTS.values(), key=lambda host: not host.tested_version):
        scopes = [
            scope for scope, project in (("user", None), ("project", str(PAGE.parent))) if host.edits_for(project)
        ]
        evidence = f"run: {host.tested_version}" if host.tested_version else "from docs"
        capabilities = [text or "no" for text in astuple(host.capabilities)]
        rows.append((host.title, f"`{host.name}`", evidence, ", ".join(scopes), *capabilities))
    return "\n".join(f"| {' | '.join(row)} |" for row in rows)


if __name__ == "__main__":
    marked_block.put(str(PAGE), "hosts", table())
