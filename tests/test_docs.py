"""The manual and the code name the same commands, options, tools, settings and variables, and its links hold."""

import json
import re

import anyio
import click
from support import ROOT

from ctxsieve.cli.app import ctx, load_command
from ctxsieve.core.settings import Settings, key_of
from ctxsieve.server.app import build

PAGES = sorted([*ROOT.glob("README*.md"), *ROOT.glob("docs/**/*.md")])


def text_of(page):
    return page.read_text(encoding="utf-8")


def table(page, heading):
    """The rows of the table under a heading, as lists of cells."""
    section = text_of(ROOT / "docs" / page).partition(f"# {heading}\n")[2].partition("\n## ")[0]
    return [re.split(r" ?(?<!\\)\| ?", row)[1:-1] for row in section.split("\n") if row.startswith("| `")]


def test_commands():
    context = click.Context(ctx)
    commands = {name: load_command(name).params for name in ctx.list_commands(context)}
    assert {
        usage.split()[1].strip("`"): {*re.findall(r"--[a-z-]+", options)}
        for usage, options in table("reference.md", "Commands")
    } == {
        name: {option for each in given for option in each.opts if option.startswith("--")}
        for name, given in commands.items()
    }


def test_tools():
    listed = {
        name: {*re.findall(r"`(\w+)`", re.sub(r"\(.*?\)", "", given))}
        for names, given in table("reference.md", "MCP tools")
        for name in re.findall(r"\w+", names)
    }
    assert listed == {tool.name: {*tool.input_schema["properties"]} for tool in anyio.run(build().list_tools)}


def test_settings():
    assert {name: default for name, default, _ in table("settings.md", "Settings")} == {
        f"`{'.'.join(key_of(name))}`": f"`{json.dumps(getattr(Settings, name))}`" for name in Settings.__annotations__
    }


def test_variables():
    code = "".join(map(text_of, ROOT.glob("src/**/*.py")))
    listed = {name for names, _ in table("settings.md", "Environment") for name in re.findall(r"`(\w+)", names)}
    assert {name for name in listed if f'"{name}"' not in code} == set()
    assert {*re.findall(r'"((?:CTX|CONTEXT_MODE)_[A-Z_]+)"', code)} - listed == {"CTX_FILE", "CTX_TEXT"}  # set by ctx


def test_links():
    for page in PAGES:
        for path, anchor in re.findall(r"\]\((?!https?:)([^)#\s]*)#?([^)\s]*)\)", text_of(page)):
            target = page.parent / (path or page.name)
            assert target.exists(), (page.name, path)
            if anchor:
                headings = re.findall(r"(?m)^#+ (.*)", text_of(target))
                assert anchor in [re.sub(r"[^\w -]", "", each.lower()).replace(" ", "-") for each in headings], (
                    page.name,
                    path,
                    anchor,
                )
