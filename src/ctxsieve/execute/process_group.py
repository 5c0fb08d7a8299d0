"""A process with all that it starts, which can be ended as one and does not outlive this process."""

import subprocess
import sys
from collections.abc import Mapping, Sequence
from subprocess import DEVNULL, PIPE

if sys.platform == "win32":
    from ctxsieve.execute.windows import Group as Group
else:
    from ctxsieve.execute import watchdog

    class Group:
        def __init__(self, argv: Sequence[str], cwd: str, env: Mapping[str, str], folder: str) -> None:
            """Start `argv`. If this process dies first, `folder` is removed once the group has been ended."""
            self._watchdog = subprocess.Popen(
                [sys.executable, "-I", "-S", watchdog.__file__, folder],
                stdin=PIPE,
                stdout=DEVNULL,
                stderr=DEVNULL,
                cwd="/",
                bufsize=0,
                start_new_session=True,
            )
            try:
                self.child = subprocess.Popen(
                    argv, stdin=DEVNULL, stdout=PIPE, stderr=PIPE, cwd=cwd, env=env, bufsize=0, start_new_session=True
                )
            except BaseException:
                self.close()
                raise
            assert self._watchdog.stdin
            self._watchdog.stdin.write(b"%d" % self.child.pid)

        def alive(self) -> bool:
            return self.child.poll() is None or bool(watchdog.members(self.child.pid))

        def end(self) -> None:
            watchdog.end(self.child.pid)
            self.child.poll()

        def close(self) -> None:
            with self._watchdog:
                self._watchdog.kill()
