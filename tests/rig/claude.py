"""The real Claude Code."""

from rig.host import KEY, RealHost, call, installed


class Claude(RealHost):
    def __init__(self, home):
        super().__init__(home)
        self.program = installed("claude-code", "@anthropic-ai/claude-code-*/claude")

    def play(self, *turns, prompt="go", allowed=("Bash",), flags=(), env=None, **script):
        environment = {"ANTHROPIC_API_KEY": KEY, "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1", **(env or {})}
        return self.run([self.program, "-p", prompt, *flags, "--allowedTools", *allowed], turns, environment, **script)


def shell(call_id, command, **more):
    return call(call_id, "Bash", command=command, **more)
