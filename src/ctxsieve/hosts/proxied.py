"""The hosts whose hooks cannot shorten other MCP servers' results, so that `ctx install --proxy-mcp` serves them."""

from collections.abc import Callable
from typing import NamedTuple

from ctxsieve.hosts import payloads
from ctxsieve.hosts.qwen import config as qwen


class Delivery(NamedTuple):
    """What a host does with an MCP result. The defaults are for one that is not known."""

    max_bytes: int = 1_000_000  # the most that it passes on uncut
    preview: int = 0  # what it passes on of a bigger result
    sends_text_too: bool = False  # beside `structuredContent`; if that is not known, no saving is counted there
    runs_scripts: Callable[[str | None], bool] = lambda project: False  # which would have to parse a digest

    def baseline(self, size: int) -> int:
        """How much of `size` bytes the model gets without ctx."""
        if not self.preview:
            return payloads.assumed_shell_baseline("", size, failed=False)
        return size if size <= self.max_bytes else self.preview


PROXIED = {
    "qwen-code": Delivery(25_000, 2_500, sends_text_too=True, runs_scripts=qwen.is_in_code_mode),
    "kimi": Delivery(50_000, 5_800, sends_text_too=True),
    "vscode-copilot": Delivery(8_192, 500),
    **dict.fromkeys(
        ["antigravity", "antigravity-cli", "claude-desktop", "jetbrains-copilot", "kiro", "windsurf", "zed"], Delivery()
    ),
}
