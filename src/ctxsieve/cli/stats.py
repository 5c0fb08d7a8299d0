"""`ctx stats` and `ctx statusline`."""

import sys

import click

from ctxsieve.cli import output
from ctxsieve.project import Project
from ctxsieve.stats import totals
from ctxsieve.store import savings


@click.command()
@click.option("--session", default="", metavar="ID", help="The conversation; by default the latest.")
@output.json_option
def stats(session: str, as_json: bool) -> None:
    """Show the net saving, or loss, of this conversation, this project and all time."""
    project = Project()
    with project.store() as store:
        scopes = totals.scopes(store, savings.session_named(store, session) if session else project.session)
        output.warn(*store.notices)
    output.say_text_or_json(totals.stats(scopes), {name: scope.as_json() for name, scope in scopes.items()}, as_json)


@click.command()
def statusline() -> None:
    """Print the window, the cost and the limit, if a host's status comes on standard input, and ctx's net saving."""
    from ctxsieve.stats.statusline import main

    sys.exit(main())
