"""The real Codex CLI."""

from rig.host import KEY, RealHost, installed

_SETTINGS = (
    "model_provider=mock",
    'model_providers.mock={name="mock",base_url="@URL@/v1",env_key="MOCK_KEY",wire_api="responses"}',
    *("analytics.enabled=false", "check_for_update_on_startup=false"),
    *("features.apps=false", "features.daemon_auto_start=false"),
)


class Codex(RealHost):
    def __init__(self, home):
        super().__init__(home)
        self.program = installed("codex", "@openai/codex-*/vendor/*/bin/codex")

    def play(self, *turns, words=("go",), settings=("features.plugins=false",)):
        """The commands are the tests' own, so they need no sandbox, which not every machine can give."""
        options = [word for setting in (*_SETTINGS, *settings) for word in ("-c", setting)]
        flags = ["--skip-git-repo-check", "--dangerously-bypass-hook-trust", "-s", "danger-full-access"]
        command = [self.program, *options, "exec", *flags, *words]
        return self.run(command, turns, {"MOCK_KEY": KEY}, asks_for_summary="CONTEXT CHECKPOINT")


def script(call_id, code):
    return {"id": call_id, "tool": "exec", "input": code}
