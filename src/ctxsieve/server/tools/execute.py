"""The tools that run code."""

import os
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING, Annotated, Literal

import anyio
from mcp.server.mcpserver import Context
from pydantic import BaseModel, BeforeValidator

from ctxsieve.core.errors import CtxError
from ctxsieve.core.formatting import shorten
from ctxsieve.core.redaction import redact_text
from ctxsieve.project import Project
from ctxsieve.server.caller import Caller
from ctxsieve.server.sdk import Concurrency, Text, Texts, as_objects

# The modules that run code are imported at the first call, so that the server starts quickly.
if TYPE_CHECKING:
    from ctxsieve.execute.run import RunSpec
    from ctxsieve.store.project_store import Store
    from ctxsieve.workbench.runs import Cancellation, Outcome

_ALIASES = {"bash": "shell", "sh": "shell", "js": "javascript", "ts": "typescript", "py": "python", "c#": "csharp"}
Language = Annotated[
    Literal[
        "javascript", "typescript", "python", "shell", "ruby", "go", "rust", "php", "perl", "r", "elixir", "csharp"
    ],
    BeforeValidator(lambda name: _ALIASES.get(str(name).lower(), str(name).lower())),
]


class Command(BaseModel):
    label: Text = ""
    command: Text


async def ctx_execute(
    context: Context,
    language: Language,
    code: Text,
    timeout: float = 0,
    background: bool = False,
    cwd: Text = "",
    intent: Text = "",
) -> str:
    """Run code in a fresh process, in the project, with the user's environment and logins. Print only the answer;
    big output becomes a digest. intent: also get the passages on this topic. timeout: ms.
    background: leave it running at the timeout."""
    return await _cancellable(partial(_run_code, context, intent, language, code, timeout, cwd, background, None))


async def ctx_execute_file(
    context: Context, path: Text, language: Language, code: Text, timeout: float = 0, intent: Text = ""
) -> str:
    """Like ctx_execute, to analyse a file without reading it into context. Its text is in FILE_CONTENT and its
    path in FILE_CONTENT_PATH ($ in front in PHP and Perl; lower case in Rust and Elixir)."""
    return await _cancellable(partial(_run_code, context, intent, language, code, timeout, "", False, path))


async def ctx_batch_execute(
    context: Context,
    commands: Annotated[list[Command], BeforeValidator(as_objects("command"))],
    queries: Texts = [],  # noqa: B006
    timeout: float = 0,
    concurrency: Concurrency = 1,
    cwd: Text = "",
    query_scope: Literal["batch", "global"] = "batch",
) -> str:
    """Run several shell commands and search their output, in one call. timeout: ms, for the whole batch if
    concurrency is 1, else for each."""

    def work(cancellation: "Cancellation") -> str:
        from ctxsieve.workbench import batch

        if not commands:
            raise CtxError("give at least one command")
        project = Project()
        labels = [command.label or f"cmd_{number}" for number, command in enumerate(commands, 1)]
        with project.store() as store:
            caller = Caller(context, project, store)
            specs = [_run_spec(caller.project, store, "shell", command.command, timeout, cwd) for command in commands]
            pairs = list(zip(labels, specs, strict=True))
            outcomes = batch.run_all(pairs, concurrency, project.command_rules(), project.store, cancellation)
            handles = [outcome.handle for outcome in outcomes if outcome.handle]
            answers = _search_output(project, store, queries, None if query_scope == "global" else handles)
            return _reply(caller, store, [*zip(specs, outcomes, strict=True)], batch.report(labels, outcomes) + answers)

    return await _cancellable(work)


async def _cancellable(work: Callable[["Cancellation"], str]) -> str:
    """Do `work` in a thread, so that the server answers meanwhile, and end its processes if the call is cancelled."""
    from ctxsieve.workbench.runs import Cancellation

    cancellation = Cancellation()
    limiter = anyio.CapacityLimiter(1)  # its own, so that long runs do not use up the threads of the other tools
    try:
        return await anyio.to_thread.run_sync(work, cancellation, abandon_on_cancel=True, limiter=limiter)
    except anyio.get_cancelled_exc_class():
        cancellation.cancel()
        raise


