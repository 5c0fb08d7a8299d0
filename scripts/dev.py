#!/usr/bin/env python3
"""Set ctxsieve up in .venv, then do one of these. Needs only Python 3.11 or later.

demo            digest a real, failing test run
test [ARG...]   run the tests; arguments go to pytest
lint            ruff, mypy and the import rules
hosts [NAME...] install the real agents that the host tests drive: five, those named, or "all" (needs npm)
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
VENV = ROOT / ".venv"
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
}
USUAL_HOSTS = list(HOST_PACKAGES)[:5]


def run(program: str, *arguments: str) -> None:
    if status := subprocess.call(
        [shutil.which(program, path=BIN) or shutil.which(program) or program, *arguments], cwd=ROOT
    ):
        sys.exit(status)


def set_up() -> None:
    recipe = b"".join((ROOT / name).read_bytes() for name in ("pyproject.toml", "constraints.txt"))
    stamp = VENV / f"ready-{hashlib.sha256(recipe).hexdigest()[:12]}"
    if not stamp.exists():
        print("Setting up .venv ...", flush=True)
        venv.create(VENV, with_pip=True, symlinks=os.name != "nt")
        run(
            "python",
            "-m",
            "pip",
            "install",
            "-q",
            "--disable-pip-version-check",
            "-c",
            "constraints.txt",
            "-e",
            ".[test,lint]",
        )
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
    if task not in ("demo", "test", "lint", "hosts"):
        sys.exit(__doc__)
    if task == "hosts":
        install_hosts(list(HOST_PACKAGES) if arguments == ("all",) else list(arguments) or USUAL_HOSTS)
        return
    set_up()
    if task == "demo":
        demo()
    elif task == "test":
        run("pytest", "-n", "auto", *arguments)
    else:
        run("ruff", "check", ".")
        run("ruff", "format", "--check", ".")
        run("mypy")
        run("lint-imports", "--no-cache")


if __name__ == "__main__":
    main(*sys.argv[1:])
