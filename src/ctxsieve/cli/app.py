"""The command group, and the one place where a failure becomes a message and an exit status."""

from __future__ import annotations

import importlib
import os
import sys

import click

from ctxsieve import __version__
from ctxsieve.core import faults
from ctxsieve.core.errors import CtxError

# Command -> its module, loaded only when the command is used.
_COMMANDS = {
    "run": "sieve",
    "digest": "sieve",
    "show": "stored",
    "search": "stored",
    "find": "finder",
    "recall": "memory",
    "index": "knowledge",
    "fetch": "knowledge",
    "purge": "knowledge",
    "build": "blueprint",
    "append-ledger": "blueprint",
    "ledger": "blueprint",
    "init": "blueprint",
    "stats": "reports",
    "statusline": "reports",
    "insight": "reports",
    "audit": "reports",
    "install": "install",
    "uninstall": "install",
    "doctor": "upkeep",
    "upgrade": "upkeep",
    "mcp": "serve",
    "hook": "serve",
}


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(_COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in _COMMANDS:
            return None
        module = importlib.import_module(f"ctxsieve.cli.{_COMMANDS[cmd_name]}")
        command: click.Command = getattr(module, cmd_name.replace("-", "_"))
        return command

    def invoke(self, ctx: click.Context) -> object:
        try:
            return super().invoke(ctx)
        except BrokenPipeError:  # the reader, such as `head`, has had enough
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
            sys.exit(141)
        except (CtxError, OSError) as error:
            raise click.ClickException(str(error)) from error
        except (click.ClickException, click.Abort, click.exceptions.Exit):
            raise
        except Exception as error:
            faults.record(f"ctx {ctx.invoked_subcommand}", error)
            raise click.ClickException(f"a bug in ctx ({error!r}); details are in {faults.log_file()}") from error


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(__version__, "--version", prog_name="ctxsieve")
def ctx() -> None:
    """Keep big tool output out of a coding agent's context, and every line of it one call away."""
