"""`ctx find`."""

import sys

import click

from ctxsieve.cli import output
from ctxsieve.finder import on_demand
from ctxsieve.project import Project

_MIN_FILES_FOR_PROGRESS = 300


@click.command()
@click.argument("prompt", nargs=-1)
@click.option(
    "--limit", type=click.IntRange(1, on_demand.MAX_LIMIT), default=5, show_default=True, help="Files to show."
)
@click.option("--always", is_flag=True, help="Give the best matches even where the hook would stay silent.")
@output.json_option
def find(prompt: tuple[str, ...], limit: int, always: bool, as_json: bool) -> None:
    """Show the code that PROMPT is about. The index is built or brought up to date first.

    \b
    Example:
      ctx find -- where are refunds rounded
    """
    project = Project()
    result = project.find(" ".join(prompt), limit, project.session, always, _progress)
    if as_json:
        output.warn(*result.notes)
        output.say_json({"trigger": result.trigger, "results": [pointer.as_json() for pointer in result.pointers]})
    else:
        output.say(on_demand.render(result))


def _progress(done: int, total: int) -> None:
    is_terminal = sys.stderr.isatty()
    if not total:
        output.warn("waiting for another process that is updating the code index")
    elif total >= _MIN_FILES_FOR_PROGRESS and (done in (1, total) or done % (50 if is_terminal else 2000) == 0):
        end = "\r" if is_terminal and done < total else "\n"
        print(f"ctx: indexing {done:,} of {total:,} files", end=end, file=sys.stderr, flush=True)
