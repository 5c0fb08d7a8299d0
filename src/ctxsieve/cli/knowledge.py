"""`ctx index`, `ctx fetch` and `ctx purge`."""

from __future__ import annotations

import os
import sys

import click

from ctxsieve.cli import output
from ctxsieve.core.errors import CtxError
from ctxsieve.hosts.project import Project
from ctxsieve.workbench import web
from ctxsieve.workbench.library import Library
from ctxsieve.workbench.walk import Selection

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
    project, real = Project(folder or ""), os.path.realpath(path)
    if rule := project.read_rules().denial(path):
        raise CtxError(f"reading {path} is denied by the rule {rule}")
    wanted = Selection([*include], [*exclude], [ext], max_depth, max_files, not no_gitignore, follow_symlinks)
    with (
        project.store() as store,
        click.progressbar(length=100, file=sys.stderr, hidden=not sys.stderr.isatty()) as bar,
    ):
        library = Library(store, project.root, project.read_rules())
        name = project.name_of(real)
        label = source or (library.label_for(real, name) if os.path.isdir(real) else name)
        result = library.add_path(real, label, wanted, lambda done, total: bar.update(done * 100 // total - bar.pos))
    output.say(result.summary())


@click.command()
@click.argument("urls", nargs=-1, required=True, metavar="URL...")
@click.option("--source", default="", metavar="LABEL", help="A label to search them by.")
@click.option("--ttl", type=click.IntRange(0), default=web.DAY_MS, metavar="MS", help="How old a cached page may be.")
@click.option("--force", is_flag=True, help="Ignore the cache.")
def fetch(urls: tuple[str, ...], source: str, ttl: int, force: bool) -> None:
    """Fetch pages as markdown, make them searchable, and print their outlines."""
    project = Project()
    with project.store() as store:
        fetched = web.fetch_all(
            store, [web.Request(url, source) for url in urls], ttl * (not force), 4, project.session
        )
    output.say(fetched.text)
    sys.exit(bool(fetched.failures))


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
