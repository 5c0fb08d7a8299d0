"""Reading a source of settings: a JSON file, a macOS profile or a key in the Windows registry."""

import json
import sys

from ctxsieve.core.text import decode

REGISTRY_ROOTS = ("HKEY_LOCAL_MACHINE", "HKEY_CURRENT_USER")


def read(source: str) -> object:
    """Raises OSError, which is FileNotFoundError if there is no such source, or ValueError."""
    if source.startswith(REGISTRY_ROOTS):
        return json.loads(_registry_value(source).strip() or "{}")
    with open(source, "rb") as stream:
        data = stream.read()
    if source.endswith(".plist"):
        return _profile(data)
    return json.loads(decode(data).strip() or "{}")


def _profile(data: bytes) -> object:
    import plistlib
    from xml.parsers.expat import ExpatError

    try:
        return plistlib.loads(data)
    except ExpatError as error:
        raise ValueError(error) from error


def _registry_value(source: str) -> str:
    if sys.platform != "win32":
        raise FileNotFoundError(source)
    import winreg

    root, _, path = source.partition("\\")
    with winreg.OpenKey(getattr(winreg, root), path) as key:
        return str(winreg.QueryValueEx(key, "Settings")[0])
