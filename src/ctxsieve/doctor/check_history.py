"""Is history swept in a host whose hooks have fired?"""

from collections.abc import Iterator

from ctxsieve.conversation import events
from ctxsieve.core import settings
from ctxsieve.core.errors import CtxError
from ctxsieve.core.formatting import DAY, age
from ctxsieve.doctor.finding import OK, WARN, Finding
from ctxsieve.hosts.spec import Host


def check(host: Host, root: str, fired: dict[str, float]) -> Iterator[Finding]:
    """`fired` says when each kind of event last came from the host."""
    try:
        is_enabled = settings.load(root).history_enabled
    except CtxError:
        return  # Bad settings have their own finding.
    if not host.capabilities.history:
        yield Finding(OK, f"{host.title}: history is not swept, since this host has no way to do that")
    elif not is_enabled:
        yield Finding(OK, f"{host.title}: history is not swept, since it is switched off")
    elif host.sweeps_by_module and fired.get(events.HISTORY, 0) < fired.get(events.START, 0) - DAY:
        fix = f"run `ctx install {host.name}` and restart it; if this stays, its version or a policy keeps modules out"
        yield Finding(WARN, f"{host.title}: history is not swept, since it has not loaded ctx's hooks module", fix)
    else:
        last = f"the last was asked for {age(fired[events.SWEEP])}" if events.SWEEP in fired else "none was due yet"
        yield Finding(OK, f"{host.title}: history is swept when that is due; {last}")
