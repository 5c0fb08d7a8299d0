"""Other tools in the hosts' settings that do what ctx does, so that a job would be done twice."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator

from ctxsieve.core.text import decode
from ctxsieve.doctor.finding import WARN, Finding
from ctxsieve.hosts.registry import HOSTS

_RIVALS = {
    "Context Mode": r"context-mode(?!@[\w-]+\": *false)",
    "rtk": r"\brtk(?:-rewrite| hook| rewrite| init|\.md|\.ts)",
    "Headroom": r"\bheadroom(?:-ai| hook| mcp| init| wrap|\")",
    "CTX": r"ctx[-_]retriever|bm25-memory\.py",
    "ctx-manager": r"ctx[-_]manager",
}
# Claude Code also keeps each project's history in this one, where a folder may have any name.
_HISTORY = re.compile(r'^ {2}"(?:projects|githubRepoPaths|skillUsage)": \{\n.*?^ {2}\}', re.MULTILINE | re.DOTALL)


def check(root: str) -> Iterator[Finding]:
    files = {wiring.file for host in HOSTS.values() for project in (None, root) for wiring in host.edits_for(project)}
    files |= {os.path.join(root, ".claude", "settings.local.json")}
    texts = {file: _text(file) for file in sorted(files) if os.path.isfile(file)}
    for name, pattern in _RIVALS.items():
        if found := [file for file, text in texts.items() if re.search(pattern, text, re.IGNORECASE)]:
            yield Finding(WARN, f"{name} is set up beside ctx, in {', '.join(found)}", "remove its entries there")
    data = [os.path.join(host.folder(), "context-mode") for host in HOSTS.values()]
    if left := sorted({folder for folder in data if os.path.isdir(folder)}):
        yield Finding(WARN, f"Context Mode's data is still in {', '.join(left)}", "delete it; ctx does not read it")


def _text(file: str) -> str:
    try:
        with open(file, "rb") as stream:
            return _HISTORY.sub("", decode(stream.read()))
    except OSError:
        return ""
