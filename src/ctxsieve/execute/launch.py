"""Turning a piece of code into the command that runs it."""

import codecs
import json
import os
import sys
from collections.abc import Sequence

from ctxsieve.core.errors import CtxError
from ctxsieve.core.text import decode, encoding_of, is_binary
from ctxsieve.execute import programs, project_env
from ctxsieve.execute.runtimes import RUNTIMES, Tool

# Building and running are one process tree, so that one set of limits and one sandbox hold for both.
_BUILD_THEN_RUN = """import json, subprocess, sys
for command in json.loads(sys.argv[1]):
    if status := subprocess.call(command):
        sys.exit(status if status > 0 else 128 - status)
"""
_SNIFF_BYTES = 1 << 20


def prepare(
    name: str, code: str, file: str | None, cwd: str, root: str, folder: str
) -> tuple[list[str], dict[str, str]]:
    """Write the script under `folder`, and give the command and the environment to run it with."""
    if name not in RUNTIMES:
        raise CtxError(f"Unknown language {name!r}. Choose from {', '.join(RUNTIMES)}.")
    language = RUNTIMES[name]
    cwd = os.path.realpath(cwd)
    root = os.path.realpath(root)
    env = {key: value for key, value in programs.environment().items() if key != "CTX_FILE"}
    if file:
        env |= {"CTX_FILE": file, "CTX_TEXT": _as_utf8(file, folder)}
    project_bins = []
    script_folder = folder
    if language.virtual_environment and (venv := project_env.virtual_environment(cwd, root)):
        project_bins = [os.path.join(venv, project_env.VENV_PROGRAMS)]
        env |= {"VIRTUAL_ENV": venv, "PATH": os.pathsep.join([*project_bins, *os.get_exec_path()])}
    if language.node_modules:
        project_bins = [os.path.join(modules, ".bin") for modules in project_env.node_modules(cwd, root)]
        script_folder = project_env.mirror(cwd, root, folder)
    tool, program = _choose_tool(name, project_bins)

    files = language.files(code, bool(file))
    for file_name, text in files.items():
        with open(os.path.join(script_folder, file_name), "xb") as written:
            written.write(text.encode(errors="replace"))
    values = {
        "program": program,
        "script": os.path.join(script_folder, next(iter(files))),
        "folder": folder,
        "binary": os.path.join(folder, "script.exe" if os.name == "nt" else "script"),
        "root": root,
    } | (tool.set_up(program, folder) if tool.set_up else {})
    build, run = ([word.format_map(values) for word in command.split()] for command in (tool.build, tool.run))
    return [sys.executable, "-I", "-S", "-c", _BUILD_THEN_RUN, json.dumps([build, run])] if build else run, env


def is_runnable(name: str) -> bool:
    try:
        _choose_tool(name, [])
    except CtxError:
        return False
    return True


def _as_utf8(file: str, folder: str) -> str:
    """`file` itself, or a copy without its byte-order mark or other encoding."""
    with open(file, "rb") as stream:
        head = stream.read(_SNIFF_BYTES)
        lines = head.rpartition(b"\n")[0] if len(head) == _SNIFF_BYTES and b"\0" not in head else head
        if is_binary(head) or (encoding_of(lines) == "utf-8" and not head.startswith(codecs.BOM_UTF8)):
            return file
        stream.seek(0)
        with open(path := os.path.join(folder, "text"), "xb") as copy:
            copy.write(decode(stream.read()).encode())
    return path


def _choose_tool(name: str, project_bins: Sequence[str]) -> tuple[Tool, str]:
    """The first of the language's tools that is installed, and its program. `project_bins` is searched first."""
    language = RUNTIMES[name]
    found = [(tool, program) for tool in language.tools if (program := programs.find(tool.program, project_bins))]
    if language.virtual_environment:  # on Windows, it has a python but no python3
        found.sort(key=lambda pair: os.path.dirname(pair[1]) not in project_bins)
    for tool, program in found:
        # A probe runs outside the sandbox, so it never runs a program that the project supplies.
        may_probe = os.path.dirname(program) not in project_bins
        if not tool.probe or (may_probe and programs.run(program, *tool.probe.split())[0]):
            return tool, program
    wanted = " or ".join(tool.program for tool in language.tools)
    raise CtxError(f"Cannot run {name}: found no suitable {wanted} on PATH. Install {language.install}.")
