#!/usr/bin/env python3
"""Set ctxsieve up in .venv, then do one of these. Needs only Python 3.11 or later.

demo            digest a real, failing test run
test [ARG...]   run the tests; arguments go to pytest
lint            ruff, mypy for each system, and the import rules
package         build ctxsieve, then install, use and upgrade it with pip, pipx and uv, all in scratch folders
plugin          write the plugin's hooks module anew from the package's sources
hosts [NAME...] install the real agents that the host tests drive: five, those named, or "all" (needs npm)

CTX_VENV names another folder than .venv, for use with another Python.
"""

import hashlib
import os
import re
import shutil
import subprocess
import sys
import tempfile
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
VENV = ROOT / os.environ.get("CTX_VENV", ".venv")
BIN = VENV / ("Scripts" if os.name == "nt" else "bin")
HOST_PACKAGES = {
    "claude-code": "@anthropic-ai/claude-code@2.1.358",
    "codex": "@openai/codex@0.177.3",
    "gemini-cli": "@google/gemini-cli@0.72.0",
    "opencode": "opencode-ai@1.19.5",
    "pi": "@earendil-works/pi-coding-agent@1.10.0",
    "copilot-cli": "@github/copilot@1.0.102",
    "qwen-code": "@qwen-code/qwen-code@0.24.4",
    "kimi": "@moonshot-ai/kimi-code@2.1.0",
    "opencode2": "@opencode/cli@2.2.5",
    "kilo": "@kilocode/cli@7.7.7",
    "omp": "@oh-my-pi/pi-coding-agent@18.2.3",
    "openclaw": "openclaw@2026.9.6",
    # Not agents, but the MCP servers that the proxy is tested with.
    "playwright-mcp": "@playwright/mcp@0.0.86",
    "filesystem-mcp": "@modelcontextprotocol/server-filesystem@2026.8.31",
}
USUAL_HOSTS = list(HOST_PACKAGES)[:5]
PIP = ("python", "-m", "pip", "-q", "--disable-pip-version-check")
# What a download needs of the environment: the way to the registry, and the system's own.
FOR_DOWNLOADS = re.compile(r"PIP_.*|SSL_CERT_.*|REQUESTS_CA_BUNDLE|.*_PROXY|PATH|SYSTEMROOT", re.IGNORECASE)


def run(program: str, *arguments: str, env: "dict[str, str] | None" = None) -> None:
    found = shutil.which(program, path=BIN) or shutil.which(program) or program
    if status := subprocess.call([found, *arguments], cwd=ROOT, env=env):
        sys.exit(status)


def set_up() -> None:
    recipe = b"".join((ROOT / name).read_bytes() for name in ("pyproject.toml", "constraints.txt"))
    stamp = VENV / f"ready-{hashlib.sha256(recipe).hexdigest()[:12]}"
    if not stamp.exists():
        print(f"Setting up {VENV.name} ...", flush=True)
        venv.create(VENV, with_pip=True, symlinks=os.name != "nt")
        run(*PIP, "install", "-c", "constraints.txt", "-e", ".[test,lint]")
        stamp.touch()


def demo() -> None:
    with tempfile.TemporaryDirectory() as home:
        environment = {**os.environ, "CTX_HOME": home, "PATH": f"{BIN}{os.pathsep}{os.environ['PATH']}"}

        def ctx(*arguments: str) -> bytes:
            command = [str(BIN / "ctx"), *arguments]
            printed = subprocess.run(
                command, cwd=ROOT / "examples/shop", env=environment, stdout=subprocess.PIPE, check=False
            ).stdout
            sys.stdout.buffer.write(f"\n$ ctx {' '.join(arguments)}\n".encode() + printed)
            sys.stdout.buffer.flush()
            return printed

        digest = ctx("run", "--", "pytest", "-v", "-p", "no:cacheprovider")
        handle = re.search(rb"ctx:[0-9a-z]+", digest)
        if not handle:
            sys.exit("The run gave no digest.")
        ctx("show", handle[0].decode(), "--grep", r"discount\[(99|101)\]")


def lint() -> None:
    run("ruff", "check", ".")
    run("ruff", "format", "--check", ".")
    for platform in ("linux", "darwin", "win32"):
        run("mypy", "--platform", platform, "--cache-dir", f".mypy_cache/{platform}")
    run("lint-imports", "--no-cache")


def package(arguments: tuple[str, ...]) -> None:
    """Only this function reaches the registry. The checks install from what it has downloaded."""
    import tomllib

    recipe = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))
    wanted = [*recipe["project"]["dependencies"], *recipe["build-system"]["requires"], "pip", "pipx", "uv"]
    with tempfile.TemporaryDirectory() as scratch:
        env = {name: value for name, value in os.environ.items() if FOR_DOWNLOADS.fullmatch(name)} | {"HOME": scratch}
        wheels, tools, dist = (os.path.join(scratch, name) for name in ("wheels", "tools", "dist"))
        local = ("--no-index", "--find-links", wheels)
        run(*PIP, "download", "--only-binary", ":all:", "-c", "constraints.txt", "-d", wheels, *wanted, env=env)
        venv.create(tools, symlinks=True)
        run(*PIP, "--python", tools, "install", *local, "pipx", "uv", env=env)
        run(
            f"{tools}/bin/uv", "build", "-q", "--python", tools, *local, "-o", dist, env=env
        )  # the wheel, from the sdist
        checks = ("tests/package/installs.py", "-n", "2", "--basetemp", os.path.join(scratch, "tests"))
        run("pytest", *checks, *arguments, env=env | {"CTX_PACKAGE_FOLDER": scratch})


def write_plugin_module() -> None:
    code = "import sys; from ctxsieve.hosts.claude_code import module; sys.stdout.write(module.plugin_text())"
    with open(ROOT / "plugin/hooks/register.js", "wb") as file:
        subprocess.run([BIN / "python", "-X", "utf8", "-c", code], stdout=file, check=True)


def install_hosts(names: list[str]) -> None:
    if not shutil.which("npm"):
        sys.exit("The hosts are npm packages; install Node.js first.")
    if unknown := set(names) - set(HOST_PACKAGES):
        sys.exit(f"No such host: {', '.join(unknown)}. They are {', '.join(HOST_PACKAGES)}.")
    for name in names:
        options = ("--ignore-scripts", "--no-audit", "--no-fund", "--loglevel=error")
        run("npm", "install", *options, "--prefix", f".hosts/{name}", HOST_PACKAGES[name])


def main(task: str = "", *arguments: str) -> None:
    if sys.version_info < (3, 11):  # noqa: UP036
        sys.exit("ctxsieve needs Python 3.11 or later.")
    if task not in ("demo", "test", "lint", "package", "plugin", "hosts"):
        sys.exit(__doc__)
    if task == "hosts":
        install_hosts(list(HOST_PACKAGES) if arguments == ("all",) else list(arguments) or USUAL_HOSTS)
        return
    set_up()
    if task == "demo":
        demo()
    elif task == "test":
        run("pytest", "-n", "auto", *arguments)
    elif task == "package":
        package(arguments)
    elif task == "plugin":
        write_plugin_module()
    else:
        lint()


if __name__ == "__main__":
    main(*sys.argv[1:])
