"""`ctx show` and `ctx search`."""

from __future__ import annotations

import sys
from dataclasses import asdict

import click

from ctxsieve.cli import output
from ctxsieve.hosts.claude_code.tools import ROOM
from ctxsieve.hosts.project import Project
from ctxsieve.memory import history, log
from ctxsieve.store import accounts
from ctxsieve.store import search as searching
from ctxsieve.store import show as showing
from ctxsieve.store.project import Store


@click.command()
@click.argument("handle")
@click.option(
    "--lines", default="", metavar="A-B", help="Only these lines: 120-180, 120, 120-, or several with commas."
)
@click.option("--grep", default="", metavar="REGEX", help="Only lines that match.")
@click.option("--raw", is_flag=True, help="The stored bytes, with no numbers and no pages.")
def show(handle: str, lines: str, grep: str, raw: bool) -> None:
    """Print the text stored under HANDLE, numbered, a page at a time.

    \b
    Examples:
      ctx show ctx:4f7k2qa --lines 120-180
      ctx show ctx:4f7k2qa --grep 'error|timeout'
    """
    if raw and grep:
        raise click.UsageError("--raw and --grep do not go together; pipe --raw into grep")
    project = Project()
    with project.store() as store:
        if handle.startswith(log.PREFIX):
            output.say(history.whole(store, handle))
            return
        try:
            entry = showing.readable(store, handle, project.read_rules())
        finally:
            output.warn(*store.notices)
        size = output.write(showing.raw(entry, lines)) if raw else output.say(showing.page(entry, lines, grep))
        _book(store, [entry.handle], size)


@click.command()
@click.argument("query", nargs=-1)
@click.option("--source", default="", metavar="S", help="Only this handle, or outputs with S in their label.")
@click.option(
    "--limit",
    type=click.IntRange(1),
    default=searching.DEFAULT_LIMIT,
    show_default=True,
    help="Passages to show.",
)
@click.option("--project", "where", default="", metavar="DIR", help='Another project, or "global" for all.')
@click.option("--type", "kind", type=click.Choice(["code", "prose"]), help="Only passages of this kind.")
@click.option(
    "--sort",
    type=click.Choice(["relevance", "timeline"]),
    default="relevance",
    show_default=True,
    help="Best first, or in order of time.",
)
@click.option("--json", "as_json", is_flag=True, help="Print JSON.")
def search(
    query: tuple[str, ...], source: str, limit: int, where: str, kind: str | None, sort: str, as_json: bool
) -> None:
    """Search stored output and indexed text for QUERY.

    \b
    Example:
      ctx search --source pytest -- connection refused
    """
    from ctxsieve.workbench import lookup

    if not query:
        raise click.ClickException("give a query")
    project = Project(lookup.project_folder(where))
    with project.store() as store:
        rules, options = Project().read_rules(project), (kind, sort == "timeline", where == lookup.GLOBAL)
        answers = lookup.look_up(
            store, project.root, rules, [" ".join(query)], source, limit, *options, project.session
        )
        output.warn(*store.notices)
        size = output.say_json(asdict(answers[0])) if as_json else output.say(searching.render(answers))
        _book(store, searching.handles(answers, source), size)


def _book(store: Store, handles: list[str], size: int) -> None:
    if not sys.stdout.isatty():  # what a person reads costs no context
        accounts.book_fetch(store, handles, min(size, ROOM))
