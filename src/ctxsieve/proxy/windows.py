"""Windows has no signals to forward, so a Job Object ends the server when the proxy ends."""

import ctypes
import struct
import sys

assert sys.platform == "win32"

from ctxsieve.execute.windows import EXTENDED_LIMITS, KILL_ON_JOB_CLOSE, LIMIT_FLAGS_OFFSET, LIMITS_SIZE  # noqa: E402

_BREAKAWAY_OK = 0x800  # a program may still ask to start something that outlives it
_THIS_PROCESS = ctypes.c_void_p(-1)


def end_children_with_this_process() -> None:
    """If the system refuses, the server still sees its input end."""
    kernel = ctypes.WinDLL("kernel32")
    kernel.CreateJobObjectW.restype = ctypes.c_void_p
    job = ctypes.c_void_p(kernel.CreateJobObjectW(None, None))  # stays open until this process ends
    limits = ctypes.create_string_buffer(LIMITS_SIZE)
    struct.pack_into("I", limits, LIMIT_FLAGS_OFFSET, KILL_ON_JOB_CLOSE | _BREAKAWAY_OK)
    if kernel.SetInformationJobObject(job, EXTENDED_LIMITS, limits, LIMITS_SIZE):
        kernel.AssignProcessToJobObject(job, _THIS_PROCESS)
