"""Reading many files in parallel. Each worker process imports this module, so it is kept apart from `build`."""

import gc
import multiprocessing
import os
import sys
import threading
from collections.abc import Generator, Iterator
from concurrent.futures import BrokenExecutor, ProcessPoolExecutor
from contextlib import suppress
from functools import partial

from ctxsieve.core.errors import CtxError
from ctxsieve.finder.index import extract
from ctxsieve.finder.index.extract import IndexedFile

_MIN_FILES_FOR_WORKERS = 150
_MAX_WORKERS = 8
_READ_AHEAD = 1000  # files are handed out this many at a time, which bounds the memory


def read_all(root: str, paths: list[str]) -> Generator[IndexedFile, None, None]:
    workers = min(os.cpu_count() or 1, _MAX_WORKERS)
    pool = None
    if len(paths) >= _MIN_FILES_FOR_WORKERS and workers > 1:
        with suppress(OSError):  # a sandbox may have no semaphores
            # Forking is not safe in the server, which has threads.
            pool = ProcessPoolExecutor(workers, multiprocessing.get_context("spawn"), _start_worker)
    if pool is None:
        yield from map(partial(extract.read, root), paths)
        return
    try:
        ready: Iterator[IndexedFile] = iter(())
        for start in range(0, len(paths), _READ_AHEAD):
            following = _submit(pool, root, paths[start : start + _READ_AHEAD])
            yield from ready
            ready = following
        yield from ready
    except BrokenExecutor as error:
        raise CtxError("a process that read files for the code index was killed; is memory short?") from error
    finally:
        pool.shutdown(cancel_futures=True)


def _submit(pool: ProcessPoolExecutor, root: str, paths: list[str]) -> Iterator[IndexedFile]:
    # Without this, a worker would import the project's own modules in place of the standard library's.
    is_added = not sys.flags.safe_path and os.environ.setdefault("PYTHONSAFEPATH", "1")
    try:
        return pool.map(partial(extract.read, root), paths, chunksize=20)
    finally:
        if is_added:
            os.environ.pop("PYTHONSAFEPATH", None)


def _start_worker() -> None:
    gc.set_threshold(200_000)  # a worker makes few cycles
    threading.Thread(target=_end_with_parent, daemon=True).start()


def _end_with_parent() -> None:
    """The pool's workers would wait for ever for a parent that was killed."""
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)
