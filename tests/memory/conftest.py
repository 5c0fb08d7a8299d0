import json

import pytest
from support import after, bash, event, read

from ctxsieve.hooks import runner


class Talk:
    """One conversation, played through the hook in this process."""

    def __init__(self, session="s1", **fields):
        self.fields = {"session_id": session, **fields}

    def print(self, payload):
        return runner.run("claude-code", "", json.dumps(payload | self.fields).encode())

    def send(self, payload):
        return json.loads(self.print(payload) or "{}").get("hookSpecificOutput", {}).get("additionalContext", "")

    def say(self, *prompts):
        for prompt in prompts:
            self.send(event("UserPromptSubmit", prompt=prompt))

    def answer(self, text):
        self.send(event("Stop", last_assistant_message=text))

    def use(self, tool, response=None, **tool_input):
        self.send(after(tool, tool_input, response or {}))

    def read(self, path):
        self.send(read(path, "x = 1"))

    def edit(self, path):
        self.use("Edit", file_path=path, old_string="a", new_string="b")

    def run(self, command, output="ok"):
        self.send(bash(command, output))

    def fail(self, command, output):
        fields = {"tool_name": "Bash", "tool_input": {"command": command}, "error": f"Exit code 1\n{output}"}
        self.send(event("PostToolUseFailure", **fields))

    def start(self, source):
        return self.send(event("SessionStart", source=source))

    def compact(self, **fields):
        self.print(event("PreCompact", trigger="auto", **fields))
        snapshot = self.start("compact")
        assert len(snapshot.encode()) <= 2048
        return snapshot

    def section(self, title):
        """The rows of the snapshot that stand under `title`."""
        rows = []
        inside = False
        for row in self.compact().split("\n"):
            inside = row.startswith(title) or (inside and row.startswith("- "))
            if inside:
                rows.append(row)
        return "\n".join(rows)


@pytest.fixture
def talks(data, project):
    (project / ".context").mkdir()
    (project / ".context/config.toml").write_text("[sieve]\nexit_trap = false\n", encoding="utf-8")
    yield Talk
    log = data / "faults.log"
    assert not log.exists(), log.read_text(encoding="utf-8")


@pytest.fixture
def talk(talks):
    return talks()
