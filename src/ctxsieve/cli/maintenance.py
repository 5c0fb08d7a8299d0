"""`ctx doctor`, `ctx upgrade` and `ctx plugin`."""

import shlex
import shutil
import subprocess
import sys
from dataclasses import asdict

import click

from ctxsieve.cli import output
from ctxsieve.core import launcher
from ctxsieve.core.errors import CtxError
from ctxsieve.doctor.finding import FAIL
from ctxsieve.doctor.run import examine
from ctxsieve.hosts import registry
from ctxsieve.hosts.registry import HOSTS
from ctxsieve.installer.upgrade import marketplace, update_commands, why_not_updatable
from ctxsieve.project import Project


@click.command()
@output.json_option
def doctor(as_json: bool) -> None:
    """Check ctx, its store and each host, and give the fix for what is wrong. Exits 1 if a check fails."""
    findings = examine(Project())
    output.say_text_or_json("\n".join(map(str, findings)), [asdict(finding) for finding in findings], as_json)
    sys.exit(any(finding.level == FAIL for finding in findings))


@click.command()
@click.option(
    "--host", "--platform", type=click.Choice(list(HOSTS)), metavar="HOST", help="Reinstall only into this host."
)
@click.option("--dry-run", is_flag=True, help="Print the commands and run none.")
def upgrade(host: str | None, dry_run: bool) -> None:
    """Update ctx from where it was installed from, then reinstall it into its hosts, for you and for this project.

    A checkout or a wheel file is yours to replace; run this afterwards to update the hosts.
    """
    _refuse_if_temporary()
    commands = update_commands()
    if not commands:
        output.say(f"{why_not_updatable()}; only the hosts' entries are updated.")
    for scope, project in (("user", None), ("project", Project().root)):
        if names := [name for name in registry.installed(project) if host in (None, name)]:
            commands.append(launcher.argv("install", *names, "--scope", scope, "--yes"))  # runs the updated ctx
    for command in commands:
        output.say(f"$ {shlex.join(command)}")
        if dry_run:
            continue
        if not shutil.which(command[0]):
            raise CtxError(f"ctx was installed by {command[0]}, which is not on PATH")
        if status := subprocess.call(command):
            raise CtxError(f"that command failed with status {status}, so the upgrade stopped there")


@click.command()
def plugin() -> None:
    """Print the folder of the plugin marketplace for Claude Code, Codex and Copilot CLI.

    The plugin is an alternative to `ctx install`, and needs `ctx` on the agent's PATH.

    \b
    Example:
      claude plugin marketplace add "$(ctx plugin)"
      claude plugin install ctxsieve@ctxsieve
    """
    _refuse_if_temporary()
    output.say(str(marketplace()))


def _refuse_if_temporary() -> None:
    if launcher.is_temporary():
        raise CtxError("this copy of ctx is temporary; install it with pipx or uv tool")
