"""Conditions in which a command is run: ways to save a file, a disk that fills, a locale that is not UTF-8."""

import subprocess
import unicodedata

from support import CTX

SAVED = {
    "BOM": lambda text: text.encode("utf-8-sig"),
    "CRLF": lambda text: text.replace("\n", "\r\n").encode(),
    "CR": lambda text: text.replace("\n", "\r").encode(),
    "UTF-16": lambda text: text.replace("\n", "\r\n").encode("utf-16"),
    "UTF-16 with no mark": lambda text: text.encode("utf-16-le"),
    "CP949": lambda text: text.replace("\n", "\r\n").encode("cp949"),
    "NFD": lambda text: nfd(text).encode(),
    "no last line end": lambda text: text.rstrip().encode(),
}
ASCII_LOCALE = {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}


def nfd(text):
    return unicodedata.normalize("NFD", text)


def with_room_for(size, *arguments):
    """Run ctx where no file can grow past `size` bytes. A write is cut short there, as on a full disk."""
    limit = f"import resource; resource.setrlimit(resource.RLIMIT_FSIZE, ({size}, {size})); "
    command = [CTX[0], "-B", *CTX[1:-1], limit + CTX[-1], *arguments]
    return subprocess.run(command, capture_output=True, encoding="utf-8", timeout=120, check=False)
