"""`ctx audit` and `ctx insight`."""

import sys
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import TypeVar

import click

from ctxsieve.cli import output
from ctxsieve.core import settings
from ctxsieve.core.errors import CtxError
from ctxsieve.core.settings import Settings
from ctxsieve.core.times import time_of
from ctxsieve.stats import audit as auditing
from ctxsieve.stats.audit import Audit, Selection
from ctxsieve.stats.prices import Prices

_Item = TypeVar("_Item")
_REPLAYED_BY_DEFAULT = 30
_MIN_FOR_PROGRESS = 5


def transcript_options(command: Callable[..., None]) -> Callable[..., None]:
    paths = click.Path(exists=True, path_type=Path)
    command = click.option("--since", default="", metavar="WHEN", help="A date (2026-12-01) or an age (7d).")(command)
    return click.argument("transcripts", nargs=-1, metavar="[TRANSCRIPT]...", type=paths)(command)


def read_audit(transcripts: Sequence[Path], selection: Selection, in_force: Settings) -> Audit:
    """Warnings wait until the end, so that they do not break the progress bar."""
    warnings: list[str] = []
    files = auditing.transcripts(transcripts, warnings.append)
    found = Audit(
        _with_progress(files, "Reading transcripts"), Prices(in_force.audit_prices), selection, warnings.append
    )
    output.warn(*warnings)
    return found


def _with_progress(items: Sequence[_Item], label: str) -> Iterator[_Item]:
    with click.progressbar(items, label=label, file=sys.stderr, hidden=len(items) < _MIN_FOR_PROGRESS) as bar:
        yield from bar


@click.command()
@transcript_options
@click.option("--last", type=click.IntRange(1), metavar="N", help="Only the latest N conversations.")
@click.option("--usage-only", is_flag=True, help="Skip the simulation, which takes most of the time.")
@output.json_option
def audit(transcripts: tuple[Path, ...], since: str, last: int | None, usage_only: bool, as_json: bool) -> None:
    """Show where the tokens and the money of past conversations went, and what ctx would have saved.

    TRANSCRIPT is a file or a folder of them; by default, all of yours. Nothing is changed or kept.
    """
    from ctxsieve.stats import audit_report

    in_force = settings.load(None)
    found = read_audit(transcripts, Selection(time_of(since), None if transcripts else last), in_force)
    if not found.conversations:
        raise CtxError("found no conversation to audit; name a transcript or a folder of them")
    if not as_json:
        output.say(audit_report.usage_text(found))
    simulated = None
    if not usage_only:
        from ctxsieve.stats import estimates

        to_replay = estimates.replayable(found)[: None if transcripts or last else _REPLAYED_BY_DEFAULT]
        simulated = estimates.estimate(found, _with_progress(to_replay, "Simulating ctx"), in_force)
    if as_json:
        output.say_json(audit_report.as_json(found, simulated))
    elif simulated:
        output.say(audit_report.estimates_text(simulated))


@click.command()
@transcript_options
@click.option("--session", default="", metavar="ID", help="Only this conversation.")
@click.option("--all-projects", is_flag=True, help="Not only this project's conversations.")
@click.option(
    "--output", "-o", "path", default="", metavar="FILE", help="Where to write it; by default in ctx's folder."
)
@click.option("--open", "open_browser", is_flag=True, help="Open it in the browser.")
def insight(
    transcripts: tuple[Path, ...], since: str, session: str, all_projects: bool, path: str, open_browser: bool
) -> None:
    """Draw each conversation's window, the spend by day and by cause, and the advice, on one HTML page.

    It prints the page's path.
    """
    from ctxsieve.project import Project
    from ctxsieve.stats import insight as page

    project = Project()
    everywhere = all_projects or bool(transcripts)
    selection = Selection(time_of(since), project="" if everywhere else project.root, conversation=session)
    found = read_audit(transcripts, selection, settings.load(None))
    with project.store() as store:
        path = page.write(store, found, selection, path)
        output.warn(*store.notices)
    output.say(path)
    if open_browser:
        click.launch(path)
