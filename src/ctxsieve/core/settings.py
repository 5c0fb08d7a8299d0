"""Settings: the project's `.context/config.toml` over the user's file over the defaults."""

from __future__ import annotations

import os

from ctxsieve.core import paths
from ctxsieve.core.errors import CtxError

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

PROJECT_FILE = os.path.join(".context", "config.toml")


class Settings:
    """An attribute `a_b` is the key `b` of the TOML table `[a]`. Its default gives its type."""

    sieve_enabled: bool = True
    sieve_threshold_bytes: int = 6000
    sieve_small_bytes: int = 2000
    sieve_fold: bool = False
    sieve_fold_bytes: int = 16_000
    sieve_repeats: bool = True
    sieve_keep: tuple[str, ...] = ()
    sieve_skip: tuple[str, ...] = ()
    sieve_exit_trap: bool = True
    history_enabled: bool = True
    history_keep_turns: int = 5
    execute_timeout_seconds: int = 300
    execute_max_output_mb: int = 256
    execute_sandbox: bool = False
    execute_network: bool = True
    fetch_strict: bool = False
    search_throttle: bool = False
    routing_mode: str = "sieve"
    finder_enabled: bool = True
    memory_enabled: bool = True
    memory_keep_days: int = 14
    store_keep_days: int = 14
    store_quota_mb: int = 1024
    project_docs_dir: str = "Docs/"
    project_ledger_file: str = "Memory_Ledger.md"
    project_phase_file: str = "Phase_file.md"
    blueprint_files_files: tuple[str, ...] = (
        *("PRD.md", "Rules.md", "Frontend_Brief.md", "Backend_Brief.md", "Architecture.md", "API_Spec.md"),
    )
    git_scope: str = "repo_root"
    blueprint_hooks: bool = False
    audit_prices: dict[str, dict[str, float]] = {}  # noqa: RUF012

    # Not a key: prompts and answers are small, so they stay this long unless a file sets `memory.keep_days`.
    messages_keep_days = 90

    @property
    def is_sandboxed(self) -> bool:
        return self.execute_sandbox or not self.execute_network

    @property
    def enforces_routing(self) -> bool:
        return self.routing_mode == "enforce"

    @property
    def keeps_reads_whole(self) -> bool:
        """Does a file say `sieve.fold = false`? Unlike the default, that also covers data files and planning docs."""
        return vars(self).get("sieve_fold") is False

    def switch_off(self) -> None:
        self.sieve_enabled = self.memory_enabled = self.finder_enabled = self.blueprint_hooks = False
        self.history_enabled = False

    def skips(self, *names: str) -> bool:
        """Does `sieve.skip` cover a call, by one of these names or by the first word of one?"""
        if not self.sieve_skip:
            return False
        from fnmatch import fnmatchcase

        names += tuple(name.partition(" ")[0] for name in names)
        return any(fnmatchcase(name, pattern) for pattern in self.sieve_skip for name in names)


# A project's file may tighten these, but only the user's file may loosen them.
_STRICTER: dict[str, Any] = {
    **dict.fromkeys(["store_keep_days", "store_quota_mb", "memory_keep_days", "execute_network"], min),
    **dict.fromkeys(["execute_sandbox", "fetch_strict"], max),
}
_CHOICES = {"routing_mode": ("sieve", "enforce"), "git_scope": ("repo_root", "docs_dir")}
_KINDS = {bool: "true or false", int: "a whole number above 0", str: "a string", tuple: "a list of strings"}
_CACHE_PRICES = ("cache_read", "cache_write", "hourly_write")
# These tables are ctx-manager's too, and it allows any key in them.
_OPEN_TABLES = ("project", "blueprint_files", "git")


def key_of(name: str) -> tuple[str, str]:
    """The TOML table and key of an attribute of Settings."""
    table = next((table for table in _OPEN_TABLES if name.startswith(f"{table}_")), name.partition("_")[0])
    return table, name[len(table) + 1 :]


def switched_off() -> bool:
    """Is `CTX_OFF` set?"""
    return _is_set("CTX_OFF")


def _is_set(variable: str) -> bool:
    return os.environ.get(variable, "").strip().lower() not in ("", "0", "false", "no")


def configured_folder(folder: str) -> str | None:
    """The nearest folder at or above `folder` that has a settings file."""
    parents = paths.ancestors(os.path.abspath(folder))
    return next((parent for parent in parents if os.path.isfile(os.path.join(parent, PROJECT_FILE))), None)


def load(folder: str | None) -> Settings:
    """The settings in force in `folder`; with None, the user's alone. Raises CtxError for a bad file."""
    parent = folder and configured_folder(folder)
    return load_file(os.path.join(parent, PROJECT_FILE) if parent else None)


