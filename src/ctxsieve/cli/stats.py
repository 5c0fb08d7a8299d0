"""`ctx stats`, `ctx statusline`, `ctx insight` and `ctx audit`."""

import sys
from pathlib import Path

import click

from ctxsieve.cli import output
from ctxsieve.core import settings
from ctxsieve.core.errors import CtxError
from ctxsieve.project import Project
from ctxsieve.stats import totals
from ctxsieve.store import savings
from ctxsieve.store.project_store import Store

_SESSION = click.option("--session", default="", metavar="ID", help="The conversation; by default the latest.")


@click.command()
@_SESSION
@output.json_option
def stats(session: str, as_json: bool) -> None:
    """Show the net saving, or loss, of this conversation, this project and all time."""
    project = Project()
    with project.store() as store:
        scopes = _scopes(project, store, session)
        output.warn(*store.notices)
    output.say_text_or_json(totals.stats(scopes), {name: scope.as_json() for name, scope in scopes.items()}, as_json)


@click.command()
def statusline() -> None:
    """Print the conversation's net saving as one line. A host's status payload may come on standard input."""
    project, session = Project.of_status(b"" if sys.stdin.isatty() else sys.stdin.buffer.read())
    with project.store() as store:
        output.say(totals.one_line(totals.conversation(store, session).total))


@click.command()
@_SESSION
@click.option(
    "--output", "-o", "path", default="", metavar="FILE", help="Where to write it; by default in ctx's folder."
)
@click.option("--open", "open_browser", is_flag=True, help="Open it in the browser.")
def insight(session: str, path: str, open_browser: bool) -> None:
    """Write the figures of `ctx stats` as one HTML page with charts, and print its path."""
    from ctxsieve.stats import html

    project = Project()
    with project.store() as store:
        scopes = _scopes(project, store, session)
        path = html.write(store, scopes, project.root, path)
        output.warn(*store.notices)
    output.say(path)
    if open_browser:
        click.launch(path)


@click.command()
@click.argument("transcripts", nargs=-1, metavar="[TRANSCRIPT]...", type=click.Path(exists=True, path_type=Path))
@click.option("--last", type=click.IntRange(1), default=30, show_default=True, help="With no TRANSCRIPT, how many.")
@output.json_option
def audit(transcripts: tuple[Path, ...], last: int, as_json: bool) -> None:
    """Replay Claude Code transcripts through ctx, and show where the context went and what ctx would have saved.

    TRANSCRIPT is a .jsonl file or a folder of them; by default your latest ones. Nothing is changed or kept.
    """
    from ctxsieve.hosts.claude_code import transcript
    from ctxsieve.stats.audit import Audit

    files = [file for path in transcripts for file in (sorted(path.rglob("*.jsonl")) if path.is_dir() else [path])]
    if not transcripts:
        files = transcript.find()[:last]
    result = Audit()
    replay_settings = settings.load(None)
    # A replay must not touch the projects that it is about.
    replay_settings.blueprint_hooks = replay_settings.finder_enabled = False
    replay_settings.sieve_enabled = True
    with click.progressbar(files, file=sys.stderr, hidden=not sys.stderr.isatty()) as bar:
        for file in bar:
            if not result.replay(transcript.items(file), replay_settings) and transcripts:
                output.warn(f"{file} holds no Claude Code conversation")
    if not result.conversations:
        raise CtxError("found no Claude Code conversation to replay; name a transcript (.jsonl) or a folder of them")
    output.say_text_or_json(result.as_text(), result.as_json(), as_json)


def _scopes(project: Project, store: Store, session: str) -> dict[str, totals.Totals]:
    return totals.scopes(store, savings.session_named(store, session) if session else project.session)
