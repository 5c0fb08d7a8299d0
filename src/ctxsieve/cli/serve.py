"""`ctx mcp` and `ctx hook`: the commands that hosts run."""

import click

from ctxsieve.hooks import process


@click.command()
def mcp() -> None:
    """Serve ctx's tools over MCP, on standard input and output."""
    from ctxsieve.server import app

    app.run()


@click.command()
@click.argument("host")
@click.argument("event", required=False)
def hook(host: str, event: str | None) -> None:
    """Answer one hook event of HOST: its payload on standard input, the reply on standard output.

    Give EVENT only where the payload lacks it. Always exits 0; errors go to faults.log in ctx's data folder.
    """
    process.main([host, event] if event else [host])
