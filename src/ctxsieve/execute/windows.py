"""A process group on Windows: a Job Object, which the system ends when its last handle closes."""

import ctypes
import struct
import subprocess
import sys
from collections.abc import Mapping, Sequence
from subprocess import DEVNULL, PIPE

assert sys.platform == "win32"

CREATE_SUSPENDED = 0x4
KILL_ON_JOB_CLOSE = 0x2000
BASIC_ACCOUNTING = 1
EXTENDED_LIMITS = 9
LIMITS_SIZE = 144 if sys.maxsize > 1 << 32 else 112  # JOBOBJECT_EXTENDED_LIMIT_INFORMATION
LIMIT_FLAGS_OFFSET = 16
ACCOUNTING_SIZE = 48  # JOBOBJECT_BASIC_ACCOUNTING_INFORMATION
ACTIVE_PROCESSES_OFFSET = 40


class Group:
    def __init__(self, argv: Sequence[str], cwd: str, env: Mapping[str, str], folder: str) -> None:
        self._kernel = ctypes.WinDLL("kernel32", use_last_error=True)
        self._kernel.CreateJobObjectW.restype = ctypes.c_void_p
        self._job = ctypes.c_void_p(_checked(self._kernel.CreateJobObjectW(None, None)))
        try:
            limits = ctypes.create_string_buffer(LIMITS_SIZE)
            struct.pack_into("I", limits, LIMIT_FLAGS_OFFSET, KILL_ON_JOB_CLOSE)
            _checked(self._kernel.SetInformationJobObject(self._job, EXTENDED_LIMITS, limits, LIMITS_SIZE))
            # Suspended, so that it starts nothing before it is in the job.
            flags = CREATE_SUSPENDED | subprocess.CREATE_NO_WINDOW
            self.child = subprocess.Popen(
                argv, stdin=DEVNULL, stdout=PIPE, stderr=PIPE, cwd=cwd, env=env, bufsize=0, creationflags=flags
            )
            self._adopt()
        except BaseException:
            self.close()
            raise

    def _adopt(self) -> None:
        handle = ctypes.c_void_p(int(vars(self.child)["_handle"]))
        try:
            _checked(self._kernel.AssignProcessToJobObject(self._job, handle))
        except OSError:
            self.child.kill()
            raise
        ctypes.WinDLL("ntdll").NtResumeProcess(handle)

    def alive(self) -> bool:
        counts = ctypes.create_string_buffer(ACCOUNTING_SIZE)
        self._kernel.QueryInformationJobObject(self._job, BASIC_ACCOUNTING, counts, ACCOUNTING_SIZE, None)
        return bool(struct.unpack_from("I", counts, ACTIVE_PROCESSES_OFFSET)[0])

    def end(self) -> None:
        self._kernel.TerminateJobObject(self._job, 1)
        self.child.wait()

    def close(self) -> None:
        self._kernel.CloseHandle(self._job)


def _checked(result: int | None) -> int:
    if not result:
        raise ctypes.WinError(ctypes.get_last_error())
    return result
