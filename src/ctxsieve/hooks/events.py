"""A hook event and the reply to it, in no host's terms."""

from __future__ import annotations

START, BEFORE_TOOL, AFTER_TOOL = "start", "before tool", "after tool"
SHELL, EDIT, FOREIGN, OTHER = "shell", "edit", "foreign", "other"


class Tool:
    """A tool call and, once it has run, its result."""

    def __init__(self, kind: str, call_id: str, label: str, identity: str) -> None:
        self.kind = kind  # FOREIGN is an MCP server or a web fetch
        self.call_id = call_id
        self.label = label  # for SHELL, the command line
        self.identity = identity  # the same for two calls that ask for the same thing
        self.in_background = False
        self.text: str | None = None  # the result, if it is text
        self.spill: str | None = None  # a file that holds the whole result, where `text` is not all of it
        self.exit_code: int | None = None
        self.failed = False  # then the host does not let the result be replaced
        self.room = 0  # the most bytes of a result that the host passes to the model uncut


class Event:
    def __init__(self, kind: str, session: str, agent: str, cwd: str, project: str) -> None:
        self.kind, self.session, self.cwd, self.project = kind, session, cwd, project
        self.agent = agent  # empty for the main conversation
        self.can_fetch = True  # has this agent any way to use a handle?
        self.tool = Tool(OTHER, "", "", "")


class Reply:
    def __init__(self) -> None:
        self.result: str | None = None  # in place of the tool's own
        self.context = ""  # for the model; never foreign text
        self.notice = ""  # for the user
