"""`ctx recall`."""

from dataclasses import asdict

import click

from ctxsieve.cli import output
from ctxsieve.memory import recall as recalling
from ctxsieve.memory.search import find
from ctxsieve.project import Project
from ctxsieve.store.search import engine

_STATE_BYTES = 8000


@click.command()
@click.argument("query", nargs=-1)
@click.option("--session", default="", metavar="ID", help="This conversation; the first 8 characters will do.")
@click.option("--limit", type=click.IntRange(1), default=10, show_default=True, help="Events to show for a QUERY.")
@click.option("--json", "as_json", is_flag=True, help="Print JSON, with nothing cut.")
def recall(query: tuple[str, ...], session: str, limit: int, as_json: bool) -> None:
    """Print the latest working state in this project, from any agent; or search its history for QUERY."""
    project = Project()
    with project.store() as store:
        conversation = recalling.named(store, session) if session else None
        if asked := " ".join(query).strip():
            hits = find(store, asked, limit, conversation.id if conversation else None)
            answer = engine.SearchResult(asked, sorted(hits, key=lambda hit: hit.created), {})
            output.say_text_or_json(engine.render([answer]), asdict(answer), as_json)
        else:
            conversation = conversation or recalling.latest(store, project.session)
            if as_json:
                state = recalling.describe(store, conversation)
                output.say_json({"conversation": asdict(conversation), "state": state})
            else:
                output.say(recalling.text(store, conversation, _STATE_BYTES))
        output.warn(*store.notices)
