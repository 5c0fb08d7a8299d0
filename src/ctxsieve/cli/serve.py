"""`ctx mcp` and `ctx hook`: the commands that hosts run."""

from __future__ import annotations

import os
import threading
import time

import click

from ctxsieve.hooks import process


@click.command()
def mcp() -> None:
    """Serve ctx's tools over MCP, on standard input and output."""
    from ctxsieve.server.app import build
    from ctxsieve.server.tools import finder

    finder.watch()
    threading.Thread(target=_end_with, args=[os.getppid()], daemon=True).start()
    try:
        build().run("stdio")
    except* ConnectionError:
        pass  # the host has gone, as one may before the server has started


@click.command()
@click.argument("host")
@click.argument("event", required=False)
def hook(host: str, event: str | None) -> None:
    """Answer one hook event of HOST: its payload on standard input, the reply on standard output.

    Give EVENT only where the payload lacks it. Always exits 0; faults go to faults.log in ctx's data folder.
    """
    process.main([host, event] if event else [host])


def _end_with(parent: int) -> None:
    """The end of input may never come, if another child of a killed host holds the pipe. Windows keeps the old id."""
    while os.getppid() == parent:
        time.sleep(1)
    os._exit(0)
