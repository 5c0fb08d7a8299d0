"""The audit, the advice and ctx's savings as one HTML file that loads nothing and runs nothing."""

import os
from datetime import date, timedelta
from html import escape
from importlib import resources

from ctxsieve.core import files
from ctxsieve.core.errors import CtxError
from ctxsieve.core.formatting import counted, human_size
from ctxsieve.hosts.registry import HOSTS
from ctxsieve.stats import charts, totals, window_chart, wording
from ctxsieve.stats.advice import advise
from ctxsieve.stats.audit import Audit, Conversation, Selection, Total
from ctxsieve.stats.charts import Row
from ctxsieve.store import savings
from ctxsieve.store.project_store import Store

_TITLE = "<title>ctx insight</title>"
_DAYS = 60
_ROWS = 10
_CONVERSATIONS = 200
_OPEN_CONVERSATIONS = 3


def write(store: Store, audit: Audit, selection: Selection, path: str = "") -> str:
    """Write the page, by default into the project's data folder, and return where it is."""
    if path and os.path.exists(path) and not _is_replaceable(path):
        raise CtxError(f"{path} exists and is not a page that ctx wrote; name another file")
    scope = os.path.basename(selection.project)
    parts = [f"<h1>Where the tokens went{f' in {escape(scope)}' if scope else ''}</h1>"]
    if audit.total.requests:
        parts += [_overview(audit), f"<div class=pair>{_causes(audit)}{_days(audit)}</div>"]
        parts += [_windows(audit), _calls(audit), _advice(audit, store)]
    else:
        parts.append(
            "<p class=quiet>No transcript with recorded usage was found. <code>--all-projects</code> looks further."
        )
    parts.append(_savings(store, selection.conversation, must_exist=not audit.conversations))
    style = resources.files(__package__).joinpath("insight.css").read_text(encoding="utf-8")
    page = (
        "<!DOCTYPE html><html lang=en><meta charset=utf-8><meta name=viewport content='width=device-width'>"
        "<meta http-equiv=Content-Security-Policy content=\"default-src 'none'; style-src 'unsafe-inline'\">"
        f"{_TITLE}<style>{style}</style>{''.join(parts)}</html>\n"
    )
    path = os.path.abspath(path or os.path.join(store.layout.folder, "insight.html"))
    files.replace_file(path, page.encode(errors="replace"))
    return path


def _is_replaceable(path: str) -> bool:
    if not os.path.isfile(path):
        return False
    with open(path, "rb") as file:
        head = file.read(1000)
    return not head or _TITLE.encode() in head


def _section(name: str, title: str, body: str) -> str:
    return f"<section id={name}><h2>{title}</h2>{body}</section>"


def _quiet(text: str) -> str:
    return f"<p class=quiet>{escape(text)}</p>"


def _overview(audit: Audit) -> str:
    total = audit.total
    figures = {
        "at API prices": wording.cost(total),
        "tokens": wording.tokens(total.tokens),
        f"requests in {counted(len(audit.conversations), 'conversation')}": f"{total.requests:,}",
        "of input came from the cache": f"{total.usage.cache_read / max(1, total.usage.context):.0%}",
    }
    tiles = "".join(f"<div><b>{figure}</b><span class=quiet>{name}</span></div>" for name, figure in figures.items())
    return f"<section id=overview><div class=figures>{tiles}</div></section>{_quiet(' '.join(wording.notes(audit)))}"


def _causes(audit: Audit) -> str:
    rows = []
    for cause, amount in [*audit.by_cause().items()][:_ROWS]:
        share = audit.share_of(amount)
        figure = wording.dollars(amount.dollars) if audit.is_priced else wording.tokens(amount.tokens)
        rows.append(Row(cause, [figure, f"{share:.0%}"], share, window_chart.colour_of(cause)))
    return _section("causes", "By cause", charts.table([], rows))


