"""Checks of each host: is ctx installed, do its commands run, and have its hooks fired?"""

from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import cache

from ctxsieve.core import settings
from ctxsieve.core.errors import CtxError
from ctxsieve.core.formatting import age, shorten
from ctxsieve.core.text import decode
from ctxsieve.doctor import check_conflicts, check_history, probe
from ctxsieve.doctor.finding import FAIL, OK, WARN, Finding
from ctxsieve.doctor.probe import Command
from ctxsieve.hooks import heartbeat
from ctxsieve.hosts.registry import HOSTS
from ctxsieve.hosts.spec import SERVER_NAME, Host
from ctxsieve.installer import plan


def check(root: str) -> Iterator[Finding]:
    failure_of = cache(lambda command: probe.failure_of(command, root))  # most hosts share the server's command
    findings = [finding for host in HOSTS.values() for finding in _host(host, root, failure_of)]
    yield from findings or [Finding(WARN, "No host was found", "name one: `ctx install HOST`")]
    yield from check_conflicts.check(root)


def _host(host: Host, root: str, failure_of: Callable[[Command], str]) -> Iterator[Finding]:
    user_findings, user_commands = _scope(host, None, failure_of)
    project_findings, project_commands = _scope(host, root, failure_of)
    findings = user_findings + project_findings
    if findings:
        yield from findings
        yield from _host_settings(host, root)
    if fired := heartbeat.last_fired(host.name):
        times = ", ".join(f"{kind} {age(when)}" for kind, when in fired.items())
        yield Finding(OK, f"{host.title} last fired: {times}")
        yield from check_history.check(host, root, fired)
    elif not all(map(probe.is_server, user_commands + project_commands)):
        steps = " ".join(host.steps(None)) or "restart it and send a prompt"
        yield Finding(WARN, f"{host.title}: no hook has fired yet", steps)
    elif not findings and host.is_present():
        yield Finding(WARN, f"{host.title} is here, without ctx", f"run `ctx install {host.name}`")


def _scope(
    host: Host, project: str | None, failure_of: Callable[[Command], str]
) -> tuple[list[Finding], list[Command]]:
    """The findings for one scope, and the commands that are installed there. Both are empty where ctx is not."""
    title = f"{host.title} ({'project' if project else 'user'})"
    fix = f"run `ctx install {host.name} --scope project`" if project else f"run `ctx install {host.name}`"
    installed: list[Command] = []
    expected: list[Command] = []
    try:
        edits = host.edits_for(project)
        if not plan.is_installed(host.name, edits):
            return [], []
        changes = plan.install([(host.name, edit) for edit in edits])
        for change in changes:
            installed += probe.commands(change.file, decode(change.before or b""), host.name)
            expected += probe.commands(change.file, decode(change.after or b""), host.name)
    except (CtxError, ValueError) as error:
        return [Finding(FAIL, f"{title}: {error}", f"correct that file, then {fix}")], []
    # A project's files may have come with a clone, so only what ctx itself would write is run from them.
    runnable = [command for command in dict.fromkeys(installed) if not project or command in expected]
    broken = {probe.is_server(command): command for command in runnable if failure_of(command)}  # one of each kind
    findings = []
    for command in broken.values():
        line = shorten(command if isinstance(command, str) else " ".join(command), 160)
        findings.append(Finding(FAIL, f"{title}: `{line}` does not work: {failure_of(command)}", fix))
    if stale := [change.file for change in changes if change.is_needed]:
        findings.append(Finding(WARN, f"{title}: not as this ctx would install it: {', '.join(stale)}", fix))
    return findings or [Finding(OK, f"{title}: installed, and its commands answer")], installed


def _host_settings(host: Host, root: str) -> Iterator[Finding]:
    """Both scopes are read, since a project's file can switch off what is installed in the user's."""
    for file in host.files(root):
        with suppress(CtxError, ValueError):  # a file that cannot be read has its own finding
            document = probe.parse_settings(file, decode(plan.content_of(file) or b""))
            for cause in _off_switches(host, document):
                yield Finding(WARN, f"{host.title}: {cause}", f"change that in {file}")
            if _value(document, host.sandbox_setting) is True and not settings.load(root).is_sandboxed:
                cause = "its sandbox is on, but code that ctx's tools run is outside it"
                yield Finding(WARN, f"{host.title}: {cause}", "set `execute.sandbox = true`")


def _off_switches(host: Host, document: dict[str, object]) -> Iterator[str]:
    for name, value in host.hooks_off_when.items():
        if _value(document, name) is value:
            yield f"{name} is {str(value).lower()}, so no hook runs"
    # Hosts give their table of servers many names, but all switch a server off in one of these two ways.
    for table in document.values():
        if _value(table, f"{SERVER_NAME}.enabled") is False or _value(table, f"{SERVER_NAME}.disabled") is True:
            yield f'the server "{SERVER_NAME}" is switched off, so the agent has none of its tools'


def _value(document: object, dotted_name: str) -> object:
    for key in dotted_name.split("."):
        document = document.get(key) if isinstance(document, dict) else None
    return document
