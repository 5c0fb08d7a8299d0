"""The real OpenCode, in both its lines, and Kilo."""

from rig import plugins
from rig.host import KEY, RealHost, call, installed

# The host's name, its program, and what it calls the shell, a file's path and the subagent tool.
LINES = {
    "opencode": ("opencode", "opencode-*-*/bin/opencode*", "bash", "filePath", "task"),
    "opencode2": ("opencode", "@opencode/cli-*/bin/opencode*", "shell", "path", "subagent"),
    "kilo": ("kilo", "@kilocode/cli-*/bin/kilo", "bash", "filePath", "task"),
}
_MODEL = {"tool_call": True, "limit": {"context": 200_000, "output": 8000}}
_SETTINGS = {"model": "mock/mock", "autoupdate": False, "snapshot": False, "enabled_providers": ["mock"]}


class OpenCode(RealHost):
    def __init__(self, home, line):
        super().__init__(home)
        self.name, pattern, self.shell, self.path_key, self._delegate = LINES[line]
        self.is_second = line == "opencode2"
        self._program = installed(line, pattern)
        self._files = {}

    def install(self, ctx, api="openai-compatible", **settings):
        """Point the host at the scripted model, and wire ctx in."""
        options = {"baseURL": "@URL@/v1", "apiKey": KEY}
        provider = {"npm": f"@ai-sdk/{api}", "models": {"mock": _MODEL}, "options": options}
        path = self.home / ".config" / self.name / f"{self.name}.json"
        plugins.write_json(path, {**_SETTINGS, "provider": {"mock": provider}, **settings})
        ctx("install", self.name)
        self._files = {str(path): path.read_text(encoding="utf-8")}

    def play(self, turns, *arguments, **script):
        env = {f"{self.name.upper()}_DISABLE_MODELS_FETCH": "1", "npm_config_offline": "true"}
        flags = ["--standalone"] if self.is_second else []
        # The second line does not wait for servers to start.
        pause = {"tool": self.shell, "input": {"command": "sleep 1"}}
        command = [self._program, "run", *flags, *arguments]
        return self.run(command, turns, env, files=self._files, meanwhile=pause, **script)

    def delegation(self, call_id, prompt):
        kind = {"agent" if self.is_second else "subagent_type": "general"}
        return call(call_id, self._delegate, description="Look", prompt=prompt, **kind)
