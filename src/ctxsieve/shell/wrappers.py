"""Programs that run other programs, and how to find those among their arguments."""

from collections.abc import Callable, Iterator
from itertools import dropwhile

from ctxsieve.core.lazy_regex import lazy
from ctxsieve.shell.lexer import UNKNOWN_TEXT

# What a wrapper runs: a program with its arguments, or the text of a script.
Inner = list[str] | str

OWN_NAMES = ("ctx", "ctxsieve")
POWERSHELLS = ("pwsh", "powershell")

_EXPANDS = lazy(r"[\0*?]|\[[^[]*\]|\{[^{]*\}")
_VERSION = lazy(r"(?<=python)[\d.]+$|(?<=ctxsieve)[@=].*")
_SUDO_OPTIONS = "-u -g -h -p -C -D -R -T -U -r -t --user --group --host --prompt --chdir --chroot --role --type"
_POWERSHELL_OPTIONS = ("con", "cus", "ep", "ex", "if", "inp", "o", "se", "w")  # how those with a value begin
_UV_OPTIONS = (
    "-p -w --python --with --with-editable --with-requirements --from --project --directory --package --extra "
    "--group --only-group --no-group --env-file --index --index-url --default-index --cache-dir --config-file --color"
)


def program(word: str) -> str:
    """A program's name in lower case, without its folder, `.exe` or version."""
    return _VERSION.sub("", word.replace("\\", "/").rpartition("/")[2].lower().removesuffix(".exe"))


def is_literal(word: str) -> bool:
    """Is it known, before the script runs, which program `word` names?"""
    name, bracket, _ = word.partition("[")
    is_element = bracket and name.isidentifier()  # `a[i + 1]=x rm` is an assignment, and then a command
    return not (is_element or _EXPANDS.search(word.rpartition("/")[2]))


class Wrapper:
    """A program that runs what is left after its own options and operands."""

    def __init__(
        self, valued: str = "", *, own: int = 0, verb: str = "", inert: str = "", script: str = "", joins: bool = False
    ) -> None:
        self._valued = (valued + " " + script).split()  # options that take a value
        self._own = own  # how many operands come before the command
        self._verb = verb  # the subcommand that runs a command
        self._inert = inert.split()  # options with which nothing is run
        self._script = script.split()  # options whose value is a script
        self._joins = joins  # are the words joined and given to a shell?

    def __call__(self, arguments: list[str], stdin: str) -> Iterator[Inner]:
        options, rest = self.split(arguments)
        if self._verb and rest[:1] != [self._verb]:
            return
        if self._verb or self._own:
            later_options, rest = self.split(rest[1 if self._verb else self._own :])
            options |= later_options
        if options.keys() & self._inert:
            return
        if scripts := [options[name] for name in self._script if name in options]:
            yield from (" ".join([script, *rest]) for script in scripts)
        elif rest:
            yield " ".join(rest) if self._joins else rest

    def takes_value(self, option: str) -> bool:
        """Is the word after `option` its value?"""
        _, rest = self.split([option, "value"])
        return not rest

    def runs_nothing(self, option: str) -> bool:
        """Does `option` keep the command from being run, as in `command -v`?"""
        options, _ = self.split([option])
        return bool(options.keys() & self._inert)

    def split(self, arguments: list[str]) -> tuple[dict[str, str], list[str]]:
        """The leading options with their values, and the other words."""
        options = {}
        words = iter(arguments)
        for word in words:
            if word == "--":
                break
            if word.startswith("--"):
                name, equals, value = word.partition("=")
                options[name] = next(words, "") if name in self._valued and not equals else value
            elif word.startswith("-"):
                for end, letter in enumerate(word[1:], 2):
                    options["-" + letter] = ""
                    if "-" + letter in self._valued:
                        options["-" + letter] = word[end:] or next(words, "")
                        break
            else:
                return options, [word, *words]
        return options, list(words)


class _AssigningWrapper(Wrapper):
    """A wrapper that takes `NAME=value` words before the command."""

    def __init__(self, valued: str, *, script: str = "", shell: str = "") -> None:
        super().__init__(valued, script=script)
        self._shell = shell.split()  # options that start a shell if no command is given

    def __call__(self, arguments: list[str], stdin: str) -> Iterator[Inner]:
        options, rest = self.split(arguments)
        if not rest and options.keys() & self._shell:
            yield stdin
        for inner in super().__call__(arguments, stdin):
            yield inner if isinstance(inner, str) else list(dropwhile(lambda word: "=" in word, inner))


