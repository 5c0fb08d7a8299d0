"""A hook event and the reply to it, in no host's terms."""

from __future__ import annotations

import time

START, COMPACTION, PROMPT, BEFORE_TOOL, AFTER_TOOL = "start", "compaction", "prompt", "before tool", "after tool"
END = "end"  # of the conversation, not of a turn
SUBAGENT = "subagent start"
# FOREIGN is another MCP server or a web fetch. WRITE replaces a whole file.
SHELL, READ, SEARCH, WRITE, EDIT, EXTERNAL, OTHER = "shell", "read", "search", "write", "edit", "foreign", "other"
_EDITING = (
    *(f"git {verb}" for verb in "checkout switch pull merge rebase reset restore stash commit apply revert".split()),
    *("sed -i", "mv ", "rm ", "cat >", "patch "),
)


class Tool:
    """A tool call and, once it has run, its result."""

    def __init__(self, kind: str, call_id: str, label: str) -> None:
        self.kind, self.call_id = kind, call_id
        self.label = label  # for SHELL the command line; the same for two calls that ask for the same thing
        self.name = ""  # as the host calls it
        self.is_foreign = False  # it is, or if it had not failed would be, FOREIGN
        self.url = ""  # of a web fetch
        self.is_web_fetch = False
        self.in_background = False
        self.path = ""  # the file that is read, changed or searched
        self.is_ranged = False  # a READ of chosen lines
        self.pattern = ""  # of a SEARCH
        self.old_text = self.new_text = ""  # of an EDIT or WRITE
        self.hunks: list[tuple[list[str], list[str]]] = []  # an EDIT's whole lines before and after, if known
        self.parts: list[Tool] = []  # of a call that changes several files, each change as a call of its own

        self.text: str | None = None  # the result, if it is text
        self.first_line = 1  # of a READ
        self.is_withheld = False  # the host answered a READ with "unchanged", and `text` is from the disk
        self.spill: str | None = None  # a file that holds the whole result, where `text` is not all of it
        self.exit_code: int | None = None
        self.failed = False
        self.is_interrupted = False
        self.rejection: str | None = None  # if the user turned the call down, the user's words on that
        self.handle = ""  # once the result is stored
        self.is_replaceable = True
        self.max_bytes = 0  # the most bytes of a result that the host passes to the model uncut
        self.most_lines = self.widest_line = 10**9  # that the host can deliver of a replacement
        self.baseline = 0  # the bytes that the host would pass on without ctx
        self.max_reply_bytes: int | None = None  # the most bytes of a replacement, if that is less than `room`
        self.is_for_script = False  # a script got the result, so the model may have seen none of it

        # What the host's planning tools tell of the work.
        self.tasks: list[tuple[str, str, str]] = []  # id, text, status; an empty one is unchanged
        self.is_whole_list = False
        self.plan = self.skill = ""
        self.answers: list[tuple[str, str]] = []  # questions, and what the user answered
        self.errand = self.report = ""  # of a subagent

    def can_be_replaced_by(self, text: str) -> bool:
        lines = text.split("\n")
        fits = self.max_reply_bytes is None or len(text.encode(errors="replace")) <= self.max_reply_bytes
        return fits and len(lines) <= self.most_lines and max(map(len, lines)) <= self.widest_line

    @property
    def may_have_edited(self) -> bool:
        """By a glance at the call, which is all that every call can afford."""
        return self.kind in (WRITE, EDIT) or (self.kind == SHELL and any(each in self.label for each in _EDITING))


class Event:
    def __init__(self, kind: str, session: str, agent: str, cwd: str, project: str) -> None:
        self.kind, self.session, self.cwd, self.project = kind, session, cwd, project
        self.agent = agent  # empty for the main conversation
        self.host = ""
        self.time = time.time()
        self.has_ctx_tools = True  # has this agent any way to use a handle?
        self.can_inject = True  # does a reply's context reach the model, from this event?
        self.can_fold = True  # can a hook stop a write, and number a read's lines truly?
        self.tells_of_compactions = True
        self.restores_at_start = True  # if not, the state is given at the first event after a compaction that can
        self.needs_hint = False  # on how to avoid big results, where they cannot be replaced
        self.dedup_key = ""  # the same for two deliveries of one event, and for nothing else
        self.is_new = False  # a START with nothing before it
        self.inherits = False  # a START that goes on from an earlier conversation
        self.restores = False  # a START after a compaction or a resume
        self.rule_files: list[tuple[str, str]] = []  # for a PROMPT, those with the user's permission rules
        self.prompt = ""
        self.user_text = ""  # the prompt without what the host put in it
        self.rejected: list[tuple[float, Tool]] = []  # calls that no event has told of, and when they were made
        self.tool = Tool(OTHER, "", "")


class Reply:
    def __init__(self, result: str | None = None, denial: str = "") -> None:
        self.result = result  # in place of the tool's own; for a READ, lines from the same first line
        self.denial = denial  # why the call must not run
        self.may_ask = False  # unless the user agrees
        self.context = ""  # for the model; never foreign text
        self.notice = ""  # for the user
        self.to_index = ""  # a folder whose code index is to be refreshed
