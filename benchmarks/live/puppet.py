#!/usr/bin/env python3
"""Answer the requests of the real Claude Code in the model's place.

    puppet.py say SEAT [PROMPT]   type as the user: the task's next prompt, or PROMPT ("/compact" works)
    puppet.py act SEAT            answer as the model, with JSON on stdin:
        [{"tool": "Read", "input": {"file_path": "..."}}, ...]    the tool calls of one turn
        {"text": "final answer"}                                  the end of the turn
    puppet.py tools SEAT [NAME]   the tools on offer, or one tool's description and schema
    puppet.py history SEAT        the whole conversation as the model has it
    puppet.py count SEAT          requests, bytes and calls so far

`say` and `act` print what the host sends the model next, and nothing else.
"""

import json
import subprocess
import sys
import time
from pathlib import Path

from counts import count
from messages import new_text, transcript
from seat import Json, Seat, read_json, write_json

TERMINAL_CHARACTERS = 29_000  # the shell tool of an agent that drives the puppet cuts longer output


def say(seat: Seat, prompt: str = "") -> None:
    seen = seat.request_count()
    if seen and not seat.ended.exists():
        sys.exit("The host is waiting for an answer: use `act`.")
    turn = {"prompt": prompt} if prompt else take_prompt(seat)
    seat.ended.unlink(missing_ok=True)
    script = Path(__file__).resolve().with_name("host.py")
    command = seat.isolated(sys.executable, script, seat.seen_from_inside.folder, json.dumps(turn))
    log_file = seat.wire / "host.log"
    with log_file.open("ab") as log:
        host = subprocess.Popen(command, stdin=subprocess.DEVNULL, stdout=log, stderr=log, start_new_session=True)
    while seat.request_count() == seen and host.poll() is None:
        time.sleep(0.1)
    if host.returncode:
        sys.exit(f"The host could not be started: see {log_file}")
    print_next(seat, seen)


def take_prompt(seat: Seat) -> Json:
    turns = read_json(seat.prompts)
    if not turns:
        sys.exit("The user has nothing more to say.")
    write_json(seat.prompts, turns[1:])
    return turns[0]


def act(seat: Seat) -> None:
    seen = seat.request_count()
    if not seen or seat.ended.exists():
        sys.exit("No request is waiting for an answer: use `say`.")
    write_json(seat.answer(seen - 1), parse_steps(sys.stdin.read()))
    print_next(seat, seen)


def parse_steps(text: str) -> list[Json]:
    try:
        answer = json.loads(text, strict=False)
    except json.JSONDecodeError as error:
        sys.exit(f"Nothing was sent, because the answer is not JSON: {error}")
    steps = answer if isinstance(answer, list) else [answer]
    if not steps or not all(isinstance(step, dict) and set(step) in ({"tool", "input"}, {"text"}) for step in steps):
        sys.exit('Nothing was sent: each step must have either "tool" and "input", or "text".')
    return steps


def print_next(seat: Seat, seen: int) -> None:
    """Wait for the host's next request or its exit, and print it."""
    while seat.request_count() == seen and not seat.ended.exists():
        time.sleep(0.1)
    if seat.request_count() > seen:
        print_or_save(seat, new_text(last_request(seat)))
    else:
        print(seat.ended.read_text(encoding="utf-8"))


def print_or_save(seat: Seat, text: str) -> None:
    if len(text) < TERMINAL_CHARACTERS:
        print(text)
        return
    path = seat.wire / "long.txt"
    path.write_text(text, encoding="utf-8")
    print(f"[{len(text)} characters, too long for a terminal: view all of {path} now]")


def last_request(seat: Seat) -> Json:
    if not seat.request_count():
        sys.exit("The conversation has not begun: use `say`.")
    return read_json(seat.request(seat.request_count() - 1))


def main() -> None:
    match sys.argv[1:]:
        case ["say", folder]:
            say(Seat(folder))
        case ["say", folder, prompt]:
            say(Seat(folder), prompt)
        case ["act", folder]:
            act(Seat(folder))
        case ["tools", folder]:
            print(*(tool["name"] for tool in last_request(Seat(folder))["tools"]))
        case ["tools", folder, *names]:
            print(json.dumps([tool for tool in last_request(Seat(folder))["tools"] if tool["name"] in names]))
        case ["history", folder]:
            print_or_save(Seat(folder), transcript(last_request(Seat(folder))["messages"]))
        case ["count", folder]:
            print(json.dumps(count(Seat(folder))))
        case _:
            sys.exit(__doc__)


if __name__ == "__main__":
    main()