def _shell(arguments: list[str], stdin: str) -> Iterator[Inner]:
    signed = ["-" + word[1:] if word.startswith("+") else word for word in arguments]
    options, rest = Wrapper("-o -O --rcfile --init-file").split(signed)
    if "-c" in options:
        yield from rest[:1]
    elif rest and "-s" not in options:
        yield from _source(rest, stdin)
    elif not options.keys() & {"--version", "--help"}:
        yield stdin


def _source(arguments: list[str], stdin: str) -> Iterator[Inner]:
    """A script in a file is not examined. One that comes from a stream counts as unknown text."""
    for file in arguments[:1]:
        if file == "/dev/stdin":
            yield stdin
        elif file.startswith(("/dev/fd/", "/proc/")) or not is_literal(file):
            yield UNKNOWN_TEXT


def _find(arguments: list[str], stdin: str) -> Iterator[Inner]:
    words = iter(arguments)
    for word in words:
        if word in ("-exec", "-execdir", "-ok", "-okdir", "-x", "-X", "--exec", "--exec-batch"):
            inner: list[str] = []
            for part in words:
                if part == ";" or (part == "+" and inner[-1:] == ["{}"]):
                    break
                inner.append(part)
            yield inner


def _xargs(arguments: list[str], stdin: str) -> Iterator[Inner]:
    valued = "-a -d -E -I -J -L -n -P -R -s -S --arg-file --delimiter --max-args --max-procs --max-chars"
    options, rest = Wrapper(valued + " --process-slot-var").split(arguments)
    if placeholder := options.get("-I") or options.get("-J") or options.get("--replace"):
        # The placeholder may be a part of the program's own name, so the words count as written too.
        yield rest
        replaced = rest[:1] + [word.replace(placeholder, "{}") for word in rest[1:]]
        yield [UNKNOWN_TEXT] if rest[:1] == [placeholder] else replaced
    elif rest:
        yield rest
        yield [*rest, UNKNOWN_TEXT]


def _trap(arguments: list[str], stdin: str) -> Iterator[Inner]:
    rest = Wrapper().split(arguments)[1]
    if len(rest) > 1:
        yield rest[0].replace(UNKNOWN_TEXT, "${_}")  # `trap "kill $pid" EXIT` is too common to refuse


def _alias(arguments: list[str], stdin: str) -> Iterator[Inner]:
    return (word.partition("=")[2] for word in arguments)


def _python(arguments: list[str], stdin: str) -> Iterator[Inner]:
    options, rest = Wrapper("-m -c -W -X").split(arguments)
    if options.get("-m") == "ctxsieve":
        yield ["ctxsieve", *rest]


def _git(arguments: list[str], stdin: str) -> Iterator[Inner]:
    options, rest = Wrapper("-C -c --git-dir --work-tree --namespace").split(arguments)
    if options:
        yield ["git", *rest]


def _ctx(arguments: list[str], stdin: str) -> Iterator[Inner]:
    for inner in Wrapper(verb="run")(arguments, stdin):
        yield inner
        if len(inner) == 1:
            yield inner[0]


def powershell_commands(script: str) -> Iterator[Inner]:
    """Each command of a PowerShell script. If it cannot all be read, unknown text stands for the rest."""
    from ctxsieve.shell.powershell import pipelines

    found, error = pipelines(script)
    yield from (stage.words for pipeline in found for stage in pipeline if stage.words and not stage.is_expression)
    if error or UNKNOWN_TEXT in script:
        yield UNKNOWN_TEXT


def _powershell(arguments: list[str], stdin: str) -> Iterator[Inner]:
    """An option may be any start of its name. A script in a file is not examined, and an encoded one is unknown."""
    words = iter(arguments)
    for word in words:
        option = word.lower().lstrip("-/") if word[:1] in "-/" and "/" not in word[1:] else None
        if option is None:
            return powershell_commands(" ".join([word, *words]))
        if not option or option == "cwa" or "commandwithargs".startswith(option):
            script = " ".join(words)
            return powershell_commands(stdin if script in ("", "-") else script)
        if option == "ec" or "encodedcommand".startswith(option):
            return iter([UNKNOWN_TEXT])
        if "file".startswith(option) or option in ("v", "version", "h", "help", "?"):
            return powershell_commands(stdin if next(words, "") == "-" else "")
        if option.startswith(_POWERSHELL_OPTIONS):
            next(words, "")
    return powershell_commands(stdin)


