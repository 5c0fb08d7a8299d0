"""`ctx index`, `ctx fetch`, `ctx purge`, `ctx show` and `ctx search`.

Agents run `ctx show` often, so what only the other commands need is imported inside them.
"""

import os
import sys
from dataclasses import asdict

import click

from ctxsieve.cli import output
from ctxsieve.core.errors import CtxError
from ctxsieve.hosts.claude_code.tools import MAX_BYTES
from ctxsieve.memory import log
from ctxsieve.memory.search import whole
from ctxsieve.project import Project
from ctxsieve.store import savings
from ctxsieve.store import show as showing
from ctxsieve.store.project_store import Store
from ctxsieve.store.search import engine

_PROJECT = click.option(
    "--project", "folder", type=click.Path(exists=True, file_okay=False), help="Whose store to use."
)


@click.command()
@click.argument("path", type=click.Path(exists=True))
@click.option("--source", default="", metavar="LABEL", help="Its label; by default project:NAME.")
@_PROJECT
@click.option("--max-depth", type=click.IntRange(0), default=5, show_default=True, help="Levels of folders to enter.")
@click.option("--max-files", type=click.IntRange(1), default=200, show_default=True, help="Files to take.")
@click.option("--ext", default="", metavar="md,py", help="Extensions to take, in place of the usual ones.")
@click.option("--include", multiple=True, metavar="GLOB", help="Take only files that match. Repeatable.")
@click.option("--exclude", multiple=True, metavar="GLOB", help="Leave out files that match. Repeatable.")
@click.option("--no-gitignore", is_flag=True, help="Take ignored files too.")
@click.option("--follow-symlinks", is_flag=True, help="Follow symbolic links.")
def index(
    path: str,
    source: str,
    folder: str | None,
    max_depth: int,
    max_files: int,
    ext: str,
    include: tuple[str, ...],
    exclude: tuple[str, ...],
    no_gitignore: bool,
    follow_symlinks: bool,
) -> None:
    """Make a file or folder searchable. Later edits, new files and deletions are noticed at each search.

    \b
    Example:
      ctx index docs --ext md --exclude 'drafts/**'
    """
    from ctxsieve.core.walk import Selection
    from ctxsieve.workbench.indexing import FileIndexer

    project = Project(folder or "")
    real = os.path.realpath(path)
    if rule := project.read_rules().denial(path):
        raise CtxError(f"reading {path} is denied by the rule {rule}")
    selection = Selection([*include], [*exclude], [ext], max_depth, max_files, not no_gitignore, follow_symlinks)
    with (
        project.store() as store,
        click.progressbar(length=100, file=sys.stderr, hidden=not sys.stderr.isatty()) as bar,
    ):
        indexer = FileIndexer(store, project.root, project.read_rules())
        name = project.name_of(real)
        label = source or (indexer.label_for(real, name) if os.path.isdir(real) else name)
        result = indexer.add_path(real, label, selection, lambda done, total: bar.update(done * 100 // total - bar.pos))
    output.say(result.summary())


@click.command()
@click.argument("urls", nargs=-1, required=True, metavar="URL...")
@click.option("--source", default="", metavar="LABEL", help="A label to search them by.")
@click.option("--ttl", type=click.IntRange(0), default=86_400_000, metavar="MS", help="How old a cached page may be.")
@click.option("--force", is_flag=True, help="Ignore the cache.")
def fetch(urls: tuple[str, ...], source: str, ttl: int, force: bool) -> None:
    """Fetch pages as markdown, make them searchable, and print their outlines."""
    from ctxsieve.workbench.fetching import Request, fetch_all

    project = Project()
    with project.store() as store:
        text, failed = fetch_all(store, [Request(url, source) for url in urls], 0 if force else ttl, 4, project.session)
    output.say(text)
    sys.exit(1 if failed else 0)


@click.command()
@click.option("--session", metavar="ID", help="Only this conversation's data.")
@click.option("--memory", metavar="ID", help="Only this memory, as `ctx recall QUERY` names it.")
@_PROJECT
@click.option("--yes", "-y", is_flag=True, help="Do not ask.")
def purge(session: str | None, memory: str | None, folder: str | None, yes: bool) -> None:
    """Delete for good all that ctx has stored for this project."""
    project = Project(folder or "")
    if session and memory:
        raise click.UsageError("give --session or --memory, not both")
    if not yes:
        if not sys.stdin.isatty():
            raise CtxError("there is no terminal to ask on; add --yes")
        click.confirm(f"Delete what ctx has stored for {memory or session or project.root}?", abort=True)
    output.say(project.forget(memory) if memory is not None else project.purge(session))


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
    with project.store_despite_settings() as store:
        if handle.startswith(log.PREFIX):
            output.say(whole(store, handle))
            return
        try:
            entry = showing.readable(store, handle, project.read_rules())
        finally:
            output.warn(*store.notices)
        size = output.write(showing.raw(entry, lines)) if raw else output.say(showing.page(entry, lines, grep))
        _record_follow_up(store, [entry.handle], size)


@click.command()
@click.argument("query", nargs=-1)
@click.option("--source", default="", metavar="S", help="Only this handle, or outputs with S in their label.")
@click.option(
    "--limit", type=click.IntRange(1), default=engine.DEFAULT_LIMIT, show_default=True, help="Passages to show."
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
@click.option("--since", default="", metavar="WHEN", help="Only hits since a date (2026-12-01) or an age (7d).")
@output.json_option
def search(
    query: tuple[str, ...], source: str, limit: int, where: str, kind: str | None, sort: str, since: str, as_json: bool
) -> None:
    """Search stored output, indexed text, past conversations and the ledger for QUERY.

    \b
    Example:
      ctx search --source pytest -- connection refused
    """
    from ctxsieve.core.times import time_of
    from ctxsieve.workbench.search import GLOBAL, look_up, project_folder

    if not query:
        raise click.ClickException("give a query")
    project = Project(project_folder(where))
    with project.store() as store:
        rules = Project().read_rules(project)
        options = (kind, sort == "timeline", where == GLOBAL, project.session, time_of(since))
        answers = look_up(store, project.root, rules, [" ".join(query)], source, limit, *options)
        output.warn(*store.notices)
        size = output.say_text_or_json(engine.render(answers), asdict(answers[0]), as_json)
        _record_follow_up(store, engine.handles(answers, source), size)


def _record_follow_up(store: Store, handles: list[str], size: int) -> None:
    if not sys.stdout.isatty():  # what a person reads costs no context
        savings.record_follow_up(store, handles, min(size, MAX_BYTES))
