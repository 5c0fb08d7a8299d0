"""What memory gets from a real host, and what it gives to the model that writes the host's summary."""

import html
import json
import shlex
import sys

from support import open_store

from ctxsieve.memory import log

_SPY = """#!/bin/sh
case " $* " in
*" hook "*) tee {folder}/$$.in | {python} "$@" | tee {folder}/$$.out ;;
*) exec {python} "$@" ;;
esac
"""


def recorded(kind):
    with open_store() as store:
        return [row["text"] for row in store.db.execute("SELECT text FROM events WHERE kind = ? ORDER BY id", (kind,))]


def answers():
    return recorded(log.REPLY)


class HookSpy:
    """Keeps each payload and reply of the hooks that are installed in `files`."""

    def __init__(self, home, *files):
        self._folder = home / "hook-calls"
        self._folder.mkdir()
        spy = home / "spy"
        text = _SPY.format(folder=shlex.quote(str(self._folder)), python=shlex.quote(sys.executable))
        spy.write_text(text, encoding="utf-8")
        spy.chmod(0o755)
        for file in files:
            file.write_text(file.read_text(encoding="utf-8").replace(sys.executable, str(spy)), encoding="utf-8")

    def steering(self):
        """What the hook replied at the only compaction."""
        payloads = {path: json.loads(path.read_bytes()) for path in self._folder.glob("*.in")}
        names = {path: payload.get("hook_event_name") or payload["event"] for path, payload in payloads.items()}
        (path,) = (path for path, name in names.items() if name in ("PreCompact", "compaction"))
        reply = path.with_suffix(".out").read_text(encoding="utf-8")
        document = json.loads(reply)
        if "for_the_summary" in document:  # Claude Code passes the whole reply on
            return reply
        return document.get("steering") or document["hookSpecificOutput"]["additionalContext"]

    def assert_steered(self, host, *instructions):
        """One request has all of that reply, beside the host's or the user's own `instructions` for the summary."""
        steering = json.dumps(self.steering().strip())[1:-1]
        assert steering
        sent = [json.dumps(request) for request in host.requests()]
        (steered,) = (text for text in sent if html.unescape(steering) in html.unescape(text))
        for words in instructions:
            assert words in steered
