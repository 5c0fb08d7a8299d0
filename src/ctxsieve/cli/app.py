"""The command group, and the one place where a failure becomes a message and an exit status."""

import importlib
import os
import signal
import sys

import click

from ctxsieve import __version__
from ctxsieve.core.errors import CtxError

# Heading -> command -> its module and summary. A module is loaded only when its command is used.
_SECTIONS = {
    "Set up": {
        "install": ("install", "Add ctx to your agents"),
        "uninstall": ("install", "Take ctx out of them"),
        "doctor": ("maintenance", "Check everything, and give the fixes"),
        "upgrade": ("maintenance", "Update ctx and its entries in your agents"),
        "plugin": ("maintenance", "Print the folder of the plugin marketplace"),
    },
    "Digest and look up": {
        "run": ("sieve", "Run a command and print what a model would see"),
        "digest": ("sieve", "Digest a file or standard input"),
        "show": ("store", "Print the stored text behind a handle"),
        "search": ("store", "Search stored outputs, files and pages"),
        "index": ("store", "Make files searchable"),
        "fetch": ("store", "Make web pages searchable"),
        "find": ("finder", "Point to the code that a prompt is about"),
        "read": ("read", "Print a file's outline, or one definition"),
        "recall": ("memory", "Print or search the working state"),
        "purge": ("store", "Delete stored data"),
    },
    "Planning docs": {
        "init": ("blueprint", "Create the settings, the docs and the ledger"),
        "build": ("blueprint", "Print a section, the next phase or an outline"),
        "append-ledger": ("blueprint", "Add an entry to the ledger"),
        "ledger": ("blueprint", "List the entries and check them against git"),
    },
    "Costs and savings": {
        "audit": ("audit", "Show where your tokens and money went"),
        "tune": ("tune", "Find settings that would lower your bill"),
        "insight": ("audit", "Draw it all on one HTML page"),
        "stats": ("stats", "Show ctx's net saving"),
        "statusline": ("stats", "Show the window, the cost and the saving in one line"),
        "log": ("log", "List what ctx replaced, retired and injected"),
    },
    "Run by agents": {
        "mcp": ("serve", "Serve the MCP tools"),
        "hook": ("serve", "Answer one hook event"),
    },
}
_COMMANDS = {name: entry for section in _SECTIONS.values() for name, entry in section.items()}
_CLEAN_UP_SECONDS = 2
_EPILOG = """\b
Start with `ctx audit` or `ctx install`. `ctx COMMAND --help` explains each.
For completion, add one line to your shell's start-up file:
  bash  eval "$(_CTX_COMPLETE=bash_source ctx)"
  zsh   eval "$(_CTX_COMPLETE=zsh_source ctx)"
  fish  _CTX_COMPLETE=fish_source ctx | source
"""


def load_command(name: str) -> click.Command:
    module = importlib.import_module(f"ctxsieve.cli.{_COMMANDS[name][0]}")
    command: click.Command = getattr(module, name.replace("-", "_"))
    return command


class _Commands(click.Group):
    """Holds a placeholder for each command, which is enough to complete its name or suggest its spelling."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(_COMMANDS)

    def resolve_command(
        self, ctx: click.Context, args: list[str]
    ) -> tuple[str | None, click.Command | None, list[str]]:
        name, _, rest = super().resolve_command(ctx, args)
        return name, load_command(name) if name else None, rest

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        width = max(map(len, _COMMANDS))
        for heading, section in _SECTIONS.items():
            with formatter.section(heading):
                formatter.write_dl([(name.ljust(width), summary) for name, (_, summary) in section.items()])

    def invoke(self, ctx: click.Context) -> object:
        try:
            return super().invoke(ctx)
        except BrokenPipeError:  # the reader, such as `head`, has closed the pipe
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
            sys.exit(141)
        except KeyboardInterrupt:
            sys.exit(130)
        except (CtxError, OSError) as error:
            raise click.ClickException(str(error)) from error
        except (click.ClickException, click.Abort, click.exceptions.Exit):
            raise
        except Exception as error:
            from ctxsieve.core import error_log

            error_log.record(f"ctx {ctx.invoked_subcommand}", error)
            raise click.ClickException(f"a bug in ctx ({error!r}); details are in {error_log.log_file()}") from error


@click.group(
    cls=_Commands,
    commands=[click.Command(name, short_help=summary) for name, (_, summary) in _COMMANDS.items()],
    epilog=_EPILOG,
    context_settings={"help_option_names": ["-h", "--help"]},
)
@click.version_option(__version__, "--version", prog_name="ctxsieve")
def ctx() -> None:
    """Keep big tool output out of a coding agent's context, and every line of it one call away."""


def _interrupt(*_: object) -> None:
    """Let the command clean up, but do not wait for its threads, such as one that waits for a slow site."""
    import threading

    timer = threading.Timer(_CLEAN_UP_SECONDS, os._exit, [130])
    timer.daemon = True
    timer.start()
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    raise KeyboardInterrupt


def main() -> None:
    if signal.getsignal(signal.SIGINT) is signal.default_int_handler:
        signal.signal(signal.SIGINT, _interrupt)
    for name, mode in (("stdin", "r"), ("stdout", "w"), ("stderr", "w")):
        if getattr(sys, name) is None:  # the caller closed it
            setattr(sys, name, open(os.devnull, mode, encoding="utf-8"))  # noqa: SIM115
    # If click read sys.argv itself, it would expand `*`, `~` and `$NAME` in the arguments on Windows.
    ctx(sys.argv[1:], prog_name="ctx")
