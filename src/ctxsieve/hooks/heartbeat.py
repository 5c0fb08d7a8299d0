"""Signs of life for `ctx doctor`: when each hook last fired, and the answer to a probe."""

import os

from ctxsieve.core import files, paths

PROBE = b'{"ctx": "probe"}'
ANSWER = '{"ctx": "alive"}'


def _folder(host: str) -> str:
    return os.path.join(paths.data_home(), "fired", host)


def record(host: str, kind: str) -> None:
    path = os.path.join(_folder(host), kind)
    try:
        os.utime(path)
    except OSError:
        try:
            files.open_private(path, "ab").close()
        except OSError:
            pass  # The store will say what is wrong with the disk.


def last_fired(host: str) -> dict[str, float]:
    found = os.scandir(_folder(host)) if os.path.isdir(_folder(host)) else ()
    return dict(sorted((file.name, file.stat().st_mtime) for file in found))
