"""The project that a command or the server works in: its store, and the rules that bind ctx there.

The server loads this as it starts, so what only some calls need is imported by them.
"""

from __future__ import annotations

import os
from typing import TYPE_CHECKING

from ctxsieve.core import paths
from ctxsieve.core.errors import CtxError
from ctxsieve.core.formatting import counted
from ctxsieve.core.settings import Settings, load
from ctxsieve.hosts import environment
from ctxsieve.hosts.claude_code.config import permission_files
from ctxsieve.hosts.copilot_cli import config

if TYPE_CHECKING:
    from ctxsieve.finder.index.build import Progress
    from ctxsieve.finder.index.state import IndexLocation
    from ctxsieve.finder.query.results import FindResult
    from ctxsieve.permissions.bash_rules import CommandRules
    from ctxsieve.permissions.read_rules import ReadRules
    from ctxsieve.store.project_store import Store

_NO_LIMIT = 10**6
_SESSION_VARIABLES = ("CLAUDE_CODE_SESSION_ID", "CODEX_SESSION_ID", "CODEX_THREAD_ID", config.SESSION_VARIABLE)


def needs_handshake() -> bool:
    """Must the server speak only the MCP versions that begin with `initialize`? Copilot CLI offers a later one, and
    falls back if the server is slow to start. By then the server would have accepted the offer, and would refuse."""
    return config.SESSION_VARIABLE in os.environ


class Project:
    def __init__(self, folder: str = "") -> None:
        self.folder = os.path.abspath(folder or environment.project_folder(os.getcwd()))
        self.root = paths.project_root(self.folder)
        # Right for a command that the agent runs. In the server it goes stale, hence `session_of_call`.
        self.session = next(filter(None, map(os.environ.get, _SESSION_VARIABLES)), "")

    def store(self) -> Store:
        from ctxsieve.store.project_store import Store

        return Store.of_project(self.root, self.settings())

    def store_despite_settings(self) -> Store:
        """For what must work even with a bad settings file. Nothing is then shortened, and nothing expires."""
        from ctxsieve.store.project_store import Store

        try:
            return self.store()
        except CtxError as error:
            store = Store.of_project(self.root, Settings())
            store.notices.append(f"ctx is off until this is fixed: {error}")
        store.settings.switch_off()
        store.settings.store_keep_days = store.settings.store_quota_mb = _NO_LIMIT
        return store

    def settings(self) -> Settings:
        return load(self.folder)

    def index_location(self) -> IndexLocation:
        from ctxsieve.finder.index.state import IndexLocation

        return IndexLocation(self.folder, permission_files(self.folder), self.settings())

    def find(self, text: str, limit: int, session: str, always: bool, progress: Progress) -> FindResult:
        from ctxsieve.finder import on_demand
        from ctxsieve.memory import log

        with self.store() as store:
            changed_files = log.changed_files(store, session)
        return on_demand.find(self.index_location(), text, limit, changed_files, always, progress)

    def read_rules(self, other: Project | None = None) -> ReadRules:
        """The rules here, and those of another project whose text is asked for."""
        from ctxsieve.permissions.read_rules import ReadRules

        other = other or self
        return ReadRules(dict.fromkeys(permission_files(self.folder) + permission_files(other.folder)), other.root)

    def command_rules(self) -> CommandRules:
        from ctxsieve.permissions.bash_rules import CommandRules

        return CommandRules(permission_files(self.folder), self.read_rules())

    def readable_path(self, path: str) -> str:
        from ctxsieve.permissions.read_rules import readable_path

        return readable_path(os.path.join(self.folder, os.path.expanduser(path)), self.root, self.read_rules())

    def name_of(self, real_path: str) -> str:
        """One spelling for a path: from the project's root if it is inside."""
        return real_path.removeprefix(os.path.join(self.root, "")).replace(os.sep, "/")

    @staticmethod
    def session_of_call(store: Store, meta: dict[str, object]) -> str:
        """The conversation that made an MCP call, if a hook announced it or the host names it; else the latest."""
        from ctxsieve.conversation import pending_calls
        from ctxsieve.store import savings

        announced = pending_calls.session_of(store, str(meta.get("claudecode/toolUseId", "")))
        # Codex names it in each call. Copilot CLI starts a server for each conversation.
        named = str(meta.get("sessionId") or os.environ.get(config.SESSION_VARIABLE, ""))
        return announced or named or savings.latest_session(store) or "mcp"

    def forget(self, memory: str) -> str:
        from ctxsieve.memory.recall import forget_one

        with self.store() as store:
            forget_one(store, memory)
        return f"Deleted {memory}."

    def purge(self, session: str | None) -> str:
        from ctxsieve.conversation.window import HIDDEN
        from ctxsieve.memory import recall
        from ctxsieve.store.purge import purge

        with self.store() as store:
            session = session and recall.full_id(store, session)
            count = purge(store, session, kept_marks=HIDDEN)
        return f"Deleted {counted(count, 'stored text')} and the memory and savings of {session or self.root}."
