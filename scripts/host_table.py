#!/usr/bin/env python3
"""Write the table of hosts in docs/hosts.md from their records."""

from dataclasses import astuple
from pathlib import Path

from ctxsieve.core import marked_block
from ctxsieve.hosts.proxied import PROXIED
from ctxsieve.hosts.registry import HOSTS
from ctxsieve.hosts.spec import ONLY_MCP, Host

PAGE = Path(__file__).resolve().parent.parent / "docs/hosts.md"


def sieve_cells(host: Host) -> tuple[str, str]:
    """What becomes of a command's output, and of other MCP servers' results."""
    sieve = host.capabilities.sieve
    if host.name in PROXIED:
        return "stays as it is", "shortened with `--proxy-mcp`"
    if sieve == ONLY_MCP:
        return "stays as it is", "shortened"
    if not sieve:
        return "stays as it is", "stay as they are"
    words = "shortened" if sieve == "yes" else f"shortened {sieve}"
    return words, words


def table() -> str:
    features = ("Shell output", "MCP results", "Folding", "Capture", "Restore", "Pointers", "History")
    heading = ("Host", "Name", "Evidence", "Scopes", *features)
    rows = [heading, ("---",) * len(heading)]
    for host in sorted(HOSTS.values(), key=lambda host: not host.tested_version):
        scopes = [
            scope for scope, project in (("user", None), ("project", str(PAGE.parent))) if host.edits_for(project)
        ]
        evidence = f"run: {host.tested_version}" if host.tested_version else "from docs"
        capabilities = [*sieve_cells(host), *(text or "no" for text in astuple(host.capabilities)[1:])]
        rows.append((host.title, f"`{host.name}`", evidence, ", ".join(scopes), *capabilities))
    return "\n".join(f"| {' | '.join(row)} |" for row in rows)


if __name__ == "__main__":
    marked_block.put(str(PAGE), "hosts", table())
