"""`ctx install` and `ctx uninstall`."""

import os
import sys
from collections.abc import Callable

import click

from ctxsieve.cli import output
from ctxsieve.core import launcher, paths
from ctxsieve.core.errors import CtxError
from ctxsieve.hosts import registry
from ctxsieve.hosts.extras import Extras
from ctxsieve.hosts.registry import HOSTS
from ctxsieve.installer import apply, plan
from ctxsieve.proxy import way_back


def _options(command: Callable[..., None]) -> Callable[..., None]:
    for decorate in (
        click.option("--yes", "-y", is_flag=True, help="Do not ask."),
        click.option("--dry-run", is_flag=True, help="Print the changes and make none."),
        click.option(
            "--scope",
            type=click.Choice(["user", "project"]),
            default="user",
            show_default=True,
            help="Your own settings, or those of this project.",
        ),
        click.argument("hosts", nargs=-1, metavar="[HOST]...", type=click.Choice(list(HOSTS))),
    ):
        command = decorate(command)
    return command


@click.command(epilog=f"Hosts: {', '.join(HOSTS)}.")
@_options
@click.option("--statusline", is_flag=True, help="Also show the saving in the host's status line, if you have none.")
@click.option("--proxy-mcp", is_flag=True, help="Also shorten your other MCP servers' results, where hooks cannot.")
@click.option(
    "--direct-tools",
    is_flag=True,
    help="Also shorten results in Codex's code mode. Its scripts then lose the shell, apply_patch and your servers.",
)
def install(hosts: tuple[str, ...], scope: str, dry_run: bool, yes: bool, **options: bool) -> None:
    """Add ctx to each HOST, or into those found.

    \b
    Examples:
      ctx install --dry-run
      ctx install claude-code codex --scope project
      ctx install qwen-code --proxy-mcp
    """
    if launcher.is_temporary():
        raise CtxError(
            "this copy of ctx is temporary, so no host may be pointed at it; install it with pipx or uv tool"
        )
    project = _project(scope)
    names = [*dict.fromkeys(hosts)] or [name for name, host in HOSTS.items() if host.is_present()]
    if not names:
        raise CtxError(f"found no host on this machine; name one: {', '.join(HOSTS)}")
    for name in [name for name in names if not HOSTS[name].edits_for(project)]:
        if hosts:
            raise CtxError(f"{HOSTS[name].title} has no {scope} scope; nothing was changed")
        output.say(f"skipped    {HOSTS[name].title}, which has no {scope} scope")
        names.remove(name)
    extras = Extras(**options)
    changes = plan.install(_edits(names, project, extras))
    for note in extras.notes:
        output.say(note)
    confirm_and_apply(changes, project, dry_run, yes, named=bool(hosts), shows_diff=extras.changes_users_own)
    if dry_run:
        return
    if options["proxy_mcp"]:
        way_back.ask_for_announcements()
    for name in names:
        steps = HOSTS[name].steps(project) or ["Restart it to begin."]
        output.say("\n  ".join([f"{HOSTS[name].title}:", *steps, *extras.offers(HOSTS[name], project)]))


@click.command()
@_options
def uninstall(hosts: tuple[str, ...], scope: str, dry_run: bool, yes: bool) -> None:
    """Take ctx out of each HOST, or out of all that have it. Stored outputs stay."""
    project = _project(scope)
    names, problems = _removable(hosts, project)
    if not (names or problems):
        output.say(f"ctx is in no host's {scope} settings.")
    others = _edits([name for name in HOSTS if name not in names], project)
    confirm_and_apply(plan.uninstall(_edits(names, project), others), project, dry_run, yes, named=bool(hosts))
    if paths.project_folders() and not dry_run:
        output.say(
            f"Your stored prompts, answers and outputs are still in {os.path.join(paths.data_home(), 'projects')}. "
            "Delete that folder, or run `ctx purge` in a project."
        )
    if problems:
        raise CtxError("\n".join(problems))


def _removable(hosts: tuple[str, ...], project: str | None) -> tuple[list[str], list[str]]:
    """The hosts to take ctx out of, and why others cannot be. One broken file does not hold up the rest."""
    names, problems = [], []
    for name in dict.fromkeys(hosts or HOSTS):
        try:
            if hosts or plan.is_installed(name, [edit for _, edit in _edits([name], project)]):
                plan.uninstall(_edits([name], project), [])
                names.append(name)
        except CtxError as error:
            problems.append(f"{HOSTS[name].title} was left as it is: {error}")
    return names, problems


def _project(scope: str) -> str | None:
    root = paths.project_root(os.getcwd()) if scope == "project" else None
    if root == paths.home():
        raise CtxError("the home folder is no project: its files are the user scope's")
    return root


def _edits(names: list[str], project: str | None, extras: Extras | None = None) -> list[plan.HostEdit]:
    extras = extras or Extras()
    edits = [(name, edit) for name in names for edit in HOSTS[name].edits_for(project)]
    return edits + [(name, edit) for name in names for edit in extras.edits(HOSTS[name], project)]


def confirm_and_apply(
    changes: list[plan.Change], project: str | None, dry_run: bool, yes: bool, named: bool, shows_diff: bool = False
) -> None:
    """Without a terminal, naming the host counts as agreeing."""
    needed = [change for change in changes if change.is_needed]
    will_ask = bool(needed) and not yes and sys.stdin.isatty()
    for change in changes:
        _show(change, with_diff=dry_run or will_ask or shows_diff)
    if dry_run:
        return
    if will_ask:
        click.confirm("Make these changes?", default=True, abort=True)
    elif needed and not (yes or named):
        raise CtxError("there is no terminal to ask on; name the host or add --yes")
    backups = apply.apply(changes, in_project=bool(project))
    for change in needed:
        verb = "created" if change.before is None else "removed" if change.after is None else "changed"
        output.say(f"{verb:<9}  {change.file}" + (f" (backup: {backup})" if (backup := backups[change.file]) else ""))


def _show(change: plan.Change, with_diff: bool) -> None:
    if not change.is_needed:
        output.say(f"unchanged  {change.file}")
        return
    if with_diff:
        output.say(change.diff())
    if change.before is None and (warning := registry.warning_for_new_file(change.file)):
        output.warn(warning)
