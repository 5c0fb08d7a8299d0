"""PowerShell's own commands: their aliases, and the POSIX commands that do the same to files."""

from functools import lru_cache
from shlex import join

from ctxsieve.shell import powershell
from ctxsieve.shell.lexer import UNKNOWN_TEXT

_ALIASES = {
    "add-content": "ac",
    "clear-content": "clc",
    "copy-item": "copy cp cpi",
    "foreach-object": "% foreach",
    "get-childitem": "dir gci ls",
    "get-content": "cat gc type",
    "get-item": "gi",
    "get-location": "gl pwd",
    "get-process": "gps ps",
    "invoke-command": "icm",
    "invoke-expression": "iex",
    "invoke-item": "ii",
    "invoke-restmethod": "irm",
    "invoke-webrequest": "curl iwr wget",
    "move-item": "mi move mv",
    "new-item": "ni",
    "push-location": "pushd",
    "remove-item": "del erase rd ri rm rmdir",
    "rename-item": "ren rni",
    "select-object": "select",
    "select-string": "sls",
    "set-location": "cd chdir sl",
    "start-process": "saps start",
    "stop-process": "kill spps",
    "tee-object": "tee",
    "where-object": "where",
    "write-output": "echo write",
}
_NAMES = {alias: name for name, aliases in _ALIASES.items() for alias in aliases.split()}
# Each of these has its files as operands, as the POSIX program does.
_PROGRAMS = {
    "clear-content": "truncate",
    "copy-item": "cp",
    "get-content": "cat",
    "move-item": "mv",
    "remove-item": "rm",
    "rename-item": "mv",
    "select-string": "grep",
    "write-output": "echo",
    "[io.file]::delete": "rm",
    **dict.fromkeys(["push-location", "set-location"], "cd"),
    **dict.fromkeys("get-childitem get-item get-location test-path select-object where-object".split(), "ls"),
}
# These write a value, or else their input, to a file. True if they always append.
_WRITERS = {
    **dict.fromkeys(["set-content", "out-file", "tee-object", "new-item"], False),
    **dict.fromkeys(["[io.file]::writealltext", "[io.file]::writealllines"], False),
    **dict.fromkeys(["add-content", "[io.file]::appendalltext", "[io.file]::appendalllines"], True),
}
# The parameters that take a value, with the place that it has among the operands. The others' values are dropped.
_PARAMETERS = {
    **dict.fromkeys(["-path", "-literalpath", "-filepath"], 0),
    **dict.fromkeys(["-destination", "-newname", "-value", "-inputobject"], 1),
    **dict.fromkeys("-encoding -erroraction -ea -exclude -filter -include -itemtype -type -variable -width".split()),
}


def full_name(name: str) -> str:
    """The cmdlet that `name` stands for, in lower case."""
    lowered = name.lower().replace("[system.", "[")
    return _NAMES.get(lowered, lowered)


@lru_cache(maxsize=1)  # several jobs of one hook ask about the same script
def as_posix(script: str) -> str:
    """A POSIX command line that does to files what `script` does. It is for reading, never for running."""
    pipelines, _ = powershell.pipelines(script)
    return "\n".join(" | ".join(map(_stage, pipeline)) for pipeline in pipelines).replace(UNKNOWN_TEXT, "$_")


def _stage(stage: powershell.Stage) -> str:
    words = [word.replace("\\", "/") for word in stage.words] or ["true"]
    line = _printing(words) if stage.is_expression and not stage.is_method else _command(full_name(words[0]), words)
    return line + "".join(f" {sign} " + join([file.replace("\\", "/")]) for sign, file in stage.outputs)


def _printing(words: list[str]) -> str:
    """Text that is worked out at run time, such as a file's with a word replaced, is not text that was typed."""
    return "cat $_" if words[0].startswith(UNKNOWN_TEXT) else join(["echo", *words])


def _command(name: str, words: list[str]) -> str:
    if name not in _PROGRAMS and name not in _WRITERS:
        return join(words)
    operands, switches = _arguments(words[1:])
    if "-whatif" in switches:
        return "ls"
    if name == "rename-item" and len(operands) == 2:  # the new name is in the old one's folder
        operands[1] = "".join(operands[0].rpartition("/")[:2]) + operands[1]
    if name in _PROGRAMS:
        return join([_PROGRAMS[name], *operands])
    if name == "new-item" and "directory" in map(str.lower, words):
        return join(["mkdir", *operands])
    appends = _WRITERS[name] or any("-append".startswith(switch) for switch in switches)
    writing = join(["tee", *(["-a"] if appends else []), *operands[:1]])
    if name == "new-item" and len(operands) < 2:
        return f"echo | {writing}" if "-force" in switches else join(["touch", *operands])
    return f"{_printing(operands[1:])} | {writing}" if operands[1:] else writing


def _arguments(words: list[str]) -> tuple[list[str], list[str]]:
    """The operands in the order of their places, whether they were named or not, and the other parameters."""
    places: tuple[list[str], list[str]] = ([], [])
    unnamed, switches = [], []
    rest = iter(words)
    for word in rest:
        option, _, value = word.partition(":")
        if not (option[:1] == "-" and option[1:].isalpha()):
            unnamed.append(word)
        elif len(option) > 2 and (names := [name for name in _PARAMETERS if name.startswith(option.lower())]):
            value = value or next(rest, "")
            if (place := _PARAMETERS[names[0]]) is not None:
                places[place].append(value)
        else:
            switches.append(option.lower())
    return [*places[0], *unnamed, *places[1]], switches
