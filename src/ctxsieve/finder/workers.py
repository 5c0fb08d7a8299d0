"""Reading many files on several processors."""

from __future__ import annotations

import gc
import multiprocessing
import os
import sys
import threading
from collections.abc import Generator, Iterator
from concurrent.futures import BrokenExecutor, ProcessPoolExecutor
from functools import partial

from ctxsieve.core.errors import CtxError
from ctxsieve.finder import document
from ctxsieve.finder.document import Document

_WORTH_WORKERS = 150
_MAX_WORKERS = 8
_AHEAD = 1000  # files that may be read before they are taken, which bounds the memory


def read_all(root: str, paths: list[str]) -> Generator[Document, None, None]:
    workers = min(os.cpu_count() or 1, _MAX_WORKERS)
    try:
        # Forking is not safe in the server, which has threads.
        context, is_worth = multiprocessing.get_context("spawn"), len(paths) >= _WORTH_WORKERS and workers > 1
        pool = ProcessPoolExecutor(workers, context, _begin) if is_worth else None
    except OSError:  # a sandbox may have no semaphores
        pool = None
    if pool is None:
        yield from map(partial(document.read, root), paths)
        return
    try:
        ready: Iterator[Document] = iter(())
        for start in range(0, len(paths), _AHEAD):
            following = _submit(pool, root, paths[start : start + _AHEAD])
            yield from ready
            ready = following
        yield from ready
    except BrokenExecutor as error:
        raise CtxError("a process that read files for the code index was killed; is memory short?") from error
    finally:
        pool.shutdown(cancel_futures=True)


def _submit(pool: ProcessPoolExecutor, root: str, paths: list[str]) -> Iterator[Document]:
    # Else a worker would start with the project's own modules ahead of the standard library's.
    is_added = not sys.flags.safe_path and os.environ.setdefault("PYTHONSAFEPATH", "1")
    try:
        return pool.map(partial(document.read, root), paths, chunksize=20)
    finally:
        if is_added:
            os.environ.pop("PYTHONSAFEPATH", None)


def _begin() -> None:
    gc.set_threshold(200_000)  # a worker makes few cycles
    threading.Thread(target=_end_with_parent, daemon=True).start()


def _end_with_parent() -> None:
    """The pool's workers would wait for ever for a parent that was killed."""
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)
