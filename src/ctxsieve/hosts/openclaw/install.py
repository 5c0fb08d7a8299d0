"""OpenClaw."""

import json
import os

from ctxsieve.hosts import spec
from ctxsieve.hosts.js_plugins.shim import shim
from ctxsieve.installer import edits
from ctxsieve.installer.json_edit import JsonText

_PLUGIN = "ctxsieve"
_MANIFESTS = {
    "package.json": {"name": _PLUGIN, "version": "0.0.0", "type": "module", "openclaw": {"extensions": ["./index.js"]}},
    "openclaw.plugin.json": {
        "id": _PLUGIN,
        "activation": {"onStartup": True},
        "configSchema": {"type": "object"},
        "contracts": {"agentToolResultMiddleware": ["openclaw"]},
    },
}
# The variables that move ctx's own folders.
_ENV_VARS = ("CTX_HOME", "CONTEXT_MODE_DIR", "CONTEXT_MODE_DATA_DIR", "XDG_DATA_HOME", "XDG_CONFIG_HOME")
_ENTRY = ["plugins", "entries", _PLUGIN]
_PATHS = ["plugins", "load", "paths"]
_ALLOW = ["plugins", "allow"]


def _folder() -> str:
    usual = os.path.join(spec.in_home(variable="OPENCLAW_HOME"), ".openclaw")
    return os.path.expanduser(os.environ.get("OPENCLAW_STATE_DIR") or usual)


def _edits(project: str | None) -> list[edits.ConfigEdit]:
    if project:
        return []
    file = os.path.expanduser(os.environ.get("OPENCLAW_CONFIG_PATH") or os.path.join(_folder(), "openclaw.json"))
    plugin = os.path.join(_folder(), _PLUGIN)
    # The host gives a server next to none of its environment, and the plugin must use the same store.
    env = {name: os.environ[name] for name in _ENV_VARS if os.environ.get(name)}

    def add(document: JsonText) -> None:
        if plugin not in document.get(_PATHS, list):
            document.append(_PATHS, plugin)
        if (allowed := document.get(_ALLOW, list)) and _PLUGIN not in allowed:  # with no list, all are allowed
            document.append(_ALLOW, _PLUGIN)
        if not document.get(_ENTRY, dict):
            document.put(_ENTRY, {"enabled": True, "hooks": {"allowConversationAccess": True}})
        if "toolSearch" not in document.get(["tools"], dict):
            document.put(["tools", "toolSearch"], False)

    def remove(document: JsonText) -> None:
        for path, value in ((_PATHS, plugin), (_ALLOW, _PLUGIN)):
            if value in (listed := document.get(path, list)):
                document.remove([*path, listed.index(value)])
        if document.get(_ENTRY, dict):
            document.remove(_ENTRY)

    manifests = {os.path.join(plugin, name): json.dumps(keys, indent=2) + "\n" for name, keys in _MANIFESTS.items()}
    # The plugin comes first, since the host refuses settings that name a missing one.
    return [
        *(edits.whole_file(path, text, _PLUGIN) for path, text in manifests.items()),
        shim(os.path.join(plugin, "index.js"), "openclaw", HOST.name, None, env),
        edits.server(file, ["mcp", "servers", spec.SERVER_NAME], edits.server_entry(env=env), jsonc=True),
        edits.in_json(file, add, remove, jsonc=True),
    ]


HOST = spec.Host(
    name="openclaw",
    title="OpenClaw",
    tested_version="2026.9.6",
    programs=("openclaw",),
    folder=_folder,
    edits_for=_edits,
    capabilities=spec.Capabilities(sieve="up to 100 KB", capture="yes", restore="on resume", pointers="yes"),
    steps=spec.steps(
        "ctx's tools are offered directly only while tools.toolSearch is false.", "Restart the gateway to begin."
    ),
)
