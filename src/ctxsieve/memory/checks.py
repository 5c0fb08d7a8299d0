"""The checks (tests, builds and the like) in a command line, which run covers which, and what the line changed."""

from __future__ import annotations

import os
from collections.abc import Iterator

from ctxsieve.memory import log
from ctxsieve.memory.log import LogEntry
from ctxsieve.shell.effects import CHANGED, DELETED, REVERTED, certain_changes
from ctxsieve.shell.scanner import Command, pipelines


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


# When one of these fails, that is an answer and not an error.
_PROBES = _words(
    "ls cat head tail grep egrep rg ag find fd which type command test [ [[ diff cmp stat file wc echo printf true "
    "false pwd cd sleep sed awk jq sort uniq cut tr tee xargs ps pgrep pkill kill lsof tree du df env export set "
    "source . read exit for case date xxd od less more readlink realpath mkdir rm mv cp touch chmod ln pushd popd "
    "ctx dir get-childitem get-content select-string gci gc sls del copy move ren ni"
)
# And so it is for PowerShell's cmdlets, which are named Verb-Noun, and for its variables.
_CMDLET_STARTS = tuple(
    "Get- Set- Test- Select- Where- ForEach- Sort- Measure- Format- Write- Out- New- Remove- Copy- Move- Rename- Add- "
    "Clear- Push- Pop- Resolve- Join- Split- Compare- Convert Stop- Start-Sleep $_ $LASTEXITCODE $null".split()
)
_CHANGE_FOLDER = _words("cd sl set-location")
_GIT_WORK = _words("commit push pull merge rebase cherry-pick revert am apply")
_GIT_CHANGES = _GIT_WORK | _words("checkout switch restore reset stash tag worktree")
_LAUNCHERS = (
    *((name, "run") for name in ("uv", "poetry", "pipenv", "pdm", "hatch", "pipx")),
    *((name, "exec") for name in ("bundle", "pnpm", "npm", "yarn")),
    *((name,) for name in ("npx", "bunx", "uvx")),
    ("python", "-m"),
)
_INTERPRETERS = _words("python node ruby perl php bash sh zsh")
_PURPOSES = {
    "test": _words("test tests pytest unittest jest vitest mocha rspec phpunit ctest nextest tox nox e2e spec"),
    "lint": _words("lint ruff flake8 pylint eslint golangci-lint clippy rubocop vet shellcheck biome check verify"),
    "types": _words("mypy pyright tsc typecheck"),
    "build": _words("build compile package gcc g++ clang javac rustc cmake ninja"),
}
# How many operands are subcommands and not targets, where that is not one.
_SUBCOMMAND_COUNTS = {
    **dict.fromkeys(_words("pytest unittest jest vitest mocha rspec phpunit ctest"), 0),
    **dict.fromkeys(_words("flake8 pylint eslint rubocop shellcheck mypy pyright tsc"), 0),
    **dict.fromkeys(_words("gh docker kubectl aws gcloud az"), 2),
}
_TASK_RUNNERS = _words("make just mise task rake npm pnpm yarn bun vitest")  # `run` after one of these adds nothing
# Without operands these check everything, and with a folder everything in it.
_TAKE_PATHS = _words("pytest jest vitest mocha rspec phpunit flake8 pylint eslint rubocop mypy pyright ruff go")
# Options that only leave something out, so that a run without one covers a run with it.
_FILTERS = _words("-k -run --run -t --testNamePattern --filter --tests --grep -Dtest --ignore --deselect")
_FILTERS_WITHOUT_VALUE = _words("--lf --last-failed -short --lib")
# Options that change only how a result is reached or printed. Any other option may narrow a run.
_HARMLESS = _words("--tb -timeout --timeout --reporter -count -j --maxfail --durations")
_HARMLESS_WITHOUT_VALUE = _words(
    "-v -vv -vvv -q -qq -x -xvs -xv -xq -s -ra -rA --verbose --quiet --silent --no-header --color --no-color --failfast"
)
_RUNS_NOTHING = _words("--help --version --collect-only --co --dry-run --list -list --listTests")
_SETUP = {
    **dict.fromkeys(("pip", "pip3", "gem", "brew", "apt", "apt-get", "conda", "composer"), ("install", "uninstall")),
    **dict.fromkeys(("npm", "pnpm", "yarn", "bun", "uv", "poetry", "cargo"), ("install", "i", "add", "remove")),
    **dict.fromkeys(("nvm", "pyenv", "rbenv", "asdf", "mise", "rustup"), ("use", "local", "global", "default")),
    "conda": ("install", "activate"),
    "go": ("get", "install"),
}
_SEPARATORS_TO_SPACES = str.maketrans(":._-", "    ")
_LOG_KINDS = {CHANGED: log.CHANGED, DELETED: log.DELETED, REVERTED: log.REVERTED}
_HAVE_EFFECTS = (*_SETUP, *"rm mv cp sed perl git cat echo printf export source".split(), ". ")


