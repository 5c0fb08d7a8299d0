"""The real Copilot CLI."""

import json
import os

from rig.host import KEY, RealHost, call, installed
from support import ROOT


class Copilot(RealHost):
    def __init__(self, home):
        super().__init__(home)
        self.program = installed("copilot-cli", "@github/copilot-*/copilot")
        self.env = {
            "XDG_CACHE_HOME": str(ROOT / ".hosts/copilot-cli/cache"),  # where the program unpacks itself, once
            "COPILOT_OFFLINE": "true",
            "COPILOT_AUTO_UPDATE": "false",
        }

    def play(self, *turns, prompt="go", flags=()):
        model = {
            "COPILOT_PROVIDER_BASE_URL": "@URL@/v1",
            "COPILOT_PROVIDER_API_KEY": KEY,
            "COPILOT_MODEL": "claude-sonnet-4.5",
        }
        settings = self.home / ".copilot/config.json"
        if not settings.exists():
            settings.parent.mkdir(exist_ok=True)
            settings.write_text(json.dumps({"trustedFolders": [os.getcwd()]}), encoding="utf-8")
        command = [self.program, "-p", prompt, "--allow-all-tools", "--allow-all-paths", *flags]
        return self.run(command, turns, self.env | model)


def shell(call_id, command):
    return call(call_id, "bash", command=command, description="Run it", initial_wait=200)
