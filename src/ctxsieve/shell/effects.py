"""What a command line does to files, as far as its words tell. What a script or a build does is not seen."""

import os
from collections.abc import Iterator

from ctxsieve.core.lazy_regex import lazy
from ctxsieve.shell.scanner import SHELLS, Command, pipelines

CHANGED, DELETED, REVERTED = "changed", "deleted", "reverted"

# What a program does to its operands. One that modifies a file leaves most of its content.
_READS, _REMOVES, _COPIES, _REWRITES, _MODIFIES = "reads", "removes", "copies", "rewrites", "modifies"
_EFFECTS = {
    **dict.fromkeys("cd pwd ls cat head tail wc echo grep egrep rg ag ack".split(), _READS),
    **dict.fromkeys(["git status", "git log", "git diff", "git show", "git blame", "git grep"], _READS),
    **dict.fromkeys("rm unlink shred trash truncate".split(), _REMOVES),
    **dict.fromkeys("cp mv install ln rsync".split(), _COPIES),
    **dict.fromkeys("sed gsed perl ruby awk gawk tee sponge ed ex sort dd".split(), _REWRITES),
    **dict.fromkeys(["git checkout", "git restore"], _REWRITES),
    **dict.fromkeys(["patch", "touch", "chmod", "black", "rustfmt"], _MODIFIES),
}
# These rewrite their operands only if their arguments match.
_REWRITES_IF = {
    **dict.fromkeys(["sed", "gsed", "perl", "ruby"], lazy(r"(?:.* )?(?:-[0-9Eanplrsuwz]*i|--in-place)")),
    **dict.fromkeys(["awk", "gawk"], lazy(r".*\binplace\b")),
    **dict.fromkeys(["tee", "sponge"], lazy(r"(?!(?:.* )?(?:-[ip]*a|--append))")),
    "git": lazy(r"(?:checkout|restore(?! --staged (?!.*--worktree))) "),
}
# Subcommands and options with which other programs change files, as in `npm install` and `ruff check --fix`.
_EDITING_WORDS = frozenset(
    "apply checkout restore reset revert stash merge rebase pull switch cherry-pick commit install uninstall add "
    "fmt format generate --fix --write --in-place".split()
)
_WORDS_OF_EDITS = _EDITING_WORDS.union(name for name, effect in _EFFECTS.items() if effect != _READS)
_PUNCTUATION_TO_SPACES = str.maketrans(dict.fromkeys("'\"\\|&;()<>/.", " "))
_FOLDER_OPTIONS = ("-C", "-D", "--chdir", "--directory")  # of env, git, sudo and uv
_TEXT_SOURCES = ("cat", "echo", "printf")
_TEXT_FILTERS = ("tee", "sed", "awk", "tr", "sort", "envsubst", "base64", "iconv", "jq", "yq", "gofmt", "unix2dos")


def edits_files(command_line: str) -> bool:
    """Does the line plainly change files? This is asked after every shell call, so most lines are not scanned."""
    words = command_line.lower().translate(_PUNCTUATION_TO_SPACES).split()
    if _WORDS_OF_EDITS.isdisjoint(words) and ">" not in command_line.replace(" 2>", ""):
        return False
    return any(_edits(command) for command in _with_inner_commands(command_line))


def only_reads(command_line: str) -> bool:
    """Is it certain that the line changes nothing?"""
    return all(_effect(command) == _READS and not command.writes for command in _commands(command_line))


def typed_files(command_line: str) -> list[tuple[str, bool]]:
    """The files into which the line puts text that the model typed, and whether it replaces each."""
    found = []
    folder = ""
    for pipeline in pipelines(command_line):
        first, last = pipeline[0], pipeline[-1]
        if first.program == "cd" and first.operands:
            folder = os.path.join(folder, os.path.expanduser(first.operands[0]))
        elif _passes_on_typed_text(pipeline):
            targets = [(path, path in last.truncates) for path in last.writes]
            if last.program == "tee":
                targets += [(path, "-a" not in last.words) for path in last.operands]
            for path, replaces in targets:
                if not path.startswith("/dev/"):
                    found.append((os.path.join(folder, _expanded(path)), replaces))
    return found


def overwrites(command_line: str, cwd: str, path: str) -> bool:
    """Might the line replace, change or delete the file at `path`? Appending to it does not count."""
    target = _real(path)
    for command in _commands(command_line):
        if command.program in ("cd", "pushd") and command.operands:
            cwd = os.path.join(cwd, _expanded(command.operands[0]))
        folder = _working_folder(command, cwd)
        if any(overwrites(script, folder, path) for script in _inner_scripts(command)):
            return True
        redirected = [(name, False, cwd) for name in command.truncates]  # the shell opens these, wherever it runs
        named = [(name, with_contents, folder) for name, with_contents in _overwritten_names(command, folder)]
        for name, with_contents, start in redirected + named:
            for lost in map(_real, _matching_paths(name, start)):
                if target == lost or (with_contents and target.startswith(os.path.join(lost, ""))):
                    return True
    return False