class Check:
    """A command whose failure leaves something broken."""

    def __init__(self, words: list[str], folder: str) -> None:
        self.program = words[0]
        self.folder = "" if self.program in ("git", "gh") else folder
        self.filters: set[str] = set()
        self.options: list[str] = []  # all that are not known, each with the word after it, which may be its value
        operands = self._read_options(words[1:])
        if operands[:1] == ["run"] and self.program in _TASK_RUNNERS:
            del operands[0]
        count = _SUBCOMMAND_COUNTS.get(self.program, 1)
        self.name = (self.program, *operands[:count])
        self.operands = operands[count:]
        self.purpose = _purpose(self.name)

    def _read_options(self, words: list[str]) -> list[str]:
        operands = []
        rest = iter(enumerate(words))
        for index, word in rest:
            option, has_value, value = word.partition("=")
            if not word.startswith("-"):
                operands.append(word)
            elif option in _FILTERS | _HARMLESS:
                value = value if has_value else next(rest, (0, ""))[1]
                if option in _FILTERS:
                    self.filters.add(f"{option} {value}")
            elif option in _FILTERS_WITHOUT_VALUE:
                self.filters.add(word)
            elif option not in _HARMLESS_WITHOUT_VALUE:
                following = "" if has_value else "".join(words[index + 1 : index + 2])
                self.options.append(word if following.startswith("-") else f"{word} {following}".strip())
        return operands

    def is_like(self, other: Check) -> bool:
        return (self.name, self.folder) == (other.name, other.folder)

    def covers(self, other: Check) -> bool:
        """Does this check's success show for certain that `other` would now pass?"""
        if not (self.is_like(other) and sorted(self.options) == sorted(other.options)):
            return False
        if self.purpose and self.program in _TAKE_PATHS:
            return self.filters <= other.filters and self._has_paths_of(other)
        has_filters = self.filters <= other.filters if self.purpose else self.filters == other.filters
        return has_filters and self.operands == other.operands

    def _has_paths_of(self, other: Check) -> bool:
        if self.program == "go":  # where a folder stands for one package, unless three dots follow
            trees = tuple(path.removesuffix("...") for path in self.operands if path.endswith("..."))
            return all(path in (self.operands or ["./"]) or path.startswith(trees) for path in other.operands or ["./"])
        ours, theirs = ({os.path.normpath(path) for path in each.operands} - {"."} for each in (self, other))
        if not (ours and theirs):
            return not ours
        inside = tuple(path + separator for path in ours for separator in (os.sep, "::", "["))
        return all(path in ours or path.startswith(inside) for path in theirs)


def _is_probe(command: Command) -> bool:
    is_assignment = command.words[0].startswith("$") and command.words[1:2] == ["="]
    return _without_launcher(command)[0] in _PROBES or command.words[0].startswith(_CMDLET_STARTS) or is_assignment


def _purpose(name: tuple[str, ...]) -> str:
    parts = {part for word in name for part in (word, *os.path.basename(word).translate(_SEPARATORS_TO_SPACES).split())}
    if any("Test" in word for word in name):
        return "test"
    return next((purpose for purpose, names in _PURPOSES.items() if parts & names), "")


def _with_folders(line: str, folder: str) -> list[tuple[Command, str, list[Command]]]:
    """The first command of each pipeline, the folder that it ran in, and the pipeline."""
    found = []
    for pipeline in pipelines(line):
        if pipeline[0].program in _CHANGE_FOLDER and pipeline[0].operands:
            target = os.path.normpath(os.path.expanduser(pipeline[0].operands[0]))
            # A host may report the folder that the command ended in.
            folder = folder if folder.endswith(os.sep + target) else os.path.normpath(os.path.join(folder, target))
        elif pipeline[0].words:
            found.append((pipeline[0], folder, pipeline))
    return found


