"""One-line hints that tell the model about ctx's own tools."""

from ctxsieve.conversation.context import HookContext
from ctxsieve.conversation.events import Reply
from ctxsieve.conversation.window import HINT, ShownResult

_AFTER_BIG_RESULT = "[ctx] That result was big. For output like it, use ctx_execute and print only what you need."
_FOR_SUBAGENTS = (
    "[ctx] Big results may reach you as digests with a ctx: handle. "
    "Get any part of one with ctx_show or ctx_search, and locate code with ctx_find."
)


def handle(context: HookContext, reply: Reply) -> None:
    """Brief a subagent, which inherits nothing that was injected."""
    if context.event.can_inject and context.event.has_ctx_tools:
        reply.add_context(context.count_injected(_FOR_SUBAGENTS))


def after_big_result(context: HookContext, reply: Reply) -> None:
    """For a result that cannot be replaced. The hint is given once between compactions."""
    is_big = context.event.limits.baseline > 2 * context.settings.sieve_threshold_bytes
    if is_big and context.event.has_ctx_tools and not any(row["source"] == HINT for row in context.window.rows):
        context.window.save(ShownResult(HINT))
        reply.add_context(context.count_injected(_AFTER_BIG_RESULT))
