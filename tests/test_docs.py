"""The reference page names every command, option, tool and setting."""

import json

import anyio
import click
from support import ROOT

from ctxsieve.cli.app import ctx
from ctxsieve.core.settings import Settings, key_of
from ctxsieve.server.app import build

ROWS = (ROOT / "docs/reference.md").read_text(encoding="utf-8").split("\n")


def row(start):
    return next((row for row in ROWS if row.startswith("|") and start in row.split(" | ")[0]), "")


def test_commands():
    context = click.Context(ctx)
    for name in ctx.list_commands(context):
        options = [max(p.opts, key=len) for p in ctx.get_command(context, name).params if isinstance(p, click.Option)]
        assert row(f"`ctx {name}")
        assert [option for option in options if option not in row(f"`ctx {name}")] == []


def test_tools():
    for tool in anyio.run(build().list_tools):
        assert row(f"`{tool.name}`")
        assert [name for name in tool.input_schema["properties"] if f"`{name}`" not in row(f"`{tool.name}`")] == []


def test_settings():
    for name in Settings.__annotations__:
        assert f"`{json.dumps(getattr(Settings, name))}`" in row(f"`{'.'.join(key_of(name))}`")
