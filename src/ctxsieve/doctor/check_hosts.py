"""Checks of each host: is ctx wired in, do its commands run, and have its hooks fired?"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import cache

from ctxsieve.core import settings
from ctxsieve.core.errors import CtxError
from ctxsieve.core.formatting import age, shorten
from ctxsieve.core.text import decode
from ctxsieve.doctor import check_conflicts, probe
from ctxsieve.doctor.finding import FAIL, OK, WARN, Finding
from ctxsieve.doctor.probe import Command
from ctxsieve.hooks import heartbeat
from ctxsieve.hosts.registry import HOSTS
from ctxsieve.hosts.spec import Host
from ctxsieve.installer import plan


def check(root: str) -> Iterator[Finding]:
    complaint = cache(lambda command: probe.complaint(command, root))
    found = [finding for host in HOSTS.values() for finding in _host(host, root, complaint)]
    yield from found or [Finding(WARN, "No host was found", "name one: `ctx install HOST`")]
    yield from check_conflicts.check(root)


def _host(host: Host, root: str, complaint: Callable[[Command], str]) -> Iterator[Finding]:
    has_hooks = is_installed = False
    for project in (None, root):
        title = f"{host.title} ({'project' if project else 'user'})"
        install = f"ctx install {host.name}" + " --scope project" * bool(project)
        try:
            edits_for = host.edits_for(project)
            if not plan.is_installed(host.name, edits_for):
                continue
            changes = plan.install([(host.name, wiring) for wiring in edits_for])
            present, wanted = (
                [command for c in changes for command in probe.commands(c.file, text(c), host.name)]
                for text in (plan.Change.old_text, plan.Change.new_text)
            )
        except (CtxError, ValueError) as error:
            is_installed = True
            yield Finding(FAIL, f"{title}: {error}", f"correct that file, then run `{install}`")
            continue
        is_installed = True
        has_hooks |= not all(map(probe.is_server, present))
        # A project's files may have come with a clone, so only what ctx itself would write is run from them.
        runnable = [command for command in dict.fromkeys(present) if not project or command in wanted]
        broken = [command for command in runnable if complaint(command)]
        for command in {probe.is_server(each): each for each in broken}.values():  # one hook stands for all
            line = shorten(command if isinstance(command, str) else " ".join(command), 160)
            yield Finding(FAIL, f"{title}: `{line}` does not work: {complaint(command)}", f"run `{install}`")
        if stale := [change.file for change in changes if change.before != change.after]:
            yield Finding(WARN, f"{title}: not as this ctx would wire it: {', '.join(stale)}", f"run `{install}`")
        elif not broken:
            yield Finding(OK, f"{title}: wired, and its commands answer")
    if is_installed:
        yield from _switches(host, root)
    if fired := heartbeat.last_fired(host.name):
        yield Finding(OK, f"{host.title} last fired: {', '.join(f'{kind} {age(at)}' for kind, at in fired.items())}")
    elif has_hooks:
        steps = " ".join(host.steps(None)) or "restart it and send a prompt"
        yield Finding(WARN, f"{host.title}: no hook has fired yet", steps)
    elif not is_installed and host.is_present():
        yield Finding(WARN, f"{host.title} is here, without ctx", f"run `ctx install {host.name}`")


def _switches(host: Host, root: str) -> Iterator[Finding]:
    """A project's file can switch off what the user's has wired."""
    for file in dict.fromkeys(wiring.file for project in (None, root) for wiring in host.edits_for(project)):
        with suppress(CtxError, ValueError):  # a file that cannot be read has its own finding
            text = decode(plan.content_of(file) or b"")
            for cause in probe.switched_off(file, text):
                yield Finding(WARN, f"{host.title}: {cause}", f"change that in {file}")
            if probe.has_sandbox(file, text) and not settings.load(root).is_sandboxed:
                cause = "its sandbox is on, but code that ctx's tools run is outside it"
                yield Finding(WARN, f"{host.title}: {cause}", "set `execute.sandbox = true`")
