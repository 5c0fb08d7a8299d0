"""Claude Code."""

from ctxsieve.core import hook_deadline, launcher, settings
from ctxsieve.hosts import spec
from ctxsieve.hosts.claude_code import config, exit_trap, module, planning_tools
from ctxsieve.hosts.claude_code.protocol import NAME
from ctxsieve.installer import edits, plan
from ctxsieve.installer.json_edit import JsonText

# Each event, and the tools that it is wanted for.
HOOKS = {
    **dict.fromkeys(["SessionStart", "SessionEnd", "PreCompact", "UserPromptSubmit", "SubagentStart", "Stop"]),
    "PreToolUse": "Bash|PowerShell|Monitor|Edit|MultiEdit|Write|NotebookEdit|WebFetch|mcp__.*__ctx_.*",
    "PostToolUse": "|".join(
        ["Bash|PowerShell|Read|Grep|Glob|WebFetch|Edit|MultiEdit|Write|NotebookEdit|mcp__.*", *planning_tools.READERS]
    ),
    "PostToolUseFailure": "Bash|PowerShell|mcp__.*",
}
# ctx_read too, since it obeys this host's own Read rules.
_ALLOWED = [f"mcp__{spec.SERVER_NAME}__{tool}" for tool in (*spec.READ_ONLY_TOOLS, "ctx_read")]
_ALLOW = ["permissions", "allow"]


def _edits(project: str | None) -> list[edits.ConfigEdit]:
    file = config.settings_file(project)
    line = launcher.hook_line(NAME, on_windows=launcher.EITHER)
    groups = edits.hook_groups(line, HOOKS, timeout=hook_deadline.HOST_TIMEOUT)
    hooks = edits.hooks(file, NAME, groups)
    rules = edits.in_json(file, _allow, lambda document: _disallow(document, plan.original_text(file)))

    def remove(text: str) -> str:
        rest = hooks.remove(text)
        return text if rest == text else rules.remove(rest)  # in a file without ctx's hooks, the rules are the user's

    # The server comes first, so that an install cut short never gives digests without ctx_show.
    return [
        spec.server(config.servers_file(project), alwaysLoad=None),  # 0.1.0 set it; now ctx_show asks for that itself
        edits.ConfigEdit(file, lambda text: rules.add(hooks.add(text)), remove),
        *module.files(project),
    ]


def _allow(document: JsonText) -> None:
    for rule in _ALLOWED:
        if rule not in document.get(_ALLOW, list):
            document.append(_ALLOW, rule)


def _disallow(document: JsonText, original: str) -> None:
    """A rule that was in the `original` file, from before the install, is the user's."""
    for rule in _ALLOWED:
        if f'"{rule}"' in original and launcher.ENTRY not in original:
            continue
        while rule in (allowed := document.get(_ALLOW, list)):
            document.remove([*_ALLOW, allowed.index(rule)])


def _steps(project: str | None) -> list[str]:
    if not settings.load(project).sieve_exit_trap:
        failing = "are left as they are (sieve.exit_trap is off)"
    elif exit_trap.works():
        failing = "are digested too: the exit trap passed its self-test"
    else:
        failing = "are left as they are: the exit trap's self-test does not pass here"
    approve = [f'Approve the project\'s MCP server "{spec.SERVER_NAME}" when Claude Code asks.'] if project else []
    return ["Restart Claude Code to begin.", *approve, f"Failing commands {failing}."]


HOST = spec.Host(
    name=NAME,
    title="Claude Code",
    tested_version="2.1.358",
    programs=("claude",),
    folder=config.config_folder,
    edits_for=_edits,
    capabilities=spec.Capabilities(
        sieve="yes", folding="yes", capture="yes", restore="yes", pointers="yes", history="yes"
    ),
    steps=_steps,
    status_line_file=config.settings_file,
    hooks_off_when={"disableAllHooks": True},
    sweeps_by_module=True,
    sandbox_setting="sandbox.enabled",
    other_project_files=(".claude/settings.local.json",),
    # In .claude.json these hold the paths of past projects, and a folder may have any name.
    history_pattern=r'(?ms)^ {2}"(?:projects|githubRepoPaths|skillUsage)": \{\n.*?^ {2}\}',
)
