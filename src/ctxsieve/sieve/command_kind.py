"""What a command line asks for. Some output is the very text that was wanted, and must not be summarised."""

from ctxsieve.core import filetypes
from ctxsieve.core.lazy_regex import lazy
from ctxsieve.core.settings import Settings
from ctxsieve.shell.scanner import SHELLS, Command, pipelines

# In rising order of protection. A compound command gets the highest of its parts.
OUTPUT, DATA_FILE, SOME_FILE, READ, UNTOUCHED = range(5)
FAILED = "failed"

_PRINTERS = frozenset(["cat", "bat", "batcat", "nl", "less", "more", "type", "get-content", "gc", "tac", "sed"])
_SELECTORS = frozenset(["head", "tail"])
_PASS_THROUGH = frozenset("cat nl cut tr tee sed less more expand column fold base64".split())
_SEARCHERS = frozenset("grep egrep fgrep ggrep zgrep ugrep rg ag ack findstr select-string sls ast-grep".split())
_FILTERS = _PASS_THROUGH | _SELECTORS | {"sort", "uniq"}  # after these, hits are still hits
_COMPARERS = frozenset(["diff", "cmp", "colordiff", "sdiff", "zdiff"])
_HARMLESS = frozenset(["", "cd", "pushd", "echo", "printf", "export"])  # these do not fail with much output
_MANUALS = frozenset("man info help get-help pydoc pydoc3 perldoc ri tldr javap".split())
_MANUAL_SUBCOMMANDS = (["go", "doc"], ["kubectl", "explain"], ["oc", "explain"], ["rustc", "--explain"])
_DATABASE_CLIENTS = frozenset("psql mysql mariadb sqlite3 duckdb pg_dump mysqldump clickhouse-client".split())
_SCHEMA_QUERY = lazy(r"(?i)(?:\.schema|\\d\w*\+?|describe|desc|show create|--schema-only|--no-data)(?:\s|$)")
_REFERENCE_TOOL = lazy(r"(?i)(?<![a-z])(?:docs?|documentation|schemas?|manual|guide|runbook|howto|webfetch)(?![a-z])")
_BY_CONTENT = {
    filetypes.LOG: OUTPUT,
    filetypes.DATA: DATA_FILE,
    filetypes.UNKNOWN: SOME_FILE,
    filetypes.WRITTEN: READ,
}


class CommandKind:
    def __init__(self, label: str, is_command: bool = True) -> None:
        self._label = label
        self.kind = OUTPUT
        self.files: list[str] = []  # those whose text is printed
        self.commands: list[Command] = []
        self.searches = False  # it prints the hits of a search
        self.is_command = is_command
        self._scan(label if is_command else "", depth=0)

    def is_exempt(self, settings: Settings) -> bool:
        """Has the user switched the sieve off for this call, or is its output ctx's own?"""
        return not settings.sieve_enabled or self.kind == UNTOUCHED or self.is_switched_off(settings)

    def is_switched_off(self, settings: Settings) -> bool:
        """Has the user told ctx to leave this very call alone?"""
        names = [self._label, *(" ".join(command.words) for command in self.commands)]
        return settings.skips(*names) or any(map(_sets_ctx_off, self.commands))

    @property
    def asks_for_reference(self) -> bool:
        """Is it a call for help, a manual, documentation or a schema, and for nothing else?"""
        if not self.is_command:
            return bool(_REFERENCE_TOOL.search(self._label.partition(" ")[0]))
        commands = [command for command in self.commands if command.program not in _HARMLESS | _FILTERS | {"col"}]
        return bool(commands) and all(map(_prints_reference, commands))

    def meaning_of(self, exit_code: int) -> str:
        """What an exit code other than 0 says. A comparison or a search exits with 1 without having failed."""
        if exit_code != 1 or not self.commands:
            return FAILED
        *earlier, last = self.commands
        if not (_compares(last) or _is_searcher(last)):
            return FAILED
        meaning = "files differ" if _compares(last) else "no match"
        stops_early = any(sign in self._label for sign in ("&&", "set -", "pipefail"))
        if stops_early and any(command.program not in _HARMLESS for command in earlier):
            return f"{FAILED}, or {meaning}"
        return meaning

    def _scan(self, line: str, depth: int) -> None:
        for pipeline in pipelines(line):
            self.commands += pipeline
            for command in pipeline:
                if _is_ctx(command) or _sets_ctx_off(command):
                    self.kind = UNTOUCHED
                elif command.program in SHELLS and command.operands and depth < 3 and command.words[1].endswith("c"):
                    self._scan(command.operands[0], depth + 1)
            if all(path == "/dev/stderr" for path in pipeline[-1].writes):
                self.kind = max(self.kind, self._classify(pipeline))
                self.searches |= _prints_hits(pipeline)

    def _classify(self, pipeline: list[Command]) -> int:
        for command in reversed(pipeline):
            if _selects(command):
                source = pipeline[0]
                named = [word for word in source.operands if not word.isdigit()] if source is command else []
                self.files += _printed_files(source) or named[-1:]
                return READ
            if files := _printed_files(command):
                self.files += files
                return max(_BY_CONTENT[filetypes.content_of(file)] for file in files)
            if command.program not in _PASS_THROUGH:
                break
        return OUTPUT


