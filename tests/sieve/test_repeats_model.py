"""Random conversations through the hook, with a model that fills each gap from the source that ctx names.

Each line has a key of its own. The model knows, for each file, the text that it last saw for a key and the key that
it last saw after it. If a marker is true, filling it from that knowledge gives the file's real text.
"""

import difflib
import json
import random
import re
from collections import Counter
from itertools import count, pairwise

import pytest
from support import GAP, after, bash, event, read

from ctxsieve.core import hook_deadline
from ctxsieve.hooks import runner

FILES = ["dev.py", "prod.py", "staging.py"]
MARKER = re.compile(r"\s*\[ctx\] lines (\d+)-(\d+) unchanged since you saw them")
SOURCE = re.compile(r"(?m)^» .* are (?:unchanged since you saw them in (\S+)|the same as in the last output of (.+))$")


def key_of(line):
    return re.search(r"option_\d+", line)[0]


def line_for(number):
    return f"\toption_{number} = True  # decides how the service treats case {number}"


def flipped(line):
    return line.replace("True", "False") if "True" in line else line.replace("False", "True")


class Knowledge:
    """What the model last saw of one file, or of one command's output."""

    def __init__(self):
        self.text = {}
        self.following = {}

    def see(self, lines):
        self.text |= {key_of(line): line for line in lines}
        self.following |= dict(pairwise(map(key_of, lines)))

    def after(self, line, length):
        key = key_of(line)
        lines = []
        for _ in range(length):
            key = self.following[key]
            lines.append(self.text[key])
        return lines


