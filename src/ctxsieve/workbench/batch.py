"""Several shell commands in one call, with questions about their output answered in the same reply."""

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
from ctxsieve.sieve.request import MARK
from ctxsieve.store import entries
from ctxsieve.store.project_store import Store
from ctxsieve.workbench import runs
from ctxsieve.workbench.runs import MAX_REPLY_BYTES, Cancellation, Outcome

MAX_COMMANDS = 100


def run_all(
    commands: Sequence[tuple[str, RunSpec]],
    concurrency: int,
    rules: CommandRules,
    open_store: Callable[[], Store],
    cancellation: Cancellation,
) -> list[Outcome]:
    """Run labelled commands, all checked before any starts. If they run one at a time, they share one timeout."""
    if len(commands) > MAX_COMMANDS:
        raise CtxError(f"not run: a batch takes at most {MAX_COMMANDS} commands, not {len(commands):,}. Use a loop.")
    runs.check_size(sum(len(spec.code) for _, spec in commands))
    for label, spec in commands:
        try:
            runs.check(spec, rules)
        except CtxError as error:
            raise CtxError(f"{label}: {error} Nothing in the batch was run.") from error
    start = time.monotonic()

    def run(label: str, spec: RunSpec) -> Outcome:
        used = time.monotonic() - start if concurrency == 1 else 0
        left = round(spec.timeout - used, 2)
        if left <= 0 or cancellation.happened:
            return Outcome(f"{MARK}not run (failed): the batch's time was up.", failed=True)
        with open_store() as store:
            try:
                outcome = runs.execute(replace(spec, timeout=left), f"batch:{label}", store, cancellation)
            except CtxError as error:  # others may have run, so their results must still arrive
                return Outcome(f"{MARK}(failed) {error}", failed=True)
            if outcome.output:  # a small output is searched too
                try:
                    outcome.handle = entries.put(store, [outcome.output], f"batch:{label}")
                except CtxError as error:
                    outcome.text += f"\n{MARK}It cannot be searched: {error}"
        return outcome

    with ThreadPoolExecutor(concurrency) as pool:
        return list(pool.map(run, *zip(*commands, strict=True)))


def report(labels: Sequence[str], outcomes: Sequence[Outcome]) -> str:
    """Each command's result under its label.

    If that is too long, the longest are summarised, or cut to their two ends if they are not stored.
    """
    texts = [outcome.text for outcome in outcomes]
    for index in sorted(range(len(texts)), key=lambda index: (outcomes[index].failed, -len(texts[index]))):
        if sum(map(byte_size, texts)) <= MAX_REPLY_BYTES:
            break
        if (outcome := outcomes[index]).handle:
            texts[index] = min(texts[index], _summary(outcome, MAX_REPLY_BYTES // 2 // len(texts)), key=len)
        elif len(texts) > 1:
            ends = runs.bounded([outcome.text.encode()], 2 * MAX_REPLY_BYTES // len(texts))
            texts[index] = ends.decode(errors="ignore")
    return "\n".join(f"## {shorten(label, 100)}\n{text}" for label, text in zip(labels, texts, strict=True))


def _summary(outcome: Outcome, max_bytes: int) -> str:
    """The status, the handle, and as many lines of standard error and error lines as fit, the worst first."""
    heading, *shown = outcome.text.split("\n")
    status = heading.partition(". ")[0].rstrip(".")
    summary = f"{status}. Its {human_size(outcome.size)} of output is in {outcome.handle}."
    error_lines = [line for line in shown if not outcome.is_read and severity(line) and not line.startswith(MARK)]
    lines = dict.fromkeys(
        line.strip() for line in [*redact_text(outcome.stderr).split("\n"), *error_lines] if line.strip()
    )
    worst = [shorten(line, min(max_bytes, 300)) for line in sorted(lines, key=severity, reverse=True)]
    if worst:
        summary += " Only its standard error and lines with alarming words:\n" + some(worst, max_bytes, "\n")
    return summary
