"""An audit as text and as JSON."""

from collections.abc import Iterable

from ctxsieve.core.formatting import counted, printable, shorten
from ctxsieve.stats import totals, wording
from ctxsieve.stats.audit import Audit, Total
from ctxsieve.stats.estimates import Estimates
from ctxsieve.stats.simulation import Saving

_DAYS = 14
_ROWS = 10
_CAUSES = 12
_CALLS_IN_JSON = 50
_LABEL_WIDTH = 64


def usage_text(audit: Audit) -> str:
    if not audit.total.requests:
        return f"{counted(len(audit.conversations), 'conversation')}, with no usage recorded."
    usage = audit.total.usage
    kinds = {"input": usage.input, "cache read": usage.cache_read, "cache write": usage.cache_write}
    counts = ", ".join(f"{name} {count:,}" for name, count in (kinds | {"output": usage.output}).items())
    by_cost = [(f"{each.id[:8]} {each.title}", each.total) for each in audit.by_cost()]
    sections = [
        [wording.headline(audit), f"Tokens: {counts}"],
        _causes(audit),
        _totals("By day", [*audit.by_day().items()][::-1], _DAYS, audit),
        _totals("By project", [*audit.by_project().items()], _ROWS, audit),
        _totals("By conversation", by_cost, _ROWS, audit),
        _calls(audit),
        wording.notes(audit),
    ]
    return "\n\n".join("\n".join(section) for section in sections if section)


def estimates_text(estimates: Estimates) -> str:
    rows = ["", "With ctx (simulated, each on its own):"]
    if estimates.history:
        rows.append(f"  history {wording.saving(estimates.history)}, with {counted(estimates.history.sweeps, 'sweep')}")
    if estimates.sieve:
        rows.append(f"  the sieve {wording.saving(estimates.sieve)}")
    if (replay := estimates.replay).conversations:
        rows += [
            f"The sieve, on tool results: {totals.summary(replay.totals.total)}",
            *totals.table(replay.totals)[:-1],
        ]
        rows.append("Follow-ups are estimated, and a lower bound.")
    else:
        rows.append("  the sieve can be simulated only on Claude Code's transcripts")
    return "\n".join([*rows, "`ctx tune` looks for settings that would save more."])


def as_json(audit: Audit, estimates: Estimates | None) -> dict[str, object]:
    priced = audit.total.unpriced < audit.total.requests
    document: dict[str, object] = {
        "conversations": len(audit.conversations),
        "usage": _figures(audit.total),
        "by_day": {day: _figures(total) for day, total in audit.by_day().items()},
        "by_project": {project: _figures(total) for project, total in audit.by_project().items()},
        "by_conversation": [
            {"id": each.id, "host": each.host, "project": each.project, "title": each.title, **_figures(each.total)}
            for each in audit.by_cost()
        ],
        "by_cause": {
            cause: {"tokens": round(amount.tokens), "cost_usd": round(amount.dollars, 6) if priced else None}
            for cause, amount in audit.by_cause().items()
        },
        "costliest_calls": [
            {
                "call": wording.call_label(call, conversation),
                "conversation": conversation.id,
                "size_tokens": round(call.size),
                "requests": call.requests,
                "cost_usd": round(call.dollars, 6) if call.dollars else None,
            }
            for call, conversation in audit.costliest_calls(_CALLS_IN_JSON)
        ],
        "notes": wording.notes(audit),
    }
    if estimates:
        document["simulated"] = {"sieve": saving_json(estimates.sieve), "history": saving_json(estimates.history)}
        document["replayed_conversations"] = estimates.replay.conversations
        document |= {"context_bytes": dict(estimates.replay.context), **estimates.replay.totals.as_json()}
    return document


def saving_json(saving: Saving | None) -> dict[str, object] | None:
    if not saving:
        return None
    dollars = round(saving.dollars, 6) if saving.before.dollars else None
    saved = {"saved_tokens": round(saving.tokens), "saved_usd": dollars, "share": round(saving.share, 4)}
    return {"conversations": saving.conversations, **saved}


def _figures(total: Total) -> dict[str, object]:
    usage = total.usage
    return {
        "requests": total.requests,
        "input_tokens": usage.input,
        "cache_read_tokens": usage.cache_read,
        "cache_write_tokens": usage.cache_write,
        "output_tokens": usage.output,
        "cost_usd": round(total.dollars, 6) if total.unpriced < total.requests else None,
        "unpriced_requests": total.unpriced,
    }


def _table(title: str, headings: Iterable[str], rows: list[tuple[str, ...]], left_out: int = 0) -> list[str]:
    """Each row is its figures and then its label, which may be of any width."""
    lines = [f"{title}:", "".join(f"{heading:>11}" for heading in headings)]
    for *figures, label in rows:
        lines.append("".join(f"{figure:>11}" for figure in figures) + f"  {shorten(printable(label), _LABEL_WIDTH)}")
    if left_out > 0:
        lines.append(f"  and {left_out:,} more, in --json")
    return lines if rows else []


def _totals(title: str, named: list[tuple[str, Total]], limit: int, audit: Audit) -> list[str]:
    rows: list[tuple[str, ...]] = []
    for name, total in named[:limit]:
        share = audit.share_of(total)
        rows.append((wording.cost(total), wording.tokens(total.tokens), f"{share:.0%}", name))
    return _table(title, ("cost", "tokens", "share"), rows, len(named) - limit)


def _causes(audit: Audit) -> list[str]:
    causes = audit.by_cause()
    rows: list[tuple[str, ...]] = []
    for cause, amount in [*causes.items()][:_CAUSES]:
        cost = wording.dollars(amount.dollars) if audit.is_priced else "-"
        rows.append((cost, wording.tokens(amount.tokens), f"{audit.share_of(amount):.0%}", cause))
    return _table("By cause", ("cost", "tokens", "share"), rows, len(causes) - _CAUSES)


def _calls(audit: Audit) -> list[str]:
    rows: list[tuple[str, ...]] = []
    for call, conversation in audit.costliest_calls(_ROWS):
        cost = wording.dollars(call.dollars) if call.dollars else "-"
        label = f"{conversation.id[:8]} {wording.call_label(call, conversation)}"
        rows.append((cost, wording.tokens(call.size), f"{call.requests:,}", label))
    return _table("Costliest calls, by size times the requests that carried them", ("cost", "size", "requests"), rows)
