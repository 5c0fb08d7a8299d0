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

        self._store, meta = store, meta_of(context)
        self.session = project.session_of_call(store, meta)
        self._agent, cwd = pending_calls.agent_and_folder(store, str(meta.get("claudecode/toolUseId", "")))
        # The server stays where it started, while a conversation may move to a worktree.
        worktree = cwd and worktree_of(cwd)
        self.has_moved = bool(worktree) and worktree != project.root
        self.place = Project(worktree) if self.has_moved else project

    def remember(self, job: RunSpec, outcome: Outcome) -> None:
        """A command run here can open or close an error, as one in the host's shell can."""
        from ctxsieve.conversation import events
        from ctxsieve.hooks import dispatch

        if job.language == "shell":
            event = events.Event(events.AFTER_TOOL, self.session, self._agent, job.cwd, self.place.folder)
            tool = event.tool = events.Tool(events.SHELL, "", job.code)
            tool.text, tool.failed, tool.handle = outcome.text, outcome.failed, outcome.handle
            tool.in_background = job.background
            dispatch.remember(event, self._store)
