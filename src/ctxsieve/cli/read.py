"""`ctx read`."""

import os

import click

from ctxsieve.cli import output
from ctxsieve.finder import reading
from ctxsieve.project import Project


@click.command()
@click.argument("path", type=click.Path(readable=False))
@click.argument("symbol", default="")
@output.json_option
def read(path: str, symbol: str, as_json: bool) -> None:
    """Print the outline of the file at PATH, or the definition or Markdown section named SYMBOL.

    \b
    Examples:
      ctx read shop/cart.py
      ctx read shop/cart.py Cart.total
      ctx read README.md Install
    """
    project = Project()
    real = project.readable_path(os.path.join(os.getcwd(), os.path.expanduser(path)))
    found = reading.read(real, path, symbol)
    output.say_text_or_json(reading.render(found), found.as_json(), as_json)
