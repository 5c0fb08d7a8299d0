"""The process that hooks and the server start to refresh a project's code index."""

import os
import sqlite3
import sys
import time

from ctxsieve.core import error_log
from ctxsieve.finder.index import build
from ctxsieve.project import Project

_SETTLE_SECONDS = 0.2  # edits come in bursts
_QUEUE_SECONDS = 55  # the longest wait for another refresh; after that, a new request starts a new process


def main() -> None:
    try:
        if sys.platform != "win32":
            os.setsid()
            os.closerange(3, 256)
            os.nice(10)
        time.sleep(_SETTLE_SECONDS)
        build.refresh(Project(sys.argv[1]).index_location(), wait=_QUEUE_SECONDS)
    except TimeoutError:
        pass  # another process is still refreshing
    except Exception as error:
        if getattr(error, "sqlite_errorcode", 0) != sqlite3.SQLITE_BUSY:
            error_log.record("code index", str(error) if isinstance(error, sqlite3.Error) else error)
