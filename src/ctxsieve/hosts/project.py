"""The project that a command or the server works in: its store, and the rules that bind ctx there."""

from __future__ import annotations

import json
import os

from ctxsieve.core import paths, settings
from ctxsieve.core.units import byte_size
from ctxsieve.hooks import running
from ctxsieve.hooks.events import AFTER_TOOL, Event
from ctxsieve.hooks.window import Record, Window
from ctxsieve.hosts.claude_code.places import permission_files
from ctxsieve.hosts.claude_code.tools import shell_baseline
from ctxsieve.policy.read_rules import ReadRules
from ctxsieve.sieve.pipeline import Call, Digest
from ctxsieve.store import accounts
from ctxsieve.store.project import Store


class Project:
    def __init__(self, folder: str = "") -> None:
        self.folder = folder or os.environ.get("CLAUDE_PROJECT_DIR") or os.getcwd()
        self.root = paths.project_root(self.folder)
        # Right for a command that the agent runs. In the server it goes stale, hence `session_of_call`.
        self.session = os.environ.get("CLAUDE_CODE_SESSION_ID", "")

    @classmethod
    def of_status(cls, payload: bytes) -> tuple[Project, str]:
        """The project and conversation that a status line's payload is about."""
        try:
            status = json.loads(payload)
            folder = status.get("workspace", {}).get("project_dir") or status.get("cwd", "")
            return cls(str(folder)), str(status.get("session_id", ""))
        except (ValueError, AttributeError):
            return cls(), ""

    @staticmethod
    def session_of_call(store: Store, meta: dict[str, object]) -> str:
        """The conversation that made an MCP call, if a hook announced the call; else ''."""
        return running.session_of(store, str(meta.get("claudecode/toolUseId", "")))

    def book_command(self, store: Store, call: Call, digest: Digest) -> None:
        """Book a digest that `ctx run` or `ctx digest` printed, if an agent ran them. A person saves no context."""
        if self.session:
            record = Record(accounts.SHELL, shell_baseline(digest.of_size, call.failed))
            record.size, record.handle = shell_baseline(byte_size(digest.text), call.failed), digest.handle
            Window(store, Event(AFTER_TOOL, self.session, "", self.folder, self.folder)).save(record)

    def store(self) -> Store:
        return Store.of_project(self.root, settings.load(self.folder))

    def read_rules(self) -> ReadRules:
        folders = dict.fromkeys([self.root, self.folder])
        return ReadRules([source for folder in folders for source in permission_files(folder)], self.root)