def _run_code(
    context: Context,
    intent: str,
    language: str,
    code: str,
    timeout: float,
    cwd: str,
    background: bool,
    path: str | None,
    cancellation: "Cancellation",
) -> str:
    from ctxsieve.workbench import runs

    project = Project()
    with project.store() as store:
        caller = Caller(context, project, store)
        file = None if path is None else caller.readable_path(path)
        if file and not os.path.isfile(file):
            raise CtxError(f"there is no file {file}")
        timeout = timeout or (5000 if background else 0)
        spec = replace(_run_spec(caller.project, store, language, code, timeout, cwd), background=background, file=file)
        runs.check(spec, project.command_rules())
        # Masked first, since a secret that has been cut in two is no longer recognised.
        label = f"execute:{language} {shorten(redact_text(code), 120)}" if path is None else f"file:{path}"
        outcome = runs.execute(spec, label, store, cancellation)
        answers = _search_output(project, store, [intent], [outcome.handle]) if outcome.handle else ""
        return _reply(caller, store, [(spec, outcome)], outcome.text + answers)


def _run_spec(project: Project, store: "Store", language: str, code: str, timeout_ms: float, cwd: str) -> "RunSpec":
    from ctxsieve.execute.run import RunSpec

    settings = store.settings
    folder = os.path.join(project.folder, os.path.expanduser(cwd))
    if not os.path.isdir(folder):
        raise CtxError(f"cwd {cwd} is not a folder")
    if not timeout_ms >= 0:
        raise CtxError("timeout is in milliseconds, and cannot be negative")
    return RunSpec(
        language,
        code,
        os.path.normpath(folder),
        project.root,
        timeout=min(timeout_ms / 1000, 86_400) or settings.execute_timeout_seconds,
        max_bytes=settings.execute_max_output_mb * 1_000_000,
        sandbox=settings.is_sandboxed,
        network=settings.execute_network,
    )


def _search_output(project: Project, store: "Store", queries: list[str], handles: list[str] | None) -> str:
    from ctxsieve.store.search import engine
    from ctxsieve.workbench.search import look_up

    rules = project.read_rules()
    asked = [query for query in queries if query.strip()]
    if not asked:
        return ""
    try:
        if handles is None:
            answers = look_up(store, project.root, rules, asked, "", engine.DEFAULT_LIMIT, None, False, False)
        else:
            answers = engine.search(store, rules, asked, keep=lambda entry: entry.handle in handles)
        return "\n" + engine.render(answers)
    except CtxError as error:  # the commands have run, so their results must still arrive
        return f"\n[ctx] The queries could not be answered: {error}"


def _reply(caller: Caller, store: "Store", runs: list[tuple["RunSpec", "Outcome"]], text: str) -> str:
    from ctxsieve.conversation.events import SHELL, ToolCall, ToolResult
    from ctxsieve.hooks.dispatch import record_command
    from ctxsieve.stats.recording import record_savings

    results = [(outcome.size, outcome.failed, outcome.handle) for _, outcome in runs]
    record_savings(store, caller.session, results, text)
    for spec, outcome in runs:
        if spec.language == "shell":  # it can open or close an error, as a command in the host's shell can
            call = ToolCall(SHELL, command=spec.code)
            call.in_background = spec.background
            result = ToolResult(outcome.text)
            result.failed = outcome.failed
            result.handle = outcome.handle
            record_command(store, caller.session, caller.agent, spec.cwd, caller.project.folder, call, result)
    if caller.has_moved:
        text += f"\n[ctx] Ran in {runs[0][0].cwd}."
    text = "\n".join([text, *store.notices])
    if any(outcome.failed for _, outcome in runs):
        raise CtxError(text)
    return text
