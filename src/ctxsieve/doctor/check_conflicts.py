"""Other tools in the hosts' settings that do what ctx does, so that a job would be done twice."""

import os
import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from ctxsieve.core.text import decode
from ctxsieve.doctor.finding import WARN, Finding
from ctxsieve.hosts.registry import HOSTS

_OTHER_TOOLS = {
    "Context Mode": r"context-mode(?!@[\w-]+\": *false)",
    "rtk": r"\brtk(?:-rewrite| hook| rewrite| init|\.md|\.ts)",
    "Headroom": r"\bheadroom(?:-ai| hook| mcp| init| wrap|\")",
    "CTX": r"ctx[-_]retriever|bm25-memory\.py",
    "ctx-manager": r"ctx[-_]manager",
}


def check(root: str) -> Iterator[Finding]:
    texts = {}
    for host in HOSTS.values():
        for file in [*host.files(root), *(os.path.join(root, *name.split("/")) for name in host.other_project_files)]:
            if os.path.isfile(file):
                with suppress(OSError):
                    texts[file] = re.sub(host.history_pattern, "", decode(Path(file).read_bytes()))
    for name, pattern in _OTHER_TOOLS.items():
        if found := sorted(file for file, text in texts.items() if re.search(pattern, text, re.IGNORECASE)):
            yield Finding(WARN, f"{name} is set up beside ctx, in {', '.join(found)}", "remove its entries there")
    data = [os.path.join(host.folder(), "context-mode") for host in HOSTS.values()]
    if left := sorted({folder for folder in data if os.path.isdir(folder)}):
        yield Finding(WARN, f"Context Mode's data is still in {', '.join(left)}", "delete it; ctx does not read it")
