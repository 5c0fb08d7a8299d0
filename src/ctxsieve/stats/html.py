"""The savings as one HTML file that loads nothing and runs nothing."""

import os
from html import escape

from ctxsieve.core import files
from ctxsieve.core.errors import CtxError
from ctxsieve.core.formatting import human_size
from ctxsieve.stats.totals import METHOD, TITLES, Counters, Totals, signed, summary
from ctxsieve.store import savings
from ctxsieve.store.project_store import Store

_DAYS = 30
_TITLE = "<title>ctx insight</title>"
_STYLE = """
:root { color-scheme: light dark; --gain: #2a8a57; --loss: #d1483b; --base: #8892a055; }
body { font: 15px/1.5 system-ui, sans-serif; max-width: 60rem; margin: 2rem auto; padding: 0 1rem; }
h2 { margin: 2rem 0 0; } p { margin: .2rem 0 .8rem; } .loss { color: var(--loss); } .quiet { opacity: .7; }
table { border-collapse: collapse; width: 100%; table-layout: fixed; }
th, td { padding: .25rem .5rem; text-align: right; border-bottom: 1px solid var(--base); overflow-wrap: anywhere; }
th:first-child, td:first-child { text-align: left; width: 24%; } .chart { width: 30%; }
.bar { height: .55rem; margin: 2px 0; background: var(--base); } .bar.gain { background: var(--gain); }
.bar.loss { background: var(--loss); } .wide td:first-child, .wide th:first-child { width: 40%; }
"""


def write(store: Store, scopes: dict[str, Totals], project: str, path: str = "") -> str:
    """Write the page, by default into the project's data folder, and return where it is."""
    parts = [f"<h1>ctx: {escape(os.path.basename(project))}</h1><p class=quiet>{escape(METHOD)}"]
    parts.append(" In each chart the grey bar is the baseline and the coloured one what was shown.</p>")
    for name, totals in scopes.items():
        loss = " class=loss" if totals.total.net < 0 else ""
        parts.append(f"<section id={name}><h2>{TITLES[name]}</h2><p{loss}>{summary(totals.total)}")
        parts.append(f"; {totals.cache_hits:,} fetch-cache hits</p>{_chart('Source', totals.ordered())}</section>")
    days = sorted(scopes["project"].days.items(), reverse=True)[:_DAYS]
    parts.append(f"<section id=days><h2>This project, by day</h2>{_chart('Day', days)}</section>")
    largest = [(label, Counters(1, 1, *sizes)) for label, *sizes in savings.largest_digests(store)]
    parts.append(f"<section id=largest class=wide><h2>Largest digests</h2>{_chart('Call', largest)}</section>")
    page = (
        "<!DOCTYPE html><html lang=en><meta charset=utf-8><meta name=viewport content='width=device-width'>"
        "<meta http-equiv=Content-Security-Policy content=\"default-src 'none'; style-src 'unsafe-inline'\">"
        f"{_TITLE}<style>{_STYLE}</style>{''.join(parts)}</html>\n"
    )
    if path and os.path.exists(path) and not _is_replaceable(path):
        raise CtxError(f"{path} exists and is not a page that ctx wrote; name another file")
    path = os.path.abspath(path or os.path.join(store.layout.folder, "insight.html"))
    files.replace_file(path, page.encode(errors="replace"))
    return path


def _is_replaceable(path: str) -> bool:
    if not os.path.isfile(path):
        return False
    with open(path, "rb") as file:
        head = file.read(1000)
    return not head or _TITLE.encode() in head


def _chart(title: str, rows: list[tuple[str, Counters]]) -> str:
    if not any(line.calls for _, line in rows):
        return "<p class=quiet>Nothing yet.</p>"
    scale = 100 / max(1, *(max(line.baseline, line.shown) for _, line in rows))
    out = [f"<table><tr><th>{title}<th>Calls<th>Baseline<th>Shown<th>Net<th class=chart>"]
    for name, line in rows:
        kind = "loss" if line.net < 0 else "gain"
        out.append(
            f"<tr><td>{escape(name)}<td>{line.calls:,}<td>{human_size(line.baseline)}<td>{human_size(line.shown)}"
            f"<td class={kind}>{signed(line.net)}<td>"
            f"<div class=bar style='width:{line.baseline * scale:.1f}%'></div>"
            f"<div class='bar {kind}' style='width:{line.shown * scale:.1f}%'></div>"
        )
    return "".join(out) + "</table>"