def load_file(project_file: str | None) -> Settings:
    settings = Settings()
    if os.path.isfile(user_file := paths.user_config_file()):
        vars(settings).update(_read(user_file))
        settings.messages_keep_days = vars(settings).get("memory_keep_days", settings.messages_keep_days)
    if project_file:
        for name, value in _read(project_file).items():
            setattr(settings, name, _STRICTER[name](getattr(settings, name), value) if name in _STRICTER else value)
            if name == "memory_keep_days":
                settings.messages_keep_days = min(settings.messages_keep_days, value)
    if switched_off():
        settings.switch_off()
    settings.fetch_strict |= _is_set("CTX_FETCH_STRICT")
    return settings


def _read(path: str) -> dict[str, Any]:
    import tomllib

    from ctxsieve.core.text import decode, with_line_feeds

    try:
        with open(path, "rb") as file:
            document = tomllib.loads(with_line_feeds(decode(file.read())))
    except (OSError, tomllib.TOMLDecodeError) as error:
        raise CtxError(f"cannot read {path}: {error}") from error
    known = [key_of(name) for name in Settings.__annotations__]
    tables = {table for table, _ in known}
    values: dict[str, Any] = {}
    # Other tables are left alone, unless they look meant for ctx: the file is shared with other tools.
    for name in document.keys() - tables:
        if intended := _intended_setting(name, document[name], known):
            raise CtxError(f"{path}: ctx does not read {name!r}; write {intended[1]} under [{intended[0]}]")
    for table in tables & document.keys():
        if not isinstance(document[table], dict):
            raise CtxError(f"{path}: {table} must be a table, written [{table}]")
        for key, value in document[table].items():
            if (table, key) in known:
                values[f"{table}_{key}"] = _validated(path, table, key, value)
            elif table not in _OPEN_TABLES or (table, _normalized(key)) in known:
                keys = ", ".join(other for its_table, other in known if its_table == table)
                raise CtxError(f"{path}: [{table}] has no setting {key!r}; it has {keys}")
    return values


def _validated(path: str, table: str, key: str, value: Any) -> object:
    """`value` as Settings holds it. Raises CtxError if the setting does not allow it."""
    name = f"{table}_{key}"
    if name in _CHOICES and value not in _CHOICES[name]:
        raise CtxError(f"{path}: {table}.{key} must be one of {', '.join(_CHOICES[name])}, not {value!r}")
    if name == "audit_prices":
        _check_prices(path, value)
        return value
    kind = type(getattr(Settings, name))
    if kind is tuple and isinstance(value, list) and all(isinstance(item, str) for item in value):
        if name == "sieve_keep":
            _check_patterns(f"{path}: {table}.{key}", value)
        return tuple(value)
    minimum = 0 if name == "memory_keep_days" else 1
    if type(value) is not kind or (kind is int and value < minimum):
        raise CtxError(f"{path}: {table}.{key} must be {_KINDS[kind]}, not {value!r}")
    return value


def _check_prices(path: str, models: object) -> None:
    for model, prices in models.items() if isinstance(models, dict) else [("MODEL", None)]:
        has_keys = isinstance(prices, dict) and {"input", "output"} <= prices.keys() <= {
            "input",
            "output",
            *_CACHE_PRICES,
        }
        if not (
            prices and has_keys and all(type(each) in (int, float) and 0 <= each < 1e6 for each in prices.values())
        ):
            raise CtxError(
                f'{path}: [audit.prices."{model}"] needs input and output, in dollars for a million tokens, '
                f"and may have {', '.join(_CACHE_PRICES)}"
            )


def _check_patterns(setting: str, patterns: list[str]) -> None:
    import re

    for pattern in patterns:
        try:
            re.compile(pattern)
        except (re.error, OverflowError) as error:
            raise CtxError(f"{setting} has a bad regular expression, '{pattern}': {error}") from error


def _intended_setting(name: str, value: object, known: list[tuple[str, str]]) -> tuple[str, str] | None:
    """The setting that a misspelt table holds, or that a key outside any table stands for."""
    if not isinstance(value, dict):
        return next((pair for pair in known if _normalized(name) in (pair[1], "_".join(pair))), None)
    candidates = [pair for key in map(_normalized, value) for pair in known if pair[1] == key]
    if not candidates:
        return None  # which spares each hook the import
    from difflib import get_close_matches

    tables = get_close_matches(_normalized(name), {table for table, _ in candidates}, cutoff=0.8)
    return next((pair for table in tables for pair in candidates if pair[0] == table), None)


def _normalized(name: str) -> str:
    return name.lower().replace("-", "_").replace(".", "_")