def certain_changes(pipeline: list[Command]) -> dict[str, list[str]]:
    """The paths that a successful pipeline has CHANGED, DELETED or REVERTED.

    The agent is told these as facts, so only forms that leave no doubt about which words are files count.
    """
    command = _without_git(pipeline[0])
    program = command.program
    operands = command.operands
    if program == "rm":
        return {DELETED: operands}
    if program in ("mv", "cp") and len(operands) == 2:
        source, target = operands
        if target.endswith("/"):
            target = os.path.join(target, os.path.basename(source))
        return {DELETED: [source] if program == "mv" else [], CHANGED: [target]}
    if program in ("sed", "perl") and any(word[:2] == "-i" or word in ("-pi", "--in-place") for word in command.words):
        return {CHANGED: [word for word in operands if word][1:]}
    if program == "git":
        return {REVERTED: _reverted_paths(command)}
    if program in _TEXT_SOURCES:
        last = pipeline[-1]
        return {CHANGED: last.operands if last.program == "tee" else last.writes}
    return {}


def _commands(command_line: str) -> list[Command]:
    return [command for pipeline in pipelines(command_line) for command in pipeline]


def _with_inner_commands(command_line: str) -> Iterator[Command]:
    """The line's commands, and those that it hands to `sh -c`, `xargs` or `find -exec`."""
    for command in _commands(command_line):
        yield command
        if command.program in (*SHELLS, "xargs", "find"):
            from ctxsieve.shell.wrappers import WRAPPERS

            for inner in WRAPPERS[command.program](command.words[1:], ""):
                yield from _with_inner_commands(inner) if isinstance(inner, str) else [Command(inner)]


def _inner_scripts(command: Command) -> Iterator[str]:
    """The command lines that a wrapper such as `ionice -c 3`, `uv run` or `sh -c` runs."""
    from shlex import join

    from ctxsieve.shell.wrappers import WRAPPERS

    if wrapper := WRAPPERS.get(command.program):
        for inner in wrapper(command.words[1:], ""):
            yield inner if isinstance(inner, str) else join(inner)


def _working_folder(command: Command, cwd: str) -> str:
    """Where the command runs, which an option such as `env -C` or `git -C` may change."""
    words = iter(command.prefix + (command.words if command.program in ("env", "git", "uv") else []))
    for word in words:
        option, _, value = word.partition("=")
        if option in _FOLDER_OPTIONS:
            cwd = os.path.join(cwd, _expanded(value or next(words, "")))
    return cwd


def _without_git(command: Command) -> Command:
    """`git rm` and `git mv` as the `rm` and `mv` that they amount to. Any other command is returned as it is."""
    if command.program == "git" and command.operands[:1] in (["rm"], ["mv"]) and "--cached" not in command.words:
        return Command(command.operands)
    return command


def _effect(command: Command) -> str | None:
    return _EFFECTS.get(" ".join(["git", *command.words[1:2]]) if command.program == "git" else command.program)


def _edits(command: Command) -> bool:
    written = command.writes + (command.operands if command.program == "tee" else _rewritten_names(command))
    if any(not path.startswith(("/dev/", "/tmp/")) for path in written):
        return True
    effect = _effect(_without_git(command))
    if effect in (_REMOVES, _COPIES, _MODIFIES):
        return True
    return effect != _READS and not _EDITING_WORDS.isdisjoint(command.words[1:4])


def _rewritten_names(command: Command) -> list[str]:
    """The words that may name a file which the command rewrites in place."""
    arguments = command.words[1:]
    if _effect(command) != _REWRITES:
        return []
    if command.program == "sort":
        return [arguments[arguments.index("-o") + 1]] if "-o" in arguments[:-1] else []
    if command.program == "dd":
        return [word[3:] for word in arguments if word.startswith("of=") and "oflag=append" not in arguments]
    pattern = _REWRITES_IF.get(command.program)
    return command.operands if not pattern or pattern.match(" ".join(arguments).replace("\n", " ")) else []


def _overwritten_names(command: Command, cwd: str) -> Iterator[tuple[str, bool]]:
    """Each name whose content the command destroys, and whether that goes for a folder's files too."""
    yield from ((name, False) for name in _rewritten_names(command))
    command = _without_git(command)
    if _effect(command) == _REMOVES:
        yield from ((name, True) for name in command.operands)
    elif _effect(command) == _COPIES and len(command.operands) > 1:
        *sources, target = command.operands
        yield target, False
        for source in sources:
            yield from ((os.path.join(target, os.path.basename(path)), False) for path in _matching_paths(source, cwd))
            if command.program == "mv":
                yield source, True


def _reverted_paths(git: Command) -> list[str]:
    if git.operands[:1] == ["restore"] and {"--staged", "-S", "--source"}.isdisjoint(git.words):
        return git.operands[1:]
    return git.words[3:] if git.words[1:3] == ["checkout", "--"] else []


def _passes_on_typed_text(pipeline: list[Command]) -> bool:
    """As opposed to a file's text, another program's output, or nothing: `echo > log` is meant to empty it."""
    first = pipeline[0]
    is_copy = first.program == "cat" and (first.operands or first.reads)
    is_empty = first.program in ("echo", "printf") and not any(word.strip() for word in first.words[1:] if word != "-n")
    is_passed_on = all(command.program in _TEXT_SOURCES + _TEXT_FILTERS for command in pipeline[1:])
    return first.program in (*_TEXT_SOURCES, "tee") and is_passed_on and not (is_copy or is_empty)


def _matching_paths(name: str, cwd: str) -> list[str]:
    from glob import escape, glob

    name = _expanded(name)
    return [os.path.join(cwd, name), *glob(os.path.join(escape(cwd), name))] if name and "\0" not in name else []


def _expanded(name: str) -> str:
    return os.path.expanduser(os.path.expandvars(name.replace("${PWD}", ".").replace("$PWD", ".")))


def _real(path: str) -> str:
    return os.path.normcase(os.path.realpath(path))
