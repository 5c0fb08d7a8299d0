"""The daily sweep of every project, without which a project that is never opened again would never expire."""

from __future__ import annotations

import os
import time

from ctxsieve.core import faults, files, paths, settings
from ctxsieve.core.database import Transaction
from ctxsieve.core.errors import CtxError
from ctxsieve.store import retention
from ctxsieve.store.project import Store


def sweep_all() -> None:
    stamp = os.path.join(paths.data_home(), "last-sweep")
    folders = paths.project_folders()
    if not folders or (os.path.exists(stamp) and abs(time.time() - os.path.getmtime(stamp)) < retention.DAY):
        return
    files.open_private(stamp, "wb").close()
    limits = settings.load(None)  # a project can only lower them, so these never delete too much
    for folder in folders:
        try:
            with Store(folder, limits) as store:
                if store.exists:
                    with Transaction(store.db):
                        retention.sweep(store.db, store.layout, limits)
        except (CtxError, OSError) as error:
            faults.record("sweep", error)
