"""The line for a host's status bar. The host runs it after every message, so it loads as little as a hook."""

import json
import os
import sys

from ctxsieve.core import settings
from ctxsieve.core.errors import CtxError
from ctxsieve.core.formatting import human_size
from ctxsieve.hosts import environment
from ctxsieve.store import savings
from ctxsieve.store.project_store import Store

_LIMITS = {"five_hour": "5h limit", "seven_day": "weekly limit"}


def main() -> int:
    """Print the line, and return the exit status."""
    has_payload = sys.stdin is not None and not sys.stdin.isatty()
    try:
        text = line(sys.stdin.buffer.read() if has_payload else b"")
    except (CtxError, OSError) as error:
        sys.stderr.buffer.write(f"Error: {error}\n".encode(errors="replace"))
        return 1
    sys.stdout.buffer.write(f"{text}\n".encode())
    return 0


def line(payload: bytes) -> str:
    try:
        status = json.loads(payload)
    except (ValueError, RecursionError):
        status = None
    folder = _at(status, "workspace", "project_dir") or _at(status, "cwd") or environment.project_folder(os.getcwd())
    with Store.of_project(str(folder), settings.load(str(folder))) as store:
        session = str(_at(status, "session_id") or savings.latest_session(store))
        net = sum(row["baseline"] - row["shown"] for row in savings.counters(store, session))
        store.leave_open()
    saving = f"ctx: {'lost' if net < 0 else 'saved'} {human_size(abs(net))}"
    if figures := _hosts_figures(status):
        return " · ".join([*figures, saving])
    return f"{saving} (~{round(abs(net) / savings.BYTES_PER_TOKEN):,} tokens) net"


def _hosts_figures(status: object) -> list[str]:
    """Of the limits, only the one that is nearest to being used up."""
    figures = []
    if (window := _number(status, "context_window", "used_percentage")) is not None:
        figures.append(f"window {window:.0f}%")
    if (cost := _number(status, "cost", "total_cost_usd")) is not None:
        figures.append(f"${cost:,.2f}")
    shares = {name: _number(status, "rate_limits", key, "used_percentage") for key, name in _LIMITS.items()}
    if limits := [(share, name) for name, share in shares.items() if share is not None]:
        share, name = max(limits)
        figures.append(f"{name} {share:.0f}%")
    return figures


def _at(value: object, *keys: str) -> object:
    for key in keys:
        value = value.get(key) if isinstance(value, dict) else None
    return value


def _number(status: object, *keys: str) -> float | None:
    value = _at(status, *keys)
    return value if isinstance(value, (int, float)) and 0 <= value < 1e9 else None
