"""What the sieve and history would have saved in audited conversations. Every figure here is simulated."""

from collections.abc import Iterable
from copy import copy
from dataclasses import dataclass

from ctxsieve.core.settings import Settings
from ctxsieve.hosts.claude_code import protocol, transcript
from ctxsieve.hosts.registry import HOSTS
from ctxsieve.stats import simulation
from ctxsieve.stats.audit import Audit, Conversation
from ctxsieve.stats.contents import BYTES_PER_TOKEN
from ctxsieve.stats.replay import Replay
from ctxsieve.stats.simulation import Saving, Setup
from ctxsieve.store import savings


@dataclass
class Estimates:
    replay: Replay
    sieve: Saving | None  # None if it could be simulated on no conversation
    history: Saving | None


def replayable(audit: Audit) -> list[Conversation]:
    """Only Claude Code's transcripts hold all that its hooks are sent."""
    return [each for each in audit.conversations if each.host == protocol.NAME and each.transcript]


def estimate(audit: Audit, to_replay: Iterable[Conversation], settings: Settings) -> Estimates:
    settings = copy(settings)
    settings.sieve_enabled = True
    # A replay must not touch the projects that it is about.
    settings.blueprint_hooks = settings.finder_enabled = settings.memory_enabled = settings.history_enabled = False
    replay = Replay()
    replayed = [
        each for each in to_replay if each.transcript and replay.add(transcript.items(each.transcript), settings)
    ]
    tools = dict.fromkeys((each.id for each in replayed), savings.FIXED_BYTES_IF_DEFERRED / BYTES_PER_TOKEN)
    sieve = simulation.saving(replayed, Setup(), Setup(prefix_change=tools, result_shares=replay.shares))
    if sieve and (follow_ups := replay.totals.sources.get(savings.FOLLOW_UPS)):
        sieve.charge_requests(follow_ups.calls)
    sweepable = [each for each in audit.conversations if HOSTS[each.host].capabilities.history]
    return Estimates(
        replay, sieve, simulation.saving(sweepable, Setup(), Setup(keep_turns=settings.history_keep_turns))
    )
