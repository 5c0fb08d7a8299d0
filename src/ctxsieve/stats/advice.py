"""Settings that would have lowered the bill of a user's own Claude Code conversations, by simulation."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace

from ctxsieve.core import files
from ctxsieve.core.formatting import counted, human_size, printable, some
from ctxsieve.core.settings import Settings
from ctxsieve.hosts import registry
from ctxsieve.hosts.claude_code import protocol, tuning
from ctxsieve.installer.tunings import Tuning
from ctxsieve.stats import simulation, wording
from ctxsieve.stats.audit import Audit
from ctxsieve.stats.contents import BYTES_PER_TOKEN
from ctxsieve.stats.simulation import Saving, Setup
from ctxsieve.stats.spend import FIVE_MINUTES, ONE_HOUR

_MIN_REQUESTS = 30
# The least shares of the bill that are worth a change.
_MIN_SHARE_OF_SETTING = 0.02
_MIN_SHARE_OF_PREFIX = 0.005
_MIN_CONVERSATIONS_UNUSED = 3
_LARGE_INSTRUCTIONS = 12_000  # bytes
_TRIMMED_INSTRUCTIONS = 6_000
_OWN_SERVERS = ("mcp__ctx", "mcp__plugin_ctxsieve_ctx")


@dataclass
class Advice:
    name: str  # for the command line
    title: str
    evidence: str
    saving: Saving
    price: str  # what the user gives up
    change: Tuning | None  # None if only the user can make it
    removes_feature: bool = False


def advise(audit: Audit, settings: Settings) -> list[Advice]:
    """Each saving comes on top of history's, if that is on, and of the two settings' before it."""
    adviser = _Adviser(audit, settings)
    if sum(each.total.requests for each in adviser.conversations) < _MIN_REQUESTS:
        return []
    return [*adviser.window(), *adviser.cache_lifetime(), *adviser.unused_tools(), *adviser.instruction_files()]


class _Adviser:
    def __init__(self, audit: Audit, settings: Settings) -> None:
        self.conversations = [each for each in audit.conversations if each.host == protocol.NAME]
        self._spends = [spend for each in self.conversations for spend in each.agents]
        has_sweeps = settings.history_enabled and protocol.NAME in registry.installed(None)
        # The settings may have been changed since these conversations.
        self._setup = Setup(
            lifetime=tuning.current_cache_lifetime() or 0, keep_turns=settings.history_keep_turns if has_sweeps else 0
        )
        if window := tuning.current_window():
            self._setup = self._with_window(window)

    def window(self) -> Iterator[Advice]:
        peaks = [
            max((step.request.usage.context for step in each.main.steps), default=0) for each in self.conversations
        ]
        setups = {window: self._with_window(window) for window in tuning.WINDOWS if window < max(peaks)}
        smaller = {window: setup for window, setup in setups.items() if setup.limit < self._setup.limit}
        if not (best := self._best(smaller)):
            return
        window, saving = best
        over = counted(sum(peak > window for peak in peaks), "conversation")
        price = "Old tool results are retired sooner."
        if saving.summaries > 0:
            price = f"More summaries, each of which loses detail: about {saving.summaries:,} in these conversations."
        yield Advice(
            "window",
            f"Compact when the window nears {window:,} tokens",
            f"{over} grew past that, up to {wording.tokens(max(peaks))}, and each request carries all of it.",
            saving,
            price,
            tuning.window(window),
        )

    def cache_lifetime(self) -> Iterator[Advice]:
        others = [seconds for seconds in (FIVE_MINUTES, ONE_HOUR) if seconds != self._setup.lifetime]
        if not (best := self._best({seconds: replace(self._setup, lifetime=seconds) for seconds in others})):
            return
        seconds, saving = best
        steps = [step for spend in self._spends for step in spend.steps if step.is_counted]
        pauses = counted(sum(FIVE_MINUTES < step.pause <= ONE_HOUR for step in steps), "request")
        evidence = f"{pauses} of {len(steps):,} came after a pause of 5 to 60 minutes."
        if seconds == ONE_HOUR:
            title, price = "an hour", "Each write to the cache costs 2 times plain input, instead of 1.25."
        else:
            title, price = "five minutes", "After a longer pause, the next reply is slower and costs more."
        yield Advice(
            "cache", f"Keep the prompt cache for {title}", evidence, saving, price, tuning.cache_lifetime(seconds)
        )

    def unused_tools(self) -> Iterator[Advice]:
        called = {call.tool for spend in self._spends for call in spend.calls.values()}
        used_servers = set(map(tuning.server_of, called))
        removed = tuning.removed_tools()
        groups: dict[str, set[str]] = defaultdict(set)  # by server, or by the tool's own name
        for tool in {tool for spend in self._spends for tool in spend.recording.loaded_tools} - called:
            server = tuning.server_of(tool)
            is_optional = tool in tuning.OPTIONAL_TOOLS or (server and server not in _OWN_SERVERS)
            needs_instructions = tool == server and server in used_servers
            if is_optional and not needs_instructions and tool not in removed and server not in removed:
                groups[server or tool].add(tool)
        for group, tools in sorted(groups.items()):
            yield from self._without(group, sorted(tools), is_whole=group not in used_servers)

    def instruction_files(self) -> Iterator[Advice]:
        readers: dict[str, list[str]] = defaultdict(list)
        for conversation in self.conversations:
            for file in dict.fromkeys(tuning.instruction_files(conversation.project)):
                readers[file].append(conversation.id)
        for file, ids in readers.items():
            size = files.size_of(file)
            saving = size > _LARGE_INSTRUCTIONS and self._of_prefix(dict.fromkeys(ids, size - _TRIMMED_INSTRUCTIONS))
            if saving:
                yield Advice(
                    "instructions",
                    f"Trim {printable(file)} to {human_size(_TRIMMED_INSTRUCTIONS)}",
                    f"Its {human_size(size)} go with every request, as in {counted(len(ids), 'conversation')} here.",
                    saving,
                    "Your time: move what is seldom needed into files that the agent reads on demand.",
                    None,
                )

    def _without(self, group: str, tools: list[str], is_whole: bool) -> Iterator[Advice]:
        sizes = {
            each.id: sum(each.main.recording.loaded_tools.get(tool, 0) for tool in tools) for each in self.conversations
        }
        sizes = {conversation: size for conversation, size in sizes.items() if size}
        if len(sizes) < _MIN_CONVERSATIONS_UNUSED or not (saving := self._of_prefix(sizes)):
            return
        name = printable(group.removeprefix("mcp__"))
        if group in tuning.OPTIONAL_TOOLS:
            title, loss = f"the tool {name}", tuning.OPTIONAL_TOOLS[group]
        elif is_whole:
            title, loss = f"the MCP server {name}", "all of that server's tools"
        else:
            title = f"{counted(len(tools), 'tool')} of the MCP server {name}"
            loss = some([printable(tool.removeprefix(f"{group}__")) for tool in tools], 200)
        yield Advice(
            name,
            f"Stop loading {title}",
            f"Never called, it added {human_size(max(sizes.values()))} to each request of {len(sizes)} conversations.",
            saving,
            f"You lose {loss}, in every project.",
            tuning.without_tools([group] if is_whole else tools),
            removes_feature=True,
        )

    def _of_prefix(self, removed_bytes: dict[str, int]) -> Saving | None:
        change = {conversation: -size / BYTES_PER_TOKEN for conversation, size in removed_bytes.items()}
        saving = simulation.saving(self.conversations, self._setup, replace(self._setup, prefix_change=change))
        return saving if saving and saving.share >= _MIN_SHARE_OF_PREFIX else None

    def _with_window(self, window: int) -> Setup:
        return replace(self._setup, limit=window - tuning.SUMMARISES_BEFORE_END)

    def _best(self, setups: dict[int, Setup]) -> tuple[int, Saving] | None:
        """The choice that saves most, if it is worth making. Later advice then builds on it."""
        savings = {key: simulation.saving(self.conversations, self._setup, setup) for key, setup in setups.items()}
        good = [
            (key, each)
            for key, each in savings.items()
            if each and each.dollars and each.share >= _MIN_SHARE_OF_SETTING
        ]
        best = max(good, key=lambda pair: pair[1].dollars, default=None)
        if best:
            self._setup = setups[best[0]]
        return best
