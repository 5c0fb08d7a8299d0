"""The server behind the proxy. It has the proxy's folder, environment and standard error, and does not outlive it."""

import os
import signal
import subprocess
import sys
import threading
import time
from collections.abc import Callable

GRACE_SECONDS = 3
_FORWARDED = ("SIGTERM", "SIGINT", "SIGHUP", "SIGQUIT")
_PR_SET_PDEATHSIG = 1


class Child:
    def __init__(self, command: list[str]) -> None:
        """Raises OSError if it cannot be started. Call this before any thread is."""
        its_input, self.input = os.pipe()
        self.output, its_output = os.pipe()
        self._process = _start(command, its_input, its_output)
        os.close(its_input)
        os.close(its_output)
        for name in _FORWARDED if sys.platform != "win32" else ():
            if signal.getsignal(getattr(signal, name)) != signal.SIG_IGN:
                signal.signal(getattr(signal, name), self._forward)

    def wait(self) -> None:
        self._process.wait()

    def end_within(self, seconds: float) -> None:
        """Give it this long to end by itself, then ask it to, and then kill it."""
        time.sleep(seconds)
        self._process.terminate()
        time.sleep(GRACE_SECONDS)
        self._process.kill()

    def exit_likewise(self) -> None:
        """End this process with the server's status, or by the signal that ended the server."""
        status = self._process.returncode
        if sys.platform == "win32":
            os._exit(status - (1 << 32) if status >= 1 << 31 else status)  # a crash's status does not fit a C int
        if status < 0:
            if -status != signal.SIGKILL:
                signal.signal(-status, signal.SIG_DFL)
            os.kill(os.getpid(), -status)
        os._exit(status if status >= 0 else 128 - status)

    def _forward(self, number: int, _frame: object) -> None:
        self._process.send_signal(number)
        if number == signal.SIGTERM:
            threading.Thread(target=self.end_within, args=[GRACE_SECONDS], daemon=True).start()


if sys.platform == "win32":

    def _start(command: list[str], stdin: int, stdout: int) -> "subprocess.Popen[bytes]":
        import shutil

        from ctxsieve.proxy.windows import end_children_with_this_process

        end_children_with_this_process()
        program = shutil.which(command[0]) or command[0]  # which finds npx.cmd for npx
        return subprocess.Popen([program, *command[1:]], stdin=stdin, stdout=stdout, stderr=sys.stderr)

else:

    def _start(command: list[str], stdin: int, stdout: int) -> "subprocess.Popen[bytes]":
        return subprocess.Popen(command, stdin=stdin, stdout=stdout, preexec_fn=_dying_with_parent())  # noqa: PLW1509

    def _dying_with_parent() -> Callable[[], object] | None:
        """SIGKILL cannot be forwarded. Linux can send it by itself; elsewhere the server sees its input end."""
        try:
            import ctypes

            prctl = ctypes.CDLL(None).prctl
        except (ImportError, OSError, AttributeError):
            return None
        return lambda: prctl(_PR_SET_PDEATHSIG, int(signal.SIGKILL))
