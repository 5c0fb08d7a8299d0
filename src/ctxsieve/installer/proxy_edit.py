"""Putting the proxy in front of the stdio servers in a host's file, and taking it away again."""

from collections.abc import Callable, Iterator

from ctxsieve.core import launcher
from ctxsieve.installer import proxy_entry
from ctxsieve.installer.edits import ConfigEdit, Json, ServerList, in_json
from ctxsieve.installer.json_edit import JsonText


def proxies(file: str, servers: ServerList, host: str, is_wanted: bool, tell: Callable[[str], None]) -> ConfigEdit:
    """Servers are wrapped only on request, but those that are wrapped are always brought up to date.

    `tell` gets a sentence on each server that cannot be wrapped.
    """

    def add(document: JsonText) -> None:
        for name, entry, words in _stdio_servers(document, servers):
            path = [*servers.path, name]
            if wrapping := proxy_entry.wrapping_of(words):
                own = words[wrapping.length :]
                if wrapping.host != host or words == [*proxy_entry.prefix(host, name, own), *own]:
                    continue
                _unwrap(document, path, words, wrapping.length)
            elif is_wanted:
                own = words
            else:
                continue
            variables = entry["env"] if isinstance(entry.get("env"), dict) else ()
            if obstacle := proxy_entry.obstacle(own, variables):
                tell(f'The server "{name}" gets no proxy: {obstacle}.')
            else:
                _wrap(document, path, proxy_entry.prefix(host, name, own), own[0])

    def remove(document: JsonText) -> None:
        for name, _, words in _stdio_servers(document, servers):
            if (wrapping := proxy_entry.wrapping_of(words)) and wrapping.host == host:
                _unwrap(document, [*servers.path, name], words, wrapping.length)

    return in_json(file, add, remove, servers.jsonc)


def _stdio_servers(document: JsonText, servers: ServerList) -> Iterator[tuple[str, Json, list[str]]]:
    """The name, entry and command line of each, other than ctx's own."""
    for name, entry in document.get(servers.path, dict).items():
        if isinstance(entry, dict) and isinstance(arguments := entry.get("args", []), list):
            words = [entry.get("command"), *arguments]
            if words[0] and all(isinstance(word, str) for word in words) and not launcher.server_words(entry):
                yield name, entry, [str(word) for word in words]


def _wrap(document: JsonText, path: list[str], prefix: list[str], program: str) -> None:
    document.put([*path, "command"], prefix[0])
    document.prepend([*path, "args"], [*prefix[1:], program])


def _unwrap(document: JsonText, path: list[str], words: list[str], length: int) -> None:
    document.put([*path, "command"], words[length])
    document.remove_first([*path, "args"], length)