def _without_launcher(command: Command) -> list[str]:
    """Its words without a launcher, so that `uv run pytest` and `python3 -m pytest` are both `pytest`."""
    words = [command.program, *command.words[1:]]
    if words[:2] == ["ctx", "run"] and "--" in words[2:-1]:
        words = words[words.index("--") + 1 :]
    for _ in range(2):
        words[0] = "python" if words[0].startswith("python") or words[0] == "py" else words[0]
        launcher = next((start for start in _LAUNCHERS if tuple(words[: len(start)]) == start), ())
        words = words[len(launcher) :] or words
    return words


def stashed_after(line: str, is_stashed: bool) -> bool:
    """Are the changes put away in git's stash once `line` has run?"""
    for command, _, _ in _with_folders(line, "") if "stash" in line else ():
        is_stashed = _stashed_after(command, is_stashed)
    return is_stashed


def _stashed_after(command: Command, is_stashed: bool) -> bool:
    if command.program != "git" or command.operands[:1] != ["stash"]:
        return is_stashed
    verb = "".join(command.operands[1:2])
    return is_stashed if verb in ("list", "show") else verb not in ("pop", "apply", "branch", "drop", "clear")


def checks_in(line: str, folder: str) -> list[Check]:
    return [check for check, _ in _checks(line, folder, False)]


def passed_checks(line: str, folder: str, is_stashed: bool) -> list[Check]:
    """The checks that the line's success proves. One that runs with the changes stashed tests other code."""
    return [check for check, stashed in _checks(line, folder, is_stashed) if not (stashed and check.purpose)]


def _checks(line: str, folder: str, is_stashed: bool) -> Iterator[tuple[Check, bool]]:
    for command, place, _ in _with_folders(line, folder):
        words = _without_launcher(command)
        is_stashed = _stashed_after(command, is_stashed)
        is_inline = words[0] in _INTERPRETERS and (len(words) == 1 or words[1] in ("-c", "-e", "-"))
        is_question = words[-1] == "-h" or not _RUNS_NOTHING.isdisjoint(words)
        if not (_is_probe(command) or is_inline or is_question):
            check = Check(words, place)
            if check.program != "git" or check.name[-1] in _GIT_WORK:
                yield check, is_stashed


def between_check_and_status(line: str) -> set[str]:
    """The programs that stand between a checker in `line` and the line's exit status."""
    found: set[str] = set()
    commands = _with_folders(line, "")
    is_chained = not any(mark in line for mark in (";", "||", "\n"))
    for index, (command, _, pipeline) in enumerate(commands):
        if not _is_probe(command) and Check(_without_launcher(command), "").purpose:
            found |= {piped.program for piped in pipeline[1:]}
            if not is_chained:
                found |= {"tail" if later.program == "tail" else ";" for later, _, _ in commands[index + 1 :]}
    return found


def log_entries(line: str, folder: str) -> list[LogEntry]:
    """What a command line that succeeded plainly did to files, to the repository and to the environment."""
    entries: list[LogEntry] = []
    lowered = line.lower()
    if not any(name in lowered for name in _HAVE_EFFECTS):
        return entries  # known without parsing the line
    for command, place, pipeline in _with_folders(line, folder):
        words = _without_launcher(command)
        verb = next((word for word in words[1:] if not word.startswith("-")), "")
        for change, paths in certain_changes(pipeline).items():
            for path in paths:
                if not set(path) & set("*?$`{") and not path.startswith("/dev/"):
                    subject = os.path.normpath(os.path.join(place, os.path.expanduser(path)))
                    entries.append(LogEntry(_LOG_KINDS[change], subject))
        if words[0] == "git" and verb in _GIT_CHANGES and "list" not in command.operands[:2]:
            entries.append(LogEntry(log.GIT, " ".join(words), status=verb))
            entries[-1].place = os.path.join(place, words[2]) if words[1] == "-C" else place
        elif words[0] == "export":  # its values may be secrets that no pattern knows
            entries.append(LogEntry(log.ENVIRONMENT, " ".join(word.partition("=")[0] for word in words)))
        elif verb in _SETUP.get(words[0], ()) or (words[0] in ("source", ".") and verb):
            entries.append(LogEntry(log.ENVIRONMENT, " ".join(words)))
    return entries