def _cmd(arguments: list[str], stdin: str) -> Iterator[Inner]:
    rest = [*dropwhile(lambda word: word.lower().lstrip("/") not in ("c", "k"), arguments)]
    yield " ".join(rest[1:]).replace("\\", "/") if rest else stdin


def _invoke_expression(arguments: list[str], stdin: str) -> Iterator[Inner]:
    return powershell_commands(" ".join(word for word in arguments if word.lower() != "-command") or UNKNOWN_TEXT)


def _start_process(arguments: list[str], stdin: str) -> Iterator[Inner]:
    own = ("-filepath", "-argumentlist", "-args", "-wait", "-nonewwindow", "-passthru")
    if words := [word for word in arguments if word.lower() not in own]:
        yield [words[0], *" ".join(words[1:]).split()]


def _uv(arguments: list[str], stdin: str) -> Iterator[Inner]:
    rest = Wrapper(_UV_OPTIONS).split(arguments)[1]
    return Wrapper(_UV_OPTIONS, verb="run")(rest[1:] if rest[:1] == ["tool"] else rest, stdin)


# Programs whose command comes after their options.
SIMPLE_WRAPPERS = {
    **dict.fromkeys(("nohup", "builtin", "setsid", "busybox", "unbuffer", "chronic", "noglob"), Wrapper()),
    **dict.fromkeys(("timeout", "gtimeout"), Wrapper("-k -s --kill-after --signal", own=1)),
    **dict.fromkeys(("sudo", "doas"), _AssigningWrapper(_SUDO_OPTIONS, shell="-s -i --shell --login")),
    **dict.fromkeys(("poetry", "pipenv", "pdm", "pipx"), Wrapper("--spec", verb="run")),
    "bundle": Wrapper(verb="exec"),
    "caffeinate": Wrapper("-t -w"),
    "chroot": Wrapper("--userspec --groups", own=1),
    "command": Wrapper(inert="-v -V"),
    "env": _AssigningWrapper("-u -C -P -a --unset --chdir --argv0", script="-S --split-string"),
    "eval": Wrapper(joins=True),
    "exec": Wrapper("-a"),
    "flock": Wrapper("-w -E --timeout --conflict-exit-code", own=1, script="-c --command"),
    "ionice": Wrapper("-c -n --class --classdata", inert="-p"),
    "nice": Wrapper("-n --adjustment"),
    "npx": Wrapper("-p --package", script="-c --call"),
    "parallel": Wrapper("-j -n -N -a --jobs", joins=True),
    "stdbuf": Wrapper("-i -o -e --input --output --error"),
    "strace": Wrapper("-e -o -p -s -u"),
    "su": Wrapper("-s -g --shell --group", own=1, script="-c --command"),
    "taskset": Wrapper(own=1, inert="-p"),
    "time": _AssigningWrapper("-f -o --format --output"),
    "uvx": Wrapper(_UV_OPTIONS),
    "watch": Wrapper("-n -q --interval --equexit", joins=True),
}
# For each program, a function that finds what it runs, given its arguments and the text on its standard input.
WRAPPERS: dict[str, Callable[[list[str], str], Iterator[Inner]]] = {
    **SIMPLE_WRAPPERS,
    **dict.fromkeys(("sh", "bash", "dash", "ash", "zsh", "ksh"), _shell),
    **dict.fromkeys(("source", "."), _source),
    **dict.fromkeys(("find", "fd"), _find),
    **dict.fromkeys(("python", "py"), _python),
    **dict.fromkeys(OWN_NAMES, _ctx),
    **dict.fromkeys(POWERSHELLS, _powershell),
    **dict.fromkeys(("invoke-expression", "iex"), _invoke_expression),
    **dict.fromkeys(("start-process", "saps"), _start_process),
    "alias": _alias,
    "cmd": _cmd,
    "git": _git,
    "trap": _trap,
    "uv": _uv,
    "xargs": _xargs,
}
