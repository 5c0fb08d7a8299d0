"""`ctx proxy`. An installed entry starts without this module: see `__main__.py`."""

import click

from ctxsieve.hosts.proxied import PROXIED
from ctxsieve.proxy import process


@click.command(context_settings={"allow_interspersed_args": False})
@click.option(
    "--host",
    type=click.Choice(list(PROXIED)),
    metavar="HOST",
    help="Go by this host's limits, and shorten only while ctx's own server runs there.",
)
@click.option("--name", default="", help="The server's name in the host, for the log and for sieve.skip.")
@click.argument("command", nargs=-1, required=True, type=click.UNPROCESSED)
def proxy(host: str | None, name: str, command: tuple[str, ...]) -> None:
    """Run COMMAND, an MCP server on standard input and output, and shorten its big results.

    `ctx install --proxy-mcp` puts this in front of your servers.

    \b
    Example:
      ctx proxy -- npx @playwright/mcp
    """
    process.run(list(command), host or "", name)