def _is_ctx(command: Command) -> bool:
    words = command.words
    launched = command.program in ("uv", "uvx", "pipx") or command.program.startswith("python")
    return command.program == "ctx" or (launched and ("ctx" in words[1:5] or "ctxsieve" in words[1:5]))


def _sets_ctx_off(command: Command) -> bool:
    words = command.assignments + command.words[1:2]  # as in `export CTX_OFF=1`
    return any(word.startswith("CTX_OFF=") and word[8:].lower() not in ("", "0", "false", "no") for word in words)


def _is_searcher(command: Command) -> bool:
    return command.program in _SEARCHERS or (command.program == "git" and "grep" in command.operands[:3])


def _prints_hits(pipeline: list[Command]) -> bool:
    for command in reversed(pipeline):
        if command.program in ("xargs", "find"):
            return not _SEARCHERS.isdisjoint(command.words)
        if _is_searcher(command):
            flags = "".join(word for word in command.words[1:] if word[:1] == "-" and word[1:].isalpha())
            if "q" in flags or "--quiet" in command.words:
                return False
            if "v" not in flags:  # `grep -v` only takes some lines out of what it is given
                return True
        elif command.program not in _FILTERS:
            break
    return False


def _compares(command: Command) -> bool:
    if command.program == "git":
        return "diff" in command.operands[:3] and not {"--exit-code", "--quiet", "--no-index"}.isdisjoint(command.words)
    return command.program in _COMPARERS


def _prints_reference(command: Command) -> bool:
    words = [command.program, *command.words[1:]]
    if command.program in _DATABASE_CLIENTS and any(map(_SCHEMA_QUERY.match, words)):
        return True
    asks_for_help = any(word.startswith("--help") or word in ("-help", "/?") for word in words) or "help" in words[:2]
    return asks_for_help or command.program in _MANUALS or words[:2] in _MANUAL_SUBCOMMANDS or "pydoc" in words[:3]


def _selects(command: Command) -> bool:
    program = command.program
    options = [word for word in command.words[1:] if word.startswith("-")]
    if program == "sed":
        return any(option in ("--quiet", "--silent") or (option[1:2] != "-" and "n" in option) for option in options)
    if program in ("awk", "gawk"):
        return any("NR" in word for word in command.operands[:1])
    if program in ("select-object", "select", "get-content", "gc"):
        return any(option.lower() in ("-first", "-last", "-tail", "-totalcount", "-head") for option in options)
    return program in _SELECTORS


def _printed_files(command: Command) -> list[str]:
    """The files whose text `command` prints."""
    operands = command.operands
    if command.program == "xargs" and operands[:1] and operands[0] in _PRINTERS:
        return ["-"]
    if command.program == "find" and "-exec" in command.words and not _PRINTERS.isdisjoint(command.words):
        return ["-"]
    if command.program == "git" and not {"show", "cat-file"}.isdisjoint(operands[:3]):
        return [word.partition(":")[2] for word in operands if ":" in word]
    if command.program == "git" and "blame" in operands[:3]:
        return operands[-1:]
    if command.program == "sed":
        return operands[1:] + command.reads  # the first operand is the script
    return operands + command.reads if command.program in _PRINTERS else []
