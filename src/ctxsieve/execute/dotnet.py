"""Calling the .NET SDK's C# compiler directly, which needs no project, package restore or build server."""

from __future__ import annotations

import json
import re
from pathlib import Path

from ctxsieve.core.errors import CtxError
from ctxsieve.execute import programs


def set_up(dotnet: str, folder: str) -> dict[str, str]:
    """Write the compiler's references and the program's runtime settings to `folder`; say where the compiler is."""
    listed = re.findall(r"^(\d+)(\S+) \[(.+)\]", programs.ask(dotnet, "--list-sdks")[1], re.MULTILINE)
    for major, rest, sdks in reversed(listed):
        packs = sorted(Path(sdks).parent.glob(f"packs/Microsoft.NETCore.App.Ref/*/ref/net{major}.0"))
        if packs and int(major) >= 6:
            references = "".join(f'-r:"{library}"\n' for library in packs[-1].glob("*.dll"))
            Path(folder, "references.rsp").write_text(references, encoding="utf-8")
            framework = {"name": "Microsoft.NETCore.App", "version": f"{major}.0.0-0"}
            settings = json.dumps({"runtimeOptions": {"framework": framework}})
            Path(folder, "script.runtimeconfig.json").write_text(settings, encoding="utf-8")
            return {"csc": str(Path(sdks, major + rest, "Roslyn", "bincore", "csc.dll"))}
    raise CtxError(f"Cannot run csharp: {dotnet} has no SDK of version 6 or later. Get one from dotnet.microsoft.com.")
