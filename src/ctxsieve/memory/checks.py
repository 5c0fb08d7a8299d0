"""What a command line did: which of its steps can be broken, and what it changed."""

from __future__ import annotations

import os
from collections.abc import Iterator

from ctxsieve.memory import log
from ctxsieve.memory.log import LogEntry
from ctxsieve.shell.effects import CHANGED, DELETED, REVERTED, certain_changes
from ctxsieve.shell.scanner import Command, pipelines


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


# When one of these fails, that is an answer and not a fault.
_PROBES = _words(
    "ls cat head tail grep egrep rg ag find fd which type command test [ [[ diff cmp stat file wc echo printf true "
    "false pwd cd sleep sed awk jq sort uniq cut tr tee xargs ps pgrep pkill kill lsof tree du df env export set "
    "source . read exit for case date xxd od less more readlink realpath mkdir rm mv cp touch chmod ln pushd popd "
    "ctx dir get-childitem get-content select-string"
)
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
# These take no subcommand, so their first word is already a target.
_BARE = _words(
    "pytest unittest jest mocha rspec phpunit ctest flake8 pylint eslint rubocop shellcheck mypy pyright tsc"
)
_TWO_VERBS = _words("gh docker kubectl aws gcloud az")
_TASK_RUNNERS = _words("make just mise task rake")
_SCRIPT_RUNNERS = _words("npm pnpm yarn bun")
_BUILDS_THAT_TEST = {
    **dict.fromkeys(("gradle", "gradlew"), ("build", "check")),
    **dict.fromkeys(("mvn", "mvnw"), ("package", "verify", "install")),
}
_SCRIPTED = _words("jest vitest mocha eslint tsc biome")
# Options that choose what is checked, and those whose value has no bearing on it.
_FILTERS = _words(
    "-k -run --run -t --testNamePattern --filter --tests --grep -p --package --lf --last-failed --no-run "
    "-DskipTests -Dtest"
)
_VARIANTS = _words("-tags --tags --features --all-features -race")
_SWITCHES = _words("-race --all-features --lf --last-failed --no-run -DskipTests")  # those that take no value
_IDLE = _words("--tb -timeout --timeout --reporter --color -count -n -j --maxfail -o")
_RUNS_NOTHING = _words("--help --version --collect-only --co --dry-run --list -list --listTests")
_SETUP = {
    **dict.fromkeys(("pip", "pip3", "gem", "brew", "apt", "apt-get", "conda", "composer"), ("install", "uninstall")),
    **dict.fromkeys(("npm", "pnpm", "yarn", "bun", "uv", "poetry", "cargo"), ("install", "i", "add", "remove")),
    **dict.fromkeys(("nvm", "pyenv", "rbenv", "asdf", "mise", "rustup"), ("use", "local", "global", "default")),
    "conda": ("install", "activate"),
    "go": ("get", "install"),
}
_LOG_KINDS = {CHANGED: log.CHANGED, DELETED: log.DELETED, REVERTED: log.REVERTED}
_HAVE_EFFECTS = (*_SETUP, *"rm mv cp sed perl git cat echo printf export source".split(), ". ")


class Check:
    """A command whose failure leaves something broken."""

    def __init__(self, words: list[str], folder: str) -> None:
        self.program, self.folder = words[0], folder
        self.targets: set[str] = set()  # none means everything
        self.filters: set[str] = set()
        self.variants: set[str] = set()
        operands = self._read_options(words[1:])
        if self.program in _BUILDS_THAT_TEST:
            operands = [word for word in operands if word != "clean"]
        if operands[:1] == ["run"] and self.program in _TASK_RUNNERS | _SCRIPT_RUNNERS | {"vitest"}:
            del operands[0]
        count = 0 if self.program in _BARE or self.program == "vitest" else 1 + (self.program in _TWO_VERBS)
        self.name = (self.program, *operands[:count])
        self.targets = {os.path.normpath(word.removesuffix("...")) for word in operands[count:]} - {"."}
        parts = {part for word in self.name for part in (word, *os.path.basename(word).translate(_APART).split())}
        parts |= {"test"} if any("Test" in word for word in self.name) else set()
        self.purpose = next((purpose for purpose, names in _PURPOSES.items() if parts & names), "")

    def _read_options(self, words: list[str]) -> list[str]:
        operands, rest = [], iter(words)
        for word in rest:
            option, has_value, value = word.partition("=")
            if not word.startswith("-"):
                operands += [word] * (not word.isdigit())
            elif option in _FILTERS | _VARIANTS | _IDLE:
                if not (has_value or option in _SWITCHES):
                    value = next(rest, "")
                if option not in _IDLE and value[:3] != "no:":
                    (self.filters if option in _FILTERS else self.variants).add(f"{option} {value}")
        return operands

    def is_like(self, other: Check) -> bool:
        return self.name == other.name and (self.folder == other.folder or self.program in ("git", "gh"))

    def stands_in_for(self, other: Check) -> bool:
        is_respelt = len(self.name) > 1 and self.name[1:] == other.name[1:]
        return self.program == other.program or self.purpose == other.purpose != "" or is_respelt

    def covers(self, other: Check) -> bool:
        """Does this step's success show that `other` would now pass?"""
        if not other.purpose:
            return self.is_like(other)
        whole = not (self.targets or self.filters)
        if self.program == other.program and self.name[-1] in _BUILDS_THAT_TEST.get(self.program, ()):
            return whole and other.name[-1] in (self.name[-1], "test", "compile") and self.folder == other.folder
        if not self.is_like(other):
            runs_it = (
                self.program in _TASK_RUNNERS - {other.program}
                or (self.program in _SCRIPT_RUNNERS and other.program in _SCRIPTED)
                or (self.program in _SCRIPTED and other.program in _SCRIPT_RUNNERS)
                or (self.program == other.program and other.purpose == "build")
                or self.name[-1].startswith(f"{other.name[-1]}:")  # test:all after test
            )
            serves = self.purpose == other.purpose or (self.purpose, other.purpose) == ("test", "build")
            return whole and runs_it and serves and self.folder == other.folder
        inside = other.targets and all(
            any(target == mine or target.startswith((mine + os.sep, f"{mine}::")) for mine in self.targets)
            for target in other.targets
        )
        return bool(inside or not self.targets) and self.filters <= other.filters and self.variants >= other.variants


