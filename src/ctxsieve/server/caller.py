"""Who made an MCP call, and from where."""

from __future__ import annotations

from typing import TYPE_CHECKING

from mcp.server.mcpserver import Context

from ctxsieve.core.git import worktree_of
from ctxsieve.project import Project
from ctxsieve.server.sdk import meta_of

if TYPE_CHECKING:
    from ctxsieve.execute.run import RunSpec
    from ctxsieve.store.project_store import Store
    from ctxsieve.workbench.runs import Outcome


class Caller:
    def __init__(self, context: Context, project: Project, store: Store) -> None:
        from ctxsieve.conversation import pending_calls

        self._store = store
        meta = meta_of(context)
        self.session = project.session_of_call(store, meta)
        self._agent, cwd = pending_calls.agent_and_folder(store, str(meta.get("claudecode/toolUseId", "")))
        # The server stays where it started, while a conversation may move to a worktree.
        worktree = cwd and worktree_of(cwd)
        self.has_moved = bool(worktree) and worktree != project.root
        self.project = Project(worktree) if self.has_moved else project

    def remember(self, spec: RunSpec, outcome: Outcome) -> None:
        """A command run here can open or close an error, as one in the host's shell can."""
        from ctxsieve.conversation.events import SHELL, ToolCall, ToolResult
        from ctxsieve.hooks.dispatch import record_command

        if spec.language != "shell":
            return
        call = ToolCall(SHELL, command=spec.code)
        call.in_background = spec.background
        result = ToolResult(outcome.text)
        result.failed = outcome.failed
        result.handle = outcome.handle
        record_command(self._store, self.session, self._agent, spec.cwd, self.project.folder, call, result)
