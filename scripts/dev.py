#!/usr/bin/env python3
"""Set ctxsieve up in .venv, then do one of these. Needs only Python 3.11 or later.

demo            digest a real, failing test run
test [ARG...]   run the tests; arguments go to pytest
lint            ruff, mypy and the import rules
hosts           install the real agents that the host tests drive (needs npm)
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
HOST_PACKAGES = ["@anthropic-ai/claude-code@2.1.358"]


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


def main(task: str = "", *arguments: str) -> None:
    if sys.version_info < (3, 11):  # noqa: UP036
        sys.exit("ctxsieve needs Python 3.11 or later.")
    if task not in ("demo", "test", "lint", "hosts"):
        sys.exit(__doc__)
    if task == "hosts":
        if not shutil.which("npm"):
            sys.exit("The hosts are npm packages; install Node.js first.")
        run("npm", "install", "--ignore-scripts", "--no-audit", "--no-fund", "--prefix", ".hosts", *HOST_PACKAGES)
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
