"""What the task mentions. Names are kept as hashes, so no prompt or code is stored for this."""

from zlib import crc32

from ctxsieve.core.lazy_regex import lazy

_TO_SPACES = bytes(c if c < 128 and (chr(c).isalnum() or c == 95) else 32 for c in range(256))
_PLACE = lazy(r"(?<![\w.-])([\w.-]++)(?::|\", line |\()(\d{1,6})")
_FILE_NAME = lazy(r"[\w./-]+")


class Mentions:
    def __init__(self, words: set[int], names: set[int], lines: set[int]) -> None:
        self.words = words  # of the prompts and searches
        self.names = names  # identifiers, from those and from errors and edits
        self.lines = lines  # of this file, that errors and searches named


def word_hash(word: str) -> int:
    return _hash(word.encode(errors="replace"))


def _hash(word: bytes) -> int:
    return crc32(word.lower().replace(b"_", b"").removesuffix(b"s"))


def _split(text: str) -> set[bytes]:
    return set(text.encode(errors="replace").translate(_TO_SPACES).split())


def words(text: str) -> set[int]:
    return {_hash(word) for word in _split(text) if len(word) > 2}


def identifiers(text: str) -> set[int]:
    """Only the words that are plainly names in code: `snake_case` and `camelCase`."""
    return {
        _hash(word)
        for word in _split(text)
        if len(word) > 5 and (b"_" in word.strip(b"_") or not (word[1:].islower() or word.isupper() or word.isdigit()))
    }


def places(text: str) -> list[int]:
    """For each `file:line` in `text`, the hash of the file's name and then the line."""
    found = dict.fromkeys(pair for pair in _PLACE.findall(text) if "." in pair[0]) if "." in text else {}
    return [number for name, line in found for number in (file_hash(name), int(line))]


def file_hash(path: str) -> int:
    return _path_hash(path.replace("\\", "/").split("/")[-1:])


def named_paths(prompt: str) -> set[int]:
    """Whatever in a prompt could name a file, even with a full stop or a Korean particle after it."""
    words = {word.rstrip(".") for word in _FILE_NAME.findall(prompt.replace("\\", "/"))}
    names = {word for word in words if "." in word or word.rpartition("/")[2].istitle()}
    plain = {name[: max((index + 1 for index, c in enumerate(name) if c.isascii()), default=0)] for name in names}
    return {_path_hash(name.split("/")[-2:]) for name in names | plain if name}


def spellings(path: str) -> set[int]:
    """How a prompt could name this file, in the terms of `named_paths`."""
    parts = path.replace("\\", "/").split("/")
    return {_path_hash(parts[-1:]), _path_hash(parts[-2:])}


def _path_hash(parts: list[str]) -> int:
    return crc32("/".join(part for part in parts if part.strip(".")).lower().encode(errors="replace"))
