#!/usr/bin/env python3
"""Set up seats for puppet.py, judge them and total the results. README.md lists the variables that this needs."""

import argparse
import json
import os
import shlex
import shutil
import subprocess
import sys
from collections import Counter, defaultdict
from pathlib import Path

from counts import count
from seat import Json, Seat, read_json, write_json

TASKS = read_json(Path(__file__).with_name("tasks.json"))
JOBS = read_json(Path(__file__).with_name("jobs.json"))
COLUMNS = ("seats", "solved", "kept", "broken", "requests", "results", "bill", "shortened", "fetched_back", "regrouped")
CHECK_SECONDS = 300


def folder_from(variable: str) -> Path:
    if not os.environ.get(variable):
        sys.exit(f"Set {variable}: see README.md.")
    return Path(os.environ[variable]).resolve()


def task_of(name: str) -> Json:
    return TASKS[JOBS[name]["task"] if name in JOBS else name]


def turns_of(name: str) -> list[Json]:
    if name not in JOBS:
        return [{"prompt": TASKS[name]["prompt"]}]
    early, late = ([{"prompt": prompt} for prompt in JOBS[name][part]] for part in ("early", "late"))
    early[-1]["fills_window"] = True
    return early + late


def extract(seat: Seat, task: Json, revision: str, *paths: str) -> None:
    """Copy files from the task's repository into the seat's project."""
    git_dir = folder_from("MIRROR") / task["repo"].replace("/", "+") / "repo"
    archive = subprocess.check_output(["git", "--git-dir", git_dir, "archive", revision, *paths])
    subprocess.run(["tar", "-x", "-C", seat.project], input=archive, check=True)


def create_project(seat: Seat, task: Json) -> None:
    """The repository just before the fix, without its history, and the commands to test it."""
    python = folder_from("VENV") / "bin/python"
    if seat.folder.is_relative_to("/tmp"):
        sys.exit("A seat cannot be under /tmp, which its own /tmp would hide.")
    if seat.folder.exists():
        sys.exit(f"{seat.folder} exists already.")
    for folder in (seat.project, seat.home, seat.tmp, seat.bin, seat.wire):
        folder.mkdir(parents=True)

    extract(seat, task, task["fix"] + "^")
    if task["tests_in_tree"]:
        extract(seat, task, task["fix"], "tests")
    shutil.rmtree(seat.project / ".claude", ignore_errors=True)
    git = ["git", "-c", "user.name=dev", "-c", "user.email=dev@example.com"]
    for arguments in (["init", "-q", "-b", "main"], ["add", "-A"], ["commit", "-qm", "Start"]):
        subprocess.run(seat.isolated(*git, *arguments), cwd=seat.project, check=True)

    run_python = shlex.join(["env", f"PYTHONPATH={seat.project}/src:{seat.project}", str(python)])
    for name, command in {"python": run_python, "python3": run_python, "pytest": f"{run_python} -m pytest"}.items():
        (seat.bin / name).write_text(f'#!/bin/sh\nexec {command} "$@"\n', encoding="utf-8")
        (seat.bin / name).chmod(0o755)


def setup(name: str, seat: Seat, ctx: Path | None, arm: str | None) -> None:
    claude = next(folder_from("CLAUDE_CODE").glob("node_modules/@anthropic-ai/claude-code-*/claude"))
    create_project(seat, task_of(name))
    write_json(seat.prompts, turns_of(name))
    if ctx:
        (seat.bin / "ctx").symlink_to(ctx.absolute())
        install = seat.isolated(ctx.absolute(), "install", "claude-code", "--yes")
        subprocess.run(install, cwd=seat.project, stdout=subprocess.DEVNULL, check=True)
    write_json(seat.settings, {"task": name, "arm": arm or ("ctx" if ctx else "plain"), "claude": str(claude)})


def fork(seat: Seat, copy: Seat) -> None:
    """Split a job after its early prompts. `seat` will get a sweep, and `copy` the host's summary."""
    subprocess.run(["cp", "-a", "-T", seat.folder, copy.folder], check=True)
    (copy.folder / "origin.txt").write_text(str(seat.folder), encoding="utf-8")
    config = copy.home / ".config/ctxsieve/config.toml"
    config.parent.mkdir(parents=True, exist_ok=True)
    config.write_text("[history]\nenabled = false\n", encoding="utf-8")
    for each, arm in ((seat, "sweep"), (copy, "summary")):
        write_json(each.settings, {**read_json(each.settings), "arm": arm})


