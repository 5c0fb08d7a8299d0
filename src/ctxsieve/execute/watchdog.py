"""Ending every process of a POSIX session. As a script, it does so once the process that started it is gone.

The unit is the session because `timeout` and shells with job control move their children to other process groups.
The script runs without site packages, so it imports only from the standard library.
"""

import os
import signal
import sys
import time

assert sys.platform != "win32"

GRACE_SECONDS = 0.5


def members(session: int) -> list[int]:
    """The live processes of `session`."""
    if sys.platform == "linux":
        pids = [int(name) for name in os.listdir("/proc") if name.isdigit()]
    else:
        import subprocess

        listing = subprocess.check_output(["/bin/ps", "-A", "-o", "pid=", "-o", "stat="], stdin=subprocess.DEVNULL)
        pids = [int(row.split()[0]) for row in listing.splitlines() if b"Z" not in row]
    found = []
    for pid in pids:
        try:
            if os.getsid(pid) == session and not (sys.platform == "linux" and _is_zombie(pid)):
                found.append(pid)
        except OSError:
            continue
    return found


def _is_zombie(pid: int) -> bool:
    with open(f"/proc/{pid}/stat", "rb") as file:
        return file.read().rpartition(b") ")[2].startswith(b"Z")


def end(session: int) -> None:
    """Ask first, so that programs can remove their lock files; then kill."""
    for number in (signal.SIGTERM, signal.SIGKILL):
        deadline = time.monotonic() + GRACE_SECONDS
        signalled: set[int] = set()
        while (pids := members(session)) and time.monotonic() < deadline:
            # The leader first: a shell that outlives its child adds "Terminated" to the output.
            for pid in sorted(set(pids) - signalled, key=lambda pid: (pid != session, pid)):
                try:
                    os.kill(pid, number)
                except OSError:
                    continue
            signalled.update(pids)
            time.sleep(0.02)


def main(folder: str) -> None:
    # The parent writes the session's number. End of input comes when the parent is gone, however it went.
    if session := sys.stdin.read():
        end(int(session))
    import shutil

    shutil.rmtree(folder, ignore_errors=True)


if __name__ == "__main__":
    main(sys.argv[1])
