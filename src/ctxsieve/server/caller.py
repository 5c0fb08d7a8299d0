"""Who made an MCP call, and from where."""

from typing import TYPE_CHECKING

from mcp.server.mcpserver import Context

from ctxsieve.core.errors import CtxError
from ctxsieve.core.git import worktree_of
from ctxsieve.project import Project
from ctxsieve.server.sdk import meta_of

if TYPE_CHECKING:
    from ctxsieve.store.project_store import Store


class Caller:
    def __init__(self, context: Context, project: Project, store: "Store") -> None:
        from ctxsieve.conversation import pending_calls

        meta = meta_of(context)
        self.session = project.session_of_call(store, meta)
        self.agent, cwd = pending_calls.agent_and_folder(store, str(meta.get("claudecode/toolUseId", "")))
        # The server stays where it started, while a conversation may move to a worktree.
        worktree = cwd and worktree_of(cwd)
        self.has_moved = bool(worktree) and worktree != project.root
        self.project = Project(worktree) if self.has_moved else project
        self._server_project = project

    def readable_path(self, path: str) -> str:
        """The real path of a file argument, if the rules allow it both where the caller is and where the server is."""
        real = self.project.readable_path(path)
        if rule := self._server_project.read_rules(self.project).denial(real):
            raise CtxError(f"reading {path} is denied by the rule {rule}")
        return real