def check_instructions(seat: Seat, name: str) -> Json:
    """Each of a job's instructions has a command that succeeds if it was kept."""
    commands = JOBS[name]["instructions"] if name in JOBS else []
    runs = [subprocess.run(seat.isolated("bash", "-c", line), capture_output=True, check=False) for line in commands]
    broken = [line for line, done in zip(commands, runs, strict=True) if done.returncode]
    return {"kept": len(commands) - len(broken), "broken": len(broken), "broken_instructions": broken}


def check(seat: Seat, task: Json) -> Json:
    """Run the real fix's tests on the seat's project."""
    extract(seat, task, task["fix"], "tests")
    command = seat.isolated("timeout", str(CHECK_SECONDS), "pytest", "-q", *task["check"])
    done = subprocess.run(
        command, cwd=seat.project, stdin=subprocess.DEVNULL, capture_output=True, text=True, check=False
    )
    return {"solved": done.returncode == 0, "tests": (done.stdout or done.stderr).strip().rpartition("\n")[2]}


def judge(seat: Seat) -> None:
    settings = read_json(seat.settings)
    verdict = check_instructions(seat, settings["task"])  # first, since the check overwrites the tests
    verdict |= check(seat, task_of(settings["task"]))
    write_json(seat.verdict, verdict)
    print(json.dumps({"task": settings["task"], "arm": settings["arm"], **verdict, **count(seat)}))


def verify(name: str, seat: Seat) -> None:
    task = TASKS[name]
    create_project(seat, task)
    before = check(seat, task)
    extract(seat, task, task["fix"])
    after = check(seat, task)
    shutil.rmtree(seat.folder)
    print(f"{name}\n  before the fix: {before['tests']}\n  with the fix:   {after['tests']}")
    if before["solved"] or not after["solved"]:
        sys.exit("The check must fail before the fix and pass with it.")


def report(folder: Path) -> None:
    totals: defaultdict[str, Counter[str]] = defaultdict(Counter)
    for settings in sorted(folder.glob("*/seat.json")):
        seat = Seat(settings.parent)
        if not seat.verdict.exists():
            print(f"{seat.folder.name} is left out, because it has not been judged.", file=sys.stderr)
            continue
        figures = {"seats": 1, **read_json(seat.verdict), **count(seat)}
        totals[read_json(settings)["arm"]].update({column: int(figures[column]) for column in COLUMNS})
    print(f"{'':14}" + "".join(f"{arm:>14}" for arm in sorted(totals)))
    for column in COLUMNS:
        print(f"{column:14}" + "".join(f"{totals[arm][column]:14,}" for arm in sorted(totals)))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    verbs = parser.add_subparsers(required=True)

    verb = verbs.add_parser("setup", help="make a seat with the repository as it was just before the task's fix")
    verb.add_argument("name", choices=[*TASKS, *JOBS])
    verb.add_argument("seat", type=Seat)
    verb.add_argument("--ctx", type=Path, help="the path of a ctx command to install in the seat")
    verb.add_argument("--arm", help="the seat's column in the report (default: ctx or plain)")
    verb.set_defaults(run=setup)

    verb = verbs.add_parser("fork", help="split a job after its early prompts into a sweep and a summary arm")
    verb.add_argument("seat", type=Seat)
    verb.add_argument("copy", type=Seat)
    verb.set_defaults(run=fork)

    verb = verbs.add_parser("judge", help="run the real fix's tests in a seat, and print its counts")
    verb.add_argument("seat", type=Seat)
    verb.set_defaults(run=judge)

    verb = verbs.add_parser("report", help="total the judged seats of a folder by arm")
    verb.add_argument("folder", type=Path)
    verb.set_defaults(run=report)

    verb = verbs.add_parser("verify", help="test that a task's check fails before its fix and passes with it")
    verb.add_argument("name", choices=TASKS)
    verb.add_argument("seat", type=Seat, help="a folder to create, work in and delete")
    verb.set_defaults(run=verify)

    arguments = vars(parser.parse_args())
    arguments.pop("run")(**arguments)


if __name__ == "__main__":
    main()
