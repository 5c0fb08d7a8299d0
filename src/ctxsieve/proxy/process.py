"""The proxy's process: it starts the server, copies lines in both directions, and ends when the server does.

It stays for a whole conversation, so it loads little. Each big result goes to a short-lived `worker`.
"""

import os
import sys
import threading

from ctxsieve.proxy import way_back
from ctxsieve.proxy.calls import Calls
from ctxsieve.proxy.child import GRACE_SECONDS, Child
from ctxsieve.proxy.pump import Pump

_OPTIONS = ("--host=", "--name=")
_GRACE_SECONDS_IF_BUSY = 60


def run_if_plain(arguments: list[str]) -> None:
    """Run the proxy if the arguments are spelled as in an installed entry. Otherwise return, for click to read them."""
    options = arguments[: arguments.index("--")] if "--" in arguments else arguments
    command = arguments[len(options) + 1 :]
    if command and all(option.startswith(_OPTIONS) for option in options):
        values = dict(option.split("=", 1) for option in options)
        run(command, values.get("--host", ""), values.get("--name", ""))


def run(command: list[str], host: str, name: str) -> None:
    """Never returns."""
    if host:  # the install has done so, but the data folder may have been deleted since
        way_back.ask_for_announcements()
    try:
        child = Child(command)
    except OSError as error:
        print(f"ctx proxy: cannot run {command[0]}: {error.strerror}", file=sys.stderr)
        sys.exit(127 if isinstance(error, FileNotFoundError) else 126)
    if sys.platform != "win32":  # a host may hand over pipes that do not wait
        os.set_blocking(sys.stdin.fileno(), True)
        os.set_blocking(sys.stdout.fileno(), True)
    calls = Calls(host, name)
    requests = Pump(sys.stdin.fileno(), child.input, calls.note)
    replies = Pump(child.output, sys.stdout.fileno(), calls.shorten)

    def serve_requests() -> None:
        requests.run()
        os.close(child.input)
        child.end_within(_GRACE_SECONDS_IF_BUSY if calls.are_open else GRACE_SECONDS)

    def serve_replies() -> None:
        replies.run()
        os.close(child.output)  # if the host has gone, the server finds out as it would without the proxy

    threading.Thread(target=serve_requests, daemon=True).start()
    threading.Thread(target=serve_replies, daemon=True).start()
    child.wait()
    replies.drain()
    child.exit_likewise()