def _days(audit: Audit) -> str:
    days = {date.fromisoformat(day): total for day, total in audit.by_day().items() if day[0].isdigit()}
    if not days:
        return ""
    count = min(_DAYS, (max(days) - min(days)).days + 1)
    is_priced = audit.is_priced
    bars = []
    for day in (max(days) - timedelta(ago) for ago in reversed(range(count))):
        total = days.get(day, Total())
        title = f"{day}: {wording.cost(total)}, {wording.tokens(total.tokens)} tokens"
        bars.append((str(day), total.dollars if is_priced else total.tokens, title))
    return _section("days", "By day", charts.columns(bars, wording.dollars if is_priced else wording.tokens))


def _windows(audit: Audit) -> str:
    conversations = [each for each in audit.by_cost() if each.main.steps]
    drawn = [_window(each, index < _OPEN_CONVERSATIONS) for index, each in enumerate(conversations[:_CONVERSATIONS])]
    if len(conversations) > _CONVERSATIONS:
        drawn.append(_quiet(f"{len(conversations) - _CONVERSATIONS:,} cheaper ones are not drawn."))
    return _section("windows", "Each conversation's window, costliest first", window_chart.legend() + "".join(drawn))


def _window(conversation: Conversation, is_open: bool) -> str:
    total = conversation.total
    facts = [HOSTS[conversation.host].title, conversation.id[:8], f"{wording.tokens(total.tokens)} tokens"]
    if subagents := len({spend.recording.agent for spend in conversation.agents} - {""}):
        facts.append(f"with {counted(subagents, 'subagent')}, not drawn")
    about = f"<span class=quiet>{escape(' · '.join(facts))}</span>"
    summary = f"<summary><b>{wording.cost(total)}</b> {escape(conversation.title)} {about}</summary>"
    return f"<details{' open' if is_open else ''}>{summary}{window_chart.draw(conversation.main)}</details>"


def _calls(audit: Audit) -> str:
    rows = []
    for call, conversation in audit.costliest_calls(_ROWS):
        figures = [
            wording.tokens(call.size),
            f"{call.requests:,}",
            wording.dollars(call.dollars) if call.dollars else "-",
        ]
        rows.append(Row(wording.call_label(call, conversation), figures, call.size * call.requests))
    about = _quiet("A call and its result are sent again with every later request.")
    return _section("calls", "Costliest calls", about + charts.table(["", "tokens", "requests", "cost"], rows))


def _advice(audit: Audit, store: Store) -> str:
    try:
        found = advise(audit, store.settings)
    except CtxError as error:
        return _section("advice", "Advice", _quiet(f"None could be worked out: {error}"))
    items = [
        f"<article><h3>{escape(advice.title)}</h3><p class=gain>Simulated, it {wording.saving(advice.saving)}.</p>"
        f"<p>{escape(advice.evidence)}</p>{_quiet(f'The price: {advice.price}')}</article>"
        for advice in found
    ]
    ending = "Run ctx tune to see each change and decide." if found else "These conversations suggest no change."
    return _section("advice", "Advice", "".join(items) + _quiet(ending))


def _savings(store: Store, session: str, must_exist: bool) -> str:
    """`must_exist` says that no transcript has vouched for the conversation's name."""
    try:
        counters = totals.Totals().add_store(store, savings.session_named(store, session) if session else None)
    except CtxError:
        if must_exist:
            raise
        return ""
    if not counters.sources:
        return ""
    rows = [
        Row(source, [human_size(line.baseline), human_size(line.shown), totals.signed(line.net)], line.net, "gain")
        for source, line in counters.ordered()
    ]
    body = f"<p>A {totals.summary(counters.total)}.</p>{charts.table(['', 'before', 'shown', 'net'], rows)}"
    title = f"What ctx has kept out of the window in this {'conversation' if session else 'project'}"
    return _section("savings", title, body + _quiet(totals.METHOD))
