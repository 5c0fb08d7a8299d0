"""Running and timing whole processes in a temporary home."""

import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from ctxsieve.core import launcher

CTX = launcher.argv()
HOOK = [*CTX, "hook", "claude-code"]
FLOOR = [sys.executable, "-c", "pass"]


class Home:
    def __enter__(self):
        self._scratch = tempfile.TemporaryDirectory(ignore_cleanup_errors=True)
        self.folder = Path(self._scratch.name).resolve()
        self.project, self.data = self.folder / "project", self.folder / "data"
        self.project.mkdir()
        folders = {"HOME": self.folder, "TMPDIR": self.folder, "CONTEXT_MODE_DIR": self.data}
        kept = {name: value for name, value in os.environ.items() if name.startswith(("PATH", "SEMBLE_", "HF_"))}
        self.environment = {**kept, **folders, "CLAUDE_PROJECT_DIR": self.project, "LANG": "C.UTF-8"}
        return self

    def __exit__(self, *_):
        self._scratch.cleanup()

    def run(self, command, stdin=b""):
        """The seconds that it took, and what it printed. A dictionary is sent as JSON."""
        stdin = json.dumps(stdin).encode() if isinstance(stdin, dict) else stdin
        start = time.perf_counter()
        done = subprocess.run(
            command, input=stdin, capture_output=True, cwd=self.project, env=self.environment, check=False, timeout=600
        )
        if done.returncode:
            sys.exit(f"{command[0]} {command[-1]} failed: {done.stderr.decode(errors='replace')[-500:]}")
        return time.perf_counter() - start, done.stdout

    def size(self, pattern="*"):
        return sum(file.stat().st_size for file in self.data.rglob(pattern) if file.is_file())

    def check_no_faults(self):
        for log in self.data.rglob("faults.log"):
            sys.exit(f"ctx did not do what is being measured:\n{log.read_text('utf-8')[-1000:]}")


def ratio(seconds, floors):
    """The median over the rounds, each against the floor of its own round."""
    return statistics.median(each / floor for each, floor in zip(seconds, floors, strict=True))


def row(name, *cells):
    print(f"  {name:44}" + "".join(f"{cell:>15}" for cell in cells), flush=True)
