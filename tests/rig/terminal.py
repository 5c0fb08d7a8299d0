"""Types into a program in a terminal.

    terminal.py STEPS COMMAND...

STEPS is a JSON list of [awaited, line]: once the screen has shown the regular expression `awaited`, `line` is typed.
"""

import json
import os
import pty
import re
import select
import subprocess
import sys
import time

_CONTROL = re.compile(r"\x1b\[[0-9;?<>=]*[ -/]*[@-~]|\s")


def wait_for(terminal, awaited):
    """Spaces are not compared, since a program may draw them by moving the cursor."""
    shown = b""
    deadline = time.monotonic() + 90
    while not re.search(awaited.replace(" ", ""), _CONTROL.sub("", shown.decode(errors="replace"))):
        if time.monotonic() > deadline:
            sys.exit(f"{awaited!r} was not shown:\n{_CONTROL.sub(' ', shown.decode(errors='replace'))[-3000:]}")
        if select.select([terminal], [], [], 0.2)[0]:
            shown += os.read(terminal, 65536)


if __name__ == "__main__":
    ours, theirs = pty.openpty()
    with subprocess.Popen(sys.argv[2:], stdin=theirs, stdout=theirs, stderr=theirs, start_new_session=True) as program:
        try:
            for awaited, line in json.loads(sys.argv[1]):
                wait_for(ours, awaited)
                for keys in (line, "\r"):
                    time.sleep(1)  # or the program takes both for one paste
                    os.write(ours, keys.encode())
        finally:
            program.kill()
