"""`ctx recall`."""

from dataclasses import asdict

import click

from ctxsieve.cli import output
from ctxsieve.core.times import time_of
from ctxsieve.memory import recall as recalling
from ctxsieve.memory.search import Scope
from ctxsieve.project import Project
from ctxsieve.store.search import engine

_STATE_BYTES = 8000


@click.command()
@click.argument("query", nargs=-1)
@click.option("--session", default="", metavar="ID", help="This conversation; the first 8 characters will do.")
@click.option("--limit", type=click.IntRange(1), default=10, show_default=True, help="Hits to show for a QUERY.")
@click.option("--since", default="", metavar="WHEN", help="Only hits since a date (2026-12-01) or an age (7d).")
@click.option("--json", "as_json", is_flag=True, help="Print JSON, with nothing cut.")
def recall(query: tuple[str, ...], session: str, limit: int, since: str, as_json: bool) -> None:
    """Print the latest working state in this project, from any agent; or search for QUERY.

    A search covers the agent's answers, your prompts, the other events and the ledger, best first.

    \b
    Example:
      ctx recall --since 2w why did we drop Redis
    """
    asked = " ".join(query).strip()
    if since and not asked:
        raise click.UsageError("--since goes with a QUERY")
    project = Project()
    with project.store() as store:
        conversation = recalling.named(store, session) if session else None
        if asked:
            from ctxsieve.workbench import search

            scope = Scope(project.session, conversation.id if conversation else "", time_of(since))
            answer = search.recall(store, project.root, project.read_rules(), asked, limit, scope)
            output.say_text_or_json(engine.render([answer]), asdict(answer), as_json)
        else:
            conversation = conversation or recalling.latest(store, project.session)
            if as_json:
                state = recalling.describe(store, conversation)
                output.say_json({"conversation": asdict(conversation), "state": state})
            else:
                output.say(recalling.text(store, conversation, _STATE_BYTES, project.root))
        output.warn(*store.notices)
