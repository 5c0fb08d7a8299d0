"""A hook event and the reply to it, in terms that belong to no host."""

import time
from collections.abc import Callable

# Kinds of event. They are also file names under `fired/`.
START = "start"
END = "end"  # of the conversation, not of a turn
COMPACTION = "compaction"
PROMPT = "prompt"
BEFORE_TOOL = "before tool"
AFTER_TOOL = "after tool"
SUBAGENT = "subagent start"
TURN_END = "turn end"  # the agent has given its final answer to a prompt
HISTORY = "history"  # a host's adapter asks for history's settings, and for what earlier sweeps have replaced
SWEEP = "sweep"
DELETED = "deleted"  # the conversation can no longer be resumed

# Kinds of tool. WRITE replaces a whole file. EXTERNAL is another MCP server's tool, or a web fetch.
SHELL, READ, SEARCH, WRITE, EDIT, EXTERNAL, OTHER = "shell", "read", "search", "write", "edit", "external", "other"


class ToolCall:
    """What the agent asked a tool to do."""

    def __init__(self, kind: str = OTHER, name: str = "", call_id: str = "", command: str = "") -> None:
        self.kind = kind
        self.name = name  # as the host calls the tool
        self.id = call_id
        self.command = command  # the command line of a SHELL call
        self.arguments = ""  # of any other call, as JSON, without the text that it writes
        self.is_external = False  # it is EXTERNAL, or would be if it had not failed
        self.is_web_fetch = False
        self.url = ""  # of a web fetch
        self.in_background = False
        self.path = ""  # the file that is read, changed or searched
        self.is_ranged = False  # a READ of chosen lines
        self.pattern = ""  # of a SEARCH
        self.old_text = self.new_text = ""  # of an EDIT or a WRITE
        self.text_before = ""  # all of the file before an EDIT, if known
        self.hunks: list[tuple[list[str], list[str]]] = []  # an EDIT's whole lines before and after, if known

    @property
    def label(self) -> str:
        """The call in one line. Two calls that ask for the same thing have the same label."""
        return self.command or f"{self.name} {self.arguments}".strip()

    @property
    def is_powershell(self) -> bool:
        return self.name.lower() == "powershell"

    @property
    def posix_command(self) -> str:
        """The command line in the form that `shell/effects.py` reads."""
        if not self.is_powershell:
            return self.command
        from ctxsieve.shell.cmdlets import as_posix

        return as_posix(self.command)

    @property
    def writes_file(self) -> bool:
        return self.kind in (WRITE, EDIT)


class ToolResult:
    """What came of a tool call."""

    def __init__(self, text: str | None = None) -> None:
        self.text = text  # None if the result is not text
        self.first_line = 1  # of a READ
        self.stops_early = False  # the text of a READ ends before the file does
        self.host_said_unchanged = False  # the host answered a READ with "unchanged", so `text` is from the disk
        self.overflow_file: str | None = None  # where the host saved the whole result, if `text` is not all of it
        self.is_partial = False  # the host kept only part of the output, and the rest is lost
        self.exit_code: int | None = None
        self.failed = False
        self.is_interrupted = False
        self.rejection: str | None = None  # if the user turned the call down, what the user said
        self.is_for_script = False  # a script got the result, so the model may have seen none of it
        self.handle = ""  # once the result is stored


class HostLimits:
    """What the host does with a result, and what it accepts in its place."""

    def __init__(self) -> None:
        self.is_replaceable = False
        self.baseline = 0  # the bytes that the host would pass to the model without ctx
        self.max_bytes = 0  # the most that it passes on uncut
        self.max_reply_bytes = self.max_lines = self.max_line_length = 10**9  # the most that a replacement may have

    def allow(self, replacement: str) -> bool:
        lines = replacement.split("\n")
        size = len(replacement.encode(errors="replace"))
        longest = max(map(len, lines))
        return size <= self.max_reply_bytes and len(lines) <= self.max_lines and longest <= self.max_line_length


class PlanningInfo:
    """What a call of one of the host's planning tools says about the work."""

    def __init__(self) -> None:
        self.tasks: list[tuple[str, str, str]] = []  # id, text and status; an empty text or status is unchanged
        self.is_whole_list = False  # `tasks` replaces all earlier ones
        self.plan = self.skill = ""
        self.answers: list[tuple[str, str]] = []  # questions, and what the user answered
        self.subagent_task = self.subagent_report = ""


class Event:
    """Each capability is off until the host's protocol turns it on."""

    def __init__(self, host: str, kind: str, session: str, cwd: str, project: str) -> None:
        self.host = host
        self.kind = kind
        self.session = session
        self.agent = ""  # empty for the main conversation
        self.cwd = cwd
        self.project = project
        self.time = time.time()
        self.dedup_key = ""  # the same for two deliveries of one event, and for nothing else

        self.has_ctx_tools = False  # this agent can get the text behind a handle
        self.can_inject = False  # the reply's context reaches the model from this event
        self.can_fold = False  # a hook can stop a write, and a shortened read keeps its true line numbers
        self.reports_compactions = False
        self.restores_at_start = False  # if not, the working state is injected at the first event that can
        self.restores_before_tools = False  # which may be a BEFORE_TOOL
        self.can_steer = False  # at a COMPACTION, text can be added to the request for the summary
        self.defers_tools = False  # of ctx's tools, only ctx_show goes with every request
        self.can_sweep = False  # an adapter in the host may retire old history
        self.keeps_sweeps = False  # the host saves the swept history as a compaction, and not the original
        self.needs_hint = False  # tell the model how to avoid big results that cannot be replaced
        # Given the times of the oldest result of interest and of the last prompt, since when there has been no rewind.
        self.unbroken_since: Callable[[float, float], float] | None = None

        self.is_new = False  # a START with nothing before it
        self.inherits = False  # a START that continues an earlier conversation
        self.restores = False  # a START after a compaction or a resume
        self.transcript = ""  # the host's file, which exists for as long as the conversation can be resumed
        self.sweep: dict[str, object] = {}  # for a SWEEP, as `history/request.py` reads it
        self.answer = ""  # for a TURN_END
        self.prompt = ""
        self.user_text = ""  # the prompt without what the host put in it
        self.rule_files: list[tuple[str, str]] = []  # for a PROMPT, the files with the user's permission rules
        self.rejected: list[Event] = []  # calls that the user turned down, for which the host fired no hook

        self.call = ToolCall()
        self.result = ToolResult()
        self.limits = HostLimits()
        self.planning = PlanningInfo()


class Reply:
    """What the jobs want the host to do. Each job adds its part."""

    def __init__(self) -> None:
        self.result: str | None = None  # shown in place of the tool's own; for a READ, lines from the same first line
        self.result_is_settled = False  # a job has dealt with the result, even if it left it as it was
        self.denial = ""  # why the call must not run
        self.may_ask = False  # the denial holds only unless the user agrees to the call
        self.context = ""  # for the model; never text from a file, a page or a command
        self.notice = ""  # for the user
        self.steering = ""  # for the model that writes the host's summary
        self.history: dict[str, object] = {}  # for the host's history adapter

    def add_context(self, text: str, first: bool = False) -> None:
        parts = [text, self.context] if first else [self.context, text]
        self.context = "\n\n".join(filter(None, parts))
