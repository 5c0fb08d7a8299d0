"""`ctx log`."""

import sqlite3
import time

import click

from ctxsieve.cli import output
from ctxsieve.conversation import shown_texts
from ctxsieve.core.errors import CtxError
from ctxsieve.core.formatting import human_size, printable, shorten
from ctxsieve.project import Project
from ctxsieve.store import savings


@click.command()
@click.argument("number", type=click.IntRange(1), required=False)
@click.option("--session", default="", metavar="ID", help="The conversation; by default the latest.")
@output.json_option
def log(number: int | None, session: str, as_json: bool) -> None:
    """List what ctx replaced, retired and injected in a conversation; or print entry NUMBER as the model got it."""
    project = Project()
    with project.store() as store:
        if number:
            entry = shown_texts.numbered(store, number)
            if entry["origin"] and (rule := project.read_rules().denial(entry["origin"])):
                raise CtxError(f"entry {number} quotes {entry['origin']}, which the deny rule {rule} covers")
            if as_json:
                output.say_json(_as_json(entry) | {"text": entry["text"]})
            else:
                output.say(entry["text"].removesuffix("\n"))
            return
        session = savings.session_named(store, session) if session else project.session or savings.latest_session(store)
        entries = shown_texts.of_session(store, session)
    if as_json:
        output.say_json({"session": session, "entries": [_as_json(entry) for entry in entries]})
    elif entries:
        heading = f"Conversation {session}. `ctx log NUMBER` prints an entry as the model got it."
        output.say("\n".join([heading, *map(_row, entries)]))
    else:
        output.say(f"ctx has changed nothing in conversation {session}." if session else "No conversation is recorded.")


def _row(entry: sqlite3.Row) -> str:
    when = time.strftime("%m-%d %H:%M", time.localtime(entry["created"]))
    sizes = (f"{human_size(entry['baseline'])} → " if entry["baseline"] else "") + human_size(entry["size"])
    label = ("(subagent) " if entry["agent"] else "") + printable(entry["label"])
    return f"{entry['id']:>5}  {when}  {entry['kind']:<8}  {sizes:>19}  {shorten(label, 60)}"


def _as_json(entry: sqlite3.Row) -> dict[str, object]:
    same = {key: entry[key] for key in ("created", "agent", "kind", "label")}
    return {"number": entry["id"], **same, "baseline_bytes": entry["baseline"], "shown_bytes": entry["size"]}
