"""Applying the user's permission rules to the command inside `ctx run`, since the host sees only `ctx run`."""

from ctxsieve.conversation.context import HookContext
from ctxsieve.conversation.events import Reply
from ctxsieve.core import hook_deadline
from ctxsieve.core.errors import CtxError
from ctxsieve.core.paths import project_root
from ctxsieve.hosts.claude_code.config import permission_files
from ctxsieve.permissions.bash_rules import CommandRules, Denial
from ctxsieve.permissions.read_rules import ReadRules


def handle(context: HookContext, reply: Reply) -> None:
    event = context.event
    hook_deadline.extend(20)  # running out of time would let the command through
    sources = permission_files(event.project)
    rules = CommandRules(sources, ReadRules(sources, project_root(event.project)))
    try:
        denial = rules.judge_ctx_run(event.call.command, cwd=event.cwd, is_powershell=event.call.is_powershell)
    except CtxError as error:
        denial = Denial("unknown", str(error))
    if denial:
        reply.denial = f"[ctx] {denial.reason}"
        reply.may_ask = denial.kind != "deny"
