"""Checks of what ctx has stored, and of the errors that it has logged. A damaged database is rebuilt on the way."""

import os
import time
from collections import Counter
from collections.abc import Iterator

from ctxsieve.core import error_log, files, paths
from ctxsieve.core.database import Transaction
from ctxsieve.core.errors import CtxError, NewerFormatError
from ctxsieve.core.formatting import DAY, counted, human_size, shorten, some
from ctxsieve.core.settings import Settings
from ctxsieve.doctor.finding import FAIL, OK, WARN, Finding
from ctxsieve.store import entries
from ctxsieve.store.project_store import Store

_ERROR_DAYS = 7
_ERRORS_SHOWN = 8


def check(root: str, settings: Settings) -> Iterator[Finding]:
    yield from _store(Store.of_project(root, settings, wait=3))
    yield from _logged_errors()


def _store(store: Store) -> Iterator[Finding]:
    folder = store.layout.folder
    if cause := files.why_unwritable(folder):
        fix = "make room or mend its permissions, or set CTX_HOME; until then results pass unchanged"
        yield Finding(FAIL, f"Store: cannot write to {folder}: {cause}", fix)
        return
    try:
        with store:
            store.set_aside_if_damaged()
            with Transaction(store.db):
                damaged = [entry.handle for entry in entries.live(store) if not entry.is_intact]
    except CtxError as error:
        fix = "run `ctx upgrade`" if isinstance(error, NewerFormatError) else "end what holds it, or set CTX_HOME"
        yield Finding(FAIL, f"Store: {error}", fix)
        return
    for notice in store.notices:
        yield Finding(WARN, f"Store: {notice}", "none is needed")
    if damaged:
        yield Finding(WARN, f"Store: missing or cut short on disk: {some(damaged, 80)}", "run those commands again")
    size = sum(files.size_of(os.path.join(top, name)) for top, _, names in os.walk(folder) for name in names)
    yield Finding(OK, f"Store: {human_size(size)} in {folder}")


def _logged_errors() -> Iterator[Finding]:
    oldest = error_log.timestamp(time.time() - _ERROR_DAYS * DAY)
    logged = [entry for entry in error_log.entries() if entry[0] >= oldest]
    counts = Counter((where, text) for _, where, text in logged)
    latest = {(where, text): stamp for stamp, where, text in logged}
    fix = f"once the cause is gone, delete {error_log.log_file()}*"
    for where, text in sorted(latest, key=latest.__getitem__, reverse=True)[:_ERRORS_SHOWN]:
        times = f"{counted(counts[where, text], 'error')}, the last at {latest[where, text]}"
        yield Finding(WARN, f"{where}: {times}: {shorten(text, 300)}", fix)
    if (others := len(latest) - _ERRORS_SHOWN) > 0:
        yield Finding(WARN, f"{counted(others, 'other kind')} of error", f"see {error_log.log_file()}")
    if not logged:
        yield Finding(OK, f"No errors in {_ERROR_DAYS} days, in {paths.data_home()}")
