"""The project that a command or the server works in: its store, and the rules that bind ctx there.

The server loads this as it starts, so what only some calls need is imported by them.
"""

from __future__ import annotations

import json
import os
from typing import TYPE_CHECKING

from ctxsieve.core import paths
from ctxsieve.core.settings import Settings, load
from ctxsieve.core.units import counted
from ctxsieve.hosts import copilot_files, folders
from ctxsieve.hosts.claude_files import permission_files

if TYPE_CHECKING:
    from ctxsieve.finder.building import Progress
    from ctxsieve.finder.results import Answer
    from ctxsieve.finder.site import Site
    from ctxsieve.policy.commands import CommandRules
    from ctxsieve.policy.read_rules import ReadRules
    from ctxsieve.store.project import Store

_SESSION_VARIABLES = ("CLAUDE_CODE_SESSION_ID", "CODEX_SESSION_ID", "CODEX_THREAD_ID", copilot_files.SESSION_VARIABLE)


def needs_handshake() -> bool:
    """Must the server speak only the MCP versions that begin with `initialize`? Copilot CLI offers a later one, and
    falls back if the server is slow to start. By then the server would have accepted the offer, and would refuse."""
    return copilot_files.SESSION_VARIABLE in os.environ


class Project:
    def __init__(self, folder: str = "") -> None:
        self.folder = os.path.abspath(folder or folders.project_folder(os.getcwd()))
        self.root = paths.project_root(self.folder)
        # Right for a command that the agent runs. In the server it goes stale, hence `session_of_call`.
        self.session = next(filter(None, map(os.environ.get, _SESSION_VARIABLES)), "")

    @classmethod
    def of_status(cls, payload: bytes) -> tuple[Project, str]:
        """The project and conversation that a status line's payload is about."""
        try:
            status = json.loads(payload)
            folder = status.get("workspace", {}).get("project_dir") or status.get("cwd", "")
            return cls(str(folder)), str(status.get("session_id", ""))
        except (ValueError, AttributeError):
            return cls(), ""

    def store(self) -> Store:
        from ctxsieve.store.project import Store

        return Store.of_project(self.root, self.settings())

    def settings(self) -> Settings:
        return load(self.folder)

    def site(self) -> Site:
        from ctxsieve.finder.site import Site

        return Site(self.folder, permission_files(self.folder), self.settings())

    def find(self, text: str, limit: int, session: str, insist: bool, progress: Progress) -> Answer:
        from ctxsieve.finder import asked
        from ctxsieve.memory.log import changed_files

        with self.store() as store:
            own_files = changed_files(store, session)
        return asked.find(self.site(), text, limit, own_files, insist, progress)

    def read_rules(self, other: Project | None = None) -> ReadRules:
        """The rules here, and those of another project whose text is asked for."""
        from ctxsieve.policy.read_rules import ReadRules

        return ReadRules(
            dict.fromkeys(permission_files(self.folder) + permission_files((other or self).folder)),
            (other or self).root,
        )

    def command_rules(self) -> CommandRules:
        from ctxsieve.policy.commands import CommandRules

        return CommandRules(permission_files(self.folder), self.read_rules())

    def readable_path(self, path: str) -> str:
        from ctxsieve.policy.containment import readable_path

        return readable_path(os.path.join(self.folder, os.path.expanduser(path)), self.root, self.read_rules())

    def name_of(self, real_path: str) -> str:
        """One spelling for a path: from the project's root if it is inside."""
        return real_path.removeprefix(os.path.join(self.root, "")).replace(os.sep, "/")

    @staticmethod
    def session_of_call(store: Store, meta: dict[str, object]) -> str:
        """The conversation that made an MCP call, if a hook announced it or the host names it; else the latest."""
        from ctxsieve.hooks import running
        from ctxsieve.store import accounts

        announced = running.session_of(store, str(meta.get("claudecode/toolUseId", "")))
        # Codex names it in each call. Copilot CLI starts a server for each conversation.
        named = str(meta.get("sessionId") or os.environ.get(copilot_files.SESSION_VARIABLE, ""))
        return announced or named or accounts.latest_session(store) or "mcp"

    def forget(self, memory: str) -> str:
        from ctxsieve.memory.forgetting import forget_one

        with self.store() as store:
            forget_one(store, memory)
        return f"Deleted {memory}."

    def purge(self, session: str | None) -> str:
        from ctxsieve.hooks.window import HIDDEN
        from ctxsieve.memory import recall
        from ctxsieve.store.purge import purge

        with self.store() as store:
            session = session and recall.whole_id(store, session)
            count = purge(store, session, kept_marks=HIDDEN)
        return f"Deleted {counted(count, 'stored text')} and the memory and accounts of {session or self.root}."
