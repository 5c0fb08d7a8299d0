"""Several shell commands in one call, with questions about their output answered in the same reply."""

from __future__ import annotations

import time
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

from ctxsieve.core.errors import CtxError
from ctxsieve.core.formatting import byte_size, human_size, shorten, some
from ctxsieve.core.redaction import redact_text
from ctxsieve.execute.run import RunSpec
from ctxsieve.permissions.bash_rules import CommandRules
from ctxsieve.sieve.digest.severity import severity
from ctxsieve.sieve.pipeline import MARK
from ctxsieve.store import entries
from ctxsieve.store.project_store import Store
from ctxsieve.workbench import runs
from ctxsieve.workbench.runs import Cancellation, Outcome

MAX_COMMANDS = 100


def run_all(
    jobs: Sequence[tuple[str, RunSpec]],
    concurrency: int,
    rules: CommandRules,
    open_store: Callable[[], Store],
    cancellation: Cancellation,
) -> list[Outcome]:
    """Run labelled jobs, all judged before any starts. One at a time, they share one timeout."""
    if len(jobs) > MAX_COMMANDS:
        raise CtxError(f"not run: a batch takes at most {MAX_COMMANDS} commands, not {len(jobs):,}. Use a loop.")
    runs.check_size(sum(len(job.code) for _, job in jobs))
    for label, job in jobs:
        try:
            runs.check(job, rules)
        except CtxError as error:
            raise CtxError(f"{label}: {error} Nothing in the batch was run.") from error
    start = time.monotonic()

    def run(label: str, job: RunSpec) -> Outcome:
        left = round(job.timeout - (time.monotonic() - start) * (concurrency == 1), 2)
        if left <= 0 or cancellation.happened:
            return Outcome(f"{MARK}not run (failed): the batch's time was up.", failed=True)
        with open_store() as store:
            try:
                outcome = runs.execute(replace(job, timeout=left), f"batch:{label}", store, cancellation)
            except CtxError as error:  # others may have run, so their results must still arrive
                return Outcome(f"{MARK}(failed) {error}", failed=True)
            if outcome.output:  # a small output is searched too
                try:
                    outcome.handle = entries.put(store, [outcome.output], f"batch:{label}")
                except CtxError as error:
                    outcome.text += f"\n{MARK}It cannot be searched: {error}"
        return outcome

    with ThreadPoolExecutor(concurrency) as pool:
        return list(pool.map(run, *zip(*jobs, strict=True)))


def report(labels: Sequence[str], outcomes: Sequence[Outcome]) -> str:
    """Each command's result under its label. If that is too much, the longest are given in brief, or by their two
    ends if they are not stored."""
    texts = [outcome.text for outcome in outcomes]
    for at in sorted(range(len(texts)), key=lambda at: (outcomes[at].failed, -len(texts[at]))):
        if sum(map(byte_size, texts)) <= runs.ROOM:
            break
        if (outcome := outcomes[at]).handle:
            texts[at] = min(texts[at], _in_brief(outcome, runs.ROOM // 2 // len(texts)), key=len)
        elif len(texts) > 1:
            texts[at] = runs.bounded([outcome.text.encode()], 2 * runs.ROOM // len(texts)).decode(errors="ignore")
    return "\n".join(f"## {shorten(label, 100)}\n{text}" for label, text in zip(labels, texts, strict=True))


def _in_brief(outcome: Outcome, room: int) -> str:
    """The status, the handle, and as many lines of standard error and alarms as fit, the worst first."""
    heading, *shown = outcome.text.split("\n")
    status = heading.partition(". ")[0].rstrip(".")
    brief = f"{status}. Its {human_size(outcome.size)} of output is in {outcome.handle}."
    alarms = [line for line in shown if not outcome.is_read and severity(line) and not line.startswith(MARK)]
    lines = dict.fromkeys(line.strip() for line in [*redact_text(outcome.stderr).split("\n"), *alarms] if line.strip())
    worst = [shorten(line, min(room, 300)) for line in sorted(lines, key=severity, reverse=True)]
    return brief + (
        f" Only its standard error and lines with alarming words:\n{some(worst, room, chr(10))}" if worst else ""
    )
