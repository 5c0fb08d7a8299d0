"""The languages that code can be run in, and the programs that run each."""

import sys
from collections.abc import Callable
from dataclasses import dataclass

from ctxsieve.execute import templates


@dataclass(frozen=True)
class Tool:
    """Commands are words split at spaces, in which {program}, {script}, {folder}, {binary} and {root} are filled in."""

    program: str
    run: str = "{program} {script}"
    build: str = ""
    probe: str = ""  # arguments that too old a version rejects
    set_up: Callable[[str, str], dict[str, str]] | None = None  # (program, folder) -> more values to fill in


@dataclass(frozen=True)
class Language:
    files: Callable[[str, bool], templates.Files]
    tools: tuple[Tool, ...]  # the first that is installed is used
    install: str
    virtual_environment: bool = False
    node_modules: bool = False


# Left alone, Bun downloads missing packages and loads the project's .env files.
_BUN = Tool("bun", "{program} --no-install --env-file={folder}/no.env {script}")
_STRIP_TYPES = "--experimental-strip-types --disable-warning=ExperimentalWarning"
_PYTHON = "{program} -u {folder}/launcher.py {root} {script}"

RUNTIMES = {
    "javascript": Language(
        templates.javascript, (_BUN, Tool("node")), "Node.js (nodejs.org) or Bun (bun.sh)", node_modules=True
    ),
    "typescript": Language(
        templates.typescript,
        (
            _BUN,
            Tool("tsx"),
            Tool("deno", "{program} run --allow-all --quiet --no-lock {script}"),
            Tool("node", f"{{program}} {_STRIP_TYPES} {{script}}", probe=f"{_STRIP_TYPES} -e 0"),
        ),
        "Bun (bun.sh), tsx (npm install -g tsx), Deno (deno.com) or Node.js 22.6 or later (nodejs.org)",
        node_modules=True,
    ),
    "python": Language(
        templates.python,
        # Last comes the one that ctx runs on, which may be the only one, as when uv installed it.
        tuple(Tool(program, _PYTHON) for program in ("python3", "python", "py", sys.executable)),
        "Python (python.org)",
        virtual_environment=True,
    ),
    "shell": Language(templates.shell, (Tool("bash"), Tool("sh")), "bash; on Windows, Git for Windows (git-scm.com)"),
    "ruby": Language(
        templates.ruby, (Tool("ruby", "{program} -Eutf-8 -r {folder}/prelude.rb {script}"),), "Ruby (ruby-lang.org)"
    ),
    "go": Language(
        templates.go,
        (Tool("go", "{binary}", build="{program} build -o {binary} {script} {folder}/prelude.go"),),
        "Go (go.dev/dl)",
    ),
    "rust": Language(
        templates.rust,
        (Tool("rustc", "{binary}", build="{program} --edition 2021 -A warnings -o {binary} {script}"),),
        "Rust (rustup.rs)",
    ),
    "php": Language(
        templates.php,
        (Tool("php", "{program} -d display_errors=stderr -d log_errors=0 {folder}/launcher.php"),),
        "PHP (php.net)",
    ),
    "perl": Language(templates.perl, (Tool("perl"),), "Perl (perl.org)"),
    "r": Language(templates.r, (Tool("Rscript"),), "R (r-project.org)"),
    "elixir": Language(templates.elixir, (Tool("elixir"),), "Elixir (elixir-lang.org)"),
    "csharp": Language(
        templates.csharp,
        (
            Tool(
                "dotnet",
                "{program} {folder}/script.dll",
                build="{program} {csc} -nologo -warn:0 -debug:embedded -out:{folder}/script.dll"
                " @{folder}/references.rsp {script} {folder}/prelude.cs",
                set_up=templates.set_up_dotnet,
            ),
        ),
        "the .NET SDK, version 6 or later (dotnet.microsoft.com)",
    ),
}
