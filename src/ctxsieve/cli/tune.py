"""`ctx tune`."""

import sys
from pathlib import Path

import click

from ctxsieve.cli import output
from ctxsieve.cli.audit import read_audit, transcript_options
from ctxsieve.cli.install import confirm_and_apply
from ctxsieve.core import settings
from ctxsieve.core.errors import CtxError
from ctxsieve.core.times import time_of
from ctxsieve.hosts.claude_code import protocol
from ctxsieve.installer import tunings
from ctxsieve.stats import audit_report, wording
from ctxsieve.stats.advice import Advice, advise
from ctxsieve.stats.audit import Selection


@click.command()
@transcript_options
@click.option("--only", multiple=True, metavar="NAME", help="Only this item; may be repeated.")
@click.option("--dry-run", is_flag=True, help="Print the changes and make none.")
@click.option("--yes", "-y", is_flag=True, help="Do not ask. A feature is taken away only if --only names it.")
@click.option("--undo", is_flag=True, help="Take back every change that this command has made.")
@click.option("--json", "as_json", is_flag=True, help="Print the advice as JSON, and change nothing.")
def tune(
    transcripts: tuple[Path, ...],
    since: str,
    only: tuple[str, ...],
    dry_run: bool,
    yes: bool,
    undo: bool,
    as_json: bool,
) -> None:
    """Find the settings of Claude Code that would have lowered your bill, and offer to change each.

    Every saving is simulated on your own conversations, or on those in TRANSCRIPT.
    """
    if undo:
        if only or transcripts or since or as_json:
            raise click.UsageError("--undo takes back everything, and goes only with --dry-run and --yes")
        _undo(dry_run, yes)
        return
    in_force = settings.load(None)
    audit = read_audit(transcripts, Selection(time_of(since)), in_force)
    found = advise(audit, in_force)
    if unknown := set(only) - {advice.name for advice in found}:
        raise CtxError(
            f"there is no advice named {', '.join(sorted(unknown))}; `ctx tune --dry-run` lists what there is"
        )
    found = [advice for advice in found if not only or advice.name in only]
    if as_json:
        output.say_json({"advice": [_as_json(advice) for advice in found]})
        return
    if not found:
        output.say(_why_none(sum(each.total.requests for each in audit.conversations if each.host == protocol.NAME)))
        return
    output.say(
        "Savings are simulated on your conversations, at API prices. A subscription's limits may count otherwise."
    )
    can_decide = dry_run or yes or sys.stdin.isatty()
    for advice in found:
        _offer(advice, may_change=can_decide and not dry_run, yes=yes, is_named=bool(only))
    if not can_decide and any(advice.change for advice in found):
        raise CtxError("there is no terminal to ask on, so nothing was changed; add --yes or --dry-run")


def _why_none(requests: int) -> str:
    if not requests:
        return "No advice: it is drawn from Claude Code's transcripts, and none with usage was found."
    return f"No advice: your {requests:,} requests in Claude Code show no setting that is worth changing."


def _offer(advice: Advice, may_change: bool, yes: bool, is_named: bool) -> None:
    rows = [f"Why:    {advice.evidence}", f"Gain:   It {wording.saving(advice.saving)}.", f"Price:  {advice.price}"]
    output.say("\n  ".join([f"\n[{advice.name}] {advice.title}", *rows]))
    if not advice.change:
        return
    change = tunings.planned(advice.change)
    output.say(change.diff())
    if not may_change:
        return
    if yes and advice.removes_feature and not is_named:
        output.say(f"skipped    since it takes a feature away; to agree, run: ctx tune --yes --only {advice.name}")
    elif yes or click.confirm("Make this change?", default=not advice.removes_feature):
        backup = tunings.make(advice.change, change)
        output.say(f"changed    {change.file}" + (f" (backup: {backup})" if backup else ""))
        output.say("It applies once Claude Code is restarted. `ctx tune --undo` takes it back.")


def _undo(dry_run: bool, yes: bool) -> None:
    if not (changes := tunings.planned_undo()):
        output.say("ctx tune has changed nothing.")
        return
    confirm_and_apply(changes, None, dry_run, yes, named=True)
    if not dry_run:
        tunings.forget()


def _as_json(advice: Advice) -> dict[str, object]:
    change = advice.change and {"file": advice.change.file, "path": advice.change.path, "value": advice.change.value}
    texts = {"name": advice.name, "title": advice.title, "evidence": advice.evidence, "price": advice.price}
    saving = audit_report.saving_json(advice.saving)
    return {**texts, "simulated": saving, "change": change, "removes_feature": advice.removes_feature}
