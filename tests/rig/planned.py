"""A project with planning docs, in a real git repository."""

import os
import subprocess

from support import configure, need

PHASES = "# Plan\n\n## Phase 0: Skeleton\nCreate the package.\n## Phase 1: Cart\nAdd totals and coupons.\n"


def entry(summary, category="completed"):
    return f"- 2020-03-02 09:14:05 UTC [Verified: 3 files changed] ({category}) {summary}\n"


class Planned:
    def __init__(self, root):
        self.root = root
        self.ledger = root / "Docs/Memory_Ledger.md"
        configure(root, "")
        self.write("Docs/Phase_file.md", PHASES)
        self.git("init", "-q", "-b", "main")
        self.commit(date="2019-01-01T00:00:00Z")

    def write(self, name, text):
        path = self.root / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(text.encode() if isinstance(text, str) else text)
        return path

    def git(self, *arguments, **env):
        who = ["-c", "user.name=Tester", "-c", "user.email=tester@example.com"]
        command = [need("git"), *who, *arguments]
        subprocess.run(command, cwd=self.root, env={**os.environ, **env}, capture_output=True, check=True)

    def commit(self, date=None):
        self.git("add", "-A")
        self.git("commit", "-qm", "work", **({"GIT_COMMITTER_DATE": date} if date else {}))

    def lines(self):
        return self.ledger.read_text(encoding="utf-8").splitlines() if self.ledger.exists() else []