_APART = str.maketrans(":._-", "    ")


def _placed(line: str, folder: str) -> list[tuple[Command, str, list[Command]]]:
    """The first command of each pipeline, the folder that it ran in, and the pipeline."""
    found = []
    for pipeline in pipelines(line):
        if pipeline[0].program == "cd" and pipeline[0].operands:
            target = os.path.normpath(os.path.expanduser(pipeline[0].operands[0]))
            # A host may report the folder that the command ended in.
            folder = folder if folder.endswith(os.sep + target) else os.path.normpath(os.path.join(folder, target))
        elif pipeline[0].words:
            found.append((pipeline[0], folder, pipeline))
    return found


def _bare_words(command: Command) -> list[str]:
    """Its words without a launcher, so that `uv run pytest` and `python3 -m pytest` are both `pytest`."""
    words = [command.program, *command.words[1:]]
    if words[:2] == ["ctx", "run"] and "--" in words[2:-1]:
        words = words[words.index("--") + 1 :]
    for _ in range(2):
        words[0] = "python" if words[0].startswith("python") or words[0] == "py" else words[0]
        launcher = next((each for each in _LAUNCHERS if tuple(words[: len(each)]) == each), ())
        words = words[len(launcher) :] or words
    return words


def stashed_after(line: str, is_stashed: bool) -> bool:
    """Are the changes put away in git's stash once `line` has run?"""
    for command, _, _ in _placed(line, "") if "stash" in line else ():
        is_stashed = _stashed_after(command, is_stashed)
    return is_stashed


def _stashed_after(command: Command, is_stashed: bool) -> bool:
    if command.program != "git" or command.operands[:1] != ["stash"]:
        return is_stashed
    verb = "".join(command.operands[1:2])
    return is_stashed if verb in ("list", "show") else verb not in ("pop", "apply", "branch", "drop", "clear")


def checks_in(line: str, folder: str) -> list[Check]:
    return [step for step, _ in _steps(line, folder, False)]


def proven(line: str, folder: str, is_stashed: bool) -> list[Check]:
    """The steps that the line's success speaks for. A check with the changes stashed is of other code."""
    return [step for step, stashed in _steps(line, folder, is_stashed) if not (stashed and step.purpose)]


def _steps(line: str, folder: str, is_stashed: bool) -> Iterator[tuple[Check, bool]]:
    for command, place, _ in _placed(line, folder):
        words, is_stashed = _bare_words(command), _stashed_after(command, is_stashed)
        is_inline = words[0] in _INTERPRETERS and (len(words) == 1 or words[1] in ("-c", "-e", "-"))
        is_question = words[-1] == "-h" or not _RUNS_NOTHING.isdisjoint(words)
        if not (words[0] in _PROBES or is_inline or is_question):
            step = Check(words, place)
            if step.program != "git" or step.name[-1] in _GIT_WORK:
                yield step, is_stashed


def between_check_and_status(line: str) -> set[str]:
    """The programs that stand between a checker in `line` and the line's exit status."""
    found: set[str] = set()
    placed = _placed(line, "")
    is_chained = not any(mark in line for mark in (";", "||", "\n"))
    for at, (command, _, pipeline) in enumerate(placed):
        if (words := _bare_words(command))[0] not in _PROBES and Check(words, "").purpose:
            found |= {each.program for each in pipeline[1:]}
            later = [] if is_chained else [each for each, _, _ in placed[at + 1 :]]
            found |= {";" if each.program != "tail" else "tail" for each in later}
    return found


def effects(line: str, folder: str) -> list[LogEntry]:
    """What a command line that succeeded plainly did to files, to the repository and to the environment."""
    notes: list[LogEntry] = []
    if not any(map(line.lower().__contains__, _HAVE_EFFECTS)):
        return notes  # known without parsing the line
    for command, place, pipeline in _placed(line, folder):
        words, operands = _bare_words(command), command.operands
        verb = next((word for word in words[1:] if not word.startswith("-")), "")
        for change, paths in certain_changes(pipeline).items():
            plain = [path for path in paths if not set(path) & set("*?$`{") and not path.startswith("/dev/")]
            for path in plain:
                notes.append(
                    LogEntry(_LOG_KINDS[change], os.path.normpath(os.path.join(place, os.path.expanduser(path))))
                )
        if words[0] == "git" and verb in _GIT_CHANGES and "list" not in operands[:2]:
            notes.append(LogEntry(log.GIT, " ".join(words), status=verb))
        elif words[0] == "export":  # its values may be secrets that no pattern knows
            notes.append(LogEntry(log.ENVIRONMENT, " ".join(word.partition("=")[0] for word in words)))
        elif verb in _SETUP.get(words[0], ()) or (words[0] in ("source", ".") and verb):
            notes.append(LogEntry(log.ENVIRONMENT, " ".join(words)))
    return notes
