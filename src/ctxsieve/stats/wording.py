"""Figures and remarks that the audit's text, the advice and the HTML page all use."""

import os

from ctxsieve.core.formatting import counted, printable, shorten, some
from ctxsieve.core.redaction import redact_text
from ctxsieve.hosts.registry import HOSTS
from ctxsieve.stats.audit import Audit, Conversation, Total
from ctxsieve.stats.simulation import Saving
from ctxsieve.stats.spend import CallCost


def tokens(count: float) -> str:
    for unit, scale in (("B", 1e9), ("M", 1e6), ("k", 1e3)):
        if abs(count) >= scale:
            return f"{count / scale:.1f}{unit}"
    return f"{count:.0f}"


def dollars(amount: float) -> str:
    return f"${amount:,.2f}"


def cost(total: Total) -> str:
    """A dash where no price is known, and a plus where some are missing."""
    if total.unpriced == total.requests:
        return "-"
    return dollars(total.dollars) + ("+" if total.unpriced else "")


def headline(audit: Audit) -> str:
    total = audit.total
    hosts = ", ".join(sorted({HOSTS[each.host].title for each in audit.conversations}))
    price = "" if total.unpriced == total.requests else f", {cost(total)} at API prices"
    scope = f"{counted(total.requests, 'request')} in {counted(len(audit.conversations), 'conversation')}"
    return f"{tokens(total.tokens)} tokens{price}: {scope} ({hosts})"


def saving(saved: Saving) -> str:
    amount = dollars(abs(saved.dollars)) if saved.before.dollars else f"{tokens(abs(saved.tokens))} tokens"
    verb = "saves" if saved.share >= 0 else "costs an extra"
    return f"{verb} {amount} ({abs(saved.share):.1%}) in {counted(saved.conversations, 'conversation')}"


def call_label(call: CallCost, conversation: Conversation) -> str:
    subject = call.subject.replace(os.path.join(conversation.project, ""), "") if conversation.project else call.subject
    return shorten(printable(f"{call.tool} {redact_text(subject)}"), 200)


def notes(audit: Audit) -> list[str]:
    found = []
    if audit.total.unpriced < audit.total.requests:
        found.append("Dollars are API list prices. If you have a subscription, they are not what you pay.")
    if models := audit.unpriced_models():
        names = some([printable(name) for name, _ in models.most_common()], 120)
        found.append(
            f"No price is known for {names}, so {counted(models.total(), 'request')} count in tokens only. "
            'You can give one in the settings, under [audit.prices."MODEL"].'
        )
    if (count := audit.undercounted_replies()) * 10 > audit.total.requests:
        found.append(
            f"Output counts are unreliable: {count:,} of the replies have far more text than their recorded tokens. "
            "The real cost of output was higher."
        )
    return [*found, "The totals are as recorded. Their split by cause and by call is estimated from the texts' sizes."]
