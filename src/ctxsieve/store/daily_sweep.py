"""The daily sweep of every project, without which a project that is never opened again would never expire."""

import os
import time

from ctxsieve.core import error_log, files, paths, settings
from ctxsieve.core.database import Transaction
from ctxsieve.core.errors import CtxError
from ctxsieve.core.formatting import DAY
from ctxsieve.store import retention
from ctxsieve.store.project_store import Store

_WAIT = 0.5  # a busy project is left for the next day


def sweep_all() -> None:
    stamp = os.path.join(paths.data_home(), "last-sweep")
    folders = paths.project_folders()
    if not folders or abs(time.time() - files.modified(stamp)) < DAY:
        return
    try:
        files.open_private(stamp, "wb").close()
        limits = settings.load(None)  # a project can only lower them, so these never delete too much
    except (CtxError, OSError):
        return  # Both are reported where they matter.
    for folder in folders:
        try:
            with Store(folder, limits, _WAIT) as store:
                if store.exists:
                    store.db.execute("PRAGMA secure_delete = ON")
                    with Transaction(store.db):
                        retention.sweep(store.db, store.layout, limits)
                    store.db.execute("PRAGMA wal_checkpoint(TRUNCATE)")  # the log still holds the deleted rows
        except (CtxError, OSError) as error:
            error_log.record("sweep", error)