class Conversation:
    def __init__(self, seed, project):
        self.random = random.Random(seed)
        self.project = project
        self.session = f"seed {seed}"
        self.new_numbers = count(100)
        self.versions = {name: [] for name in FILES}
        self.known = {name: Knowledge() for name in FILES}
        self.filled = Counter()
        for name in FILES:
            self.save(name, [line_for(number) for number in range(70)])
        self.hook(event("SessionStart", source="startup"))

    def hook(self, payload):
        reply = runner.run("claude-code", "", json.dumps(payload | {"session_id": self.session}).encode())
        return json.loads(reply or "{}").get("hookSpecificOutput", {}).get("updatedToolOutput")

    def save(self, name, lines):
        self.versions[name].append(lines)
        (self.project / name).write_text("\n".join(lines) + "\n", encoding="utf-8")

    def lines(self, name):
        return self.versions[name][-1]

    def span(self, name):
        start = self.random.randrange(len(self.lines(name)) - 1)
        length = self.random.choice([1, 2, 5, 12, 45, 45, 60])
        return start, min(start + length, len(self.lines(name)))

    def change(self, name):
        """A flipped value, or lines added or deleted: where, and the lines before and after."""
        start = self.random.randrange(len(self.lines(name)) - 2)
        old = self.lines(name)[start : start + 2]
        added = [line_for(next(self.new_numbers)) for _ in range(self.random.choice([1, 10]))]
        return start, *self.random.choice(
            [(old[:1], [flipped(old[0])])] * 3 + [(old, old[:1]), (old[:1], old[:1] + added)]
        )

    def shell(self, command, lines):
        """Run a command, and check the text that the model can make of the result."""
        result = self.hook(bash(command, "\n".join(lines)))
        if not result or not (source := SOURCE.search(result["stdout"])):
            return
        name = source[1] or (command if source[2] == "this call" else source[2].strip("`"))
        rebuilt = []
        for row in result["stdout"].split("\n")[2:]:
            gap = GAP.fullmatch(row)
            rebuilt += self.known[name].after(rebuilt[-1], int(gap[2]) - int(gap[1]) + 1) if gap else [row]
        assert rebuilt == lines
        self.filled["file" if source[1] else "rerun" if name == command else "other command"] += 1

    def change_unseen(self, name):
        start, old, new = self.change(name)
        self.save(name, self.lines(name)[:start] + new + self.lines(name)[start + len(old) :])
        self.hook(bash(f"sed -i -f script {name}", ""))

    def revert(self, name):
        self.save(name, self.random.choice(self.versions[name][-3:]))
        self.hook(bash(f"git checkout {name}", ""))

    def edit(self, name):
        start, old, new = self.change(name)
        before = self.lines(name)
        self.save(name, before[:start] + new + before[start + len(old) :])
        given = {"file_path": name, "old_string": "\n".join(old)[3:], "new_string": "\n".join(new)[3:]}
        self.hook(after("Edit", given, self.random.choice([{}, {"originalFile": "\n".join(before)}])))
        known = self.known[name]
        following = known.following.get(key_of(old[-1]))
        known.see(new)
        known.following[key_of(new[-1])] = following

    def write(self, name):
        self.change_unseen(name)
        self.hook(after("Write", {"file_path": name, "content": "\n".join(self.lines(name))}, {}))
        self.known[name].see(self.lines(name))

    def read(self, name, start=0, end=None):
        lines = self.lines(name)[start:end]
        given = {"offset": start + 1, "limit": len(lines)} if end else {}
        if result := self.hook(read(self.project / name, "\n".join(lines), start + 1, **given)):
            rebuilt = result["file"]["content"].split("\n")
            assert f"unchanged since you saw them in {name}" in result["file"]["content"]
            for index, row in enumerate(list(rebuilt)):
                if marker := MARKER.match(row):
                    length = int(marker[2]) - int(marker[1]) + 1
                    rebuilt[index : index + length] = self.known[name].after(rebuilt[index - 1], length)
            assert rebuilt == lines
            self.filled["read"] += 1
        self.known[name].see(lines)

    def read_range(self, name):
        self.read(name, *self.span(name))

    def print_file(self, name):
        start, end = self.span(name)
        lines = self.lines(name)
        command, lines = self.random.choice(
            [
                (f"cat {name}", lines),
                (f"cd . && cat {name}", lines),
                (f"python show.py {name}", lines),
                (f"sed -n '{start + 1},{end}p' {name}", lines[start:end]),
                (f"head -n {end} {name}", lines[:end]),
                (f"cat {name} | tail -{len(lines) - start}", lines[start:]),
            ]
        )
        self.shell(command, lines)
        self.known[name].see(lines)
        self.known[command] = Knowledge()
        self.known[command].see(lines)

    def grep(self, name):
        hits = [(number, line) for number, line in enumerate(self.lines(name), 1) if "False" in line]
        command, form = self.random.choice(
            [(f"grep False {name}", "{1}"), (f"grep -n False {name}", "{0}:{1}"), ("grep -rn False", name + ":{0}:{1}")]
        )
        self.hook(bash(command, "\n".join(form.format(*hit) for hit in hits)))
        for _, line in hits:
            self.known[name].see([line])

    def grep_context(self, name):
        start, end = self.span(name)
        lines = self.lines(name)[start:end]
        rows = [f"{number}{'-' if number > start + 1 else ':'}{line}" for number, line in enumerate(lines, start + 1)]
        if result := self.hook(bash(f"grep -n -A {end - start} {key_of(lines[0])} {name}", "\n".join(rows))):
            rebuilt = []
            for row in result["stdout"].split("\n")[1:]:
                if marker := MARKER.match(row):
                    rebuilt += self.known[name].after(rebuilt[-1], int(marker[2]) - int(marker[1]) + 1)
                    self.filled["search"] += 1
                else:
                    rebuilt.append(row[row.index("\t") :])
            assert rebuilt == lines
        self.known[name].see(lines)

    def diff(self, name):
        old = self.versions[name][-2:][0]
        text = "\n".join(difflib.unified_diff(old, self.lines(name), f"a/{name}", f"b/{name}", lineterm=""))
        if len(text) < 2000:
            self.hook(bash("git diff", text))
            for hunk in text.split("\n@@")[1:]:
                self.known[name].see([row[1:] for row in hunk.split("\n")[1:] if row[0] != "-"])

    def run_report(self, name):
        command = f"./report {name.removesuffix('.py')}"
        lines = [f"checked {line.strip()}" for line in self.lines(name)[:55]]
        self.shell(command, lines)
        self.known[command] = Knowledge()
        self.known[command].see(lines)

    def play(self, steps):
        changes = [self.change_unseen, self.change_unseen, self.revert, self.revert, self.revert, self.edit, self.write]
        views = [self.read, self.read_range, self.print_file, self.grep, self.grep_context, self.diff, self.run_report]
        for _ in range(steps):
            name = self.random.choices(FILES, [6, 1, 1])[0]
            self.random.choice(changes + views + views[:3])(name)


@pytest.fixture(autouse=True)
def no_deadline(monkeypatch):
    """A hook's deadline ends its process, which here is the test's."""
    monkeypatch.setattr(hook_deadline, "extend", lambda seconds: None)


def test_a_model_that_trusts_every_marker_always_has_the_true_text(project, data):
    filled = Counter()
    for seed in range(12):
        conversation = Conversation(seed, project)
        conversation.play(80)
        filled += conversation.filled
    assert set(filled) == {"read", "file", "search", "rerun", "other command"}
    assert not (data / "faults.log").exists()
