"""One conversation's window over time, stacked by what it held."""

import time
from itertools import accumulate

from ctxsieve.conversation import recording
from ctxsieve.stats import charts, contents, wording
from ctxsieve.stats.charts import Mark
from ctxsieve.stats.spend import EXPIRY, MISSES, Spend, Step

_MAX_STEPS = 300
_READING_TOOLS = ("read", "read_file", "readfile", "view", "read_many_files")
_READS, _RESULTS, _REST = "file reads", "other tool results", "thinking, reminders and the rest"
# From the bottom up, each with its colour.
_LAYERS = {
    contents.PREFIX: "c0",
    contents.TEXT: "c2",
    contents.SUMMARIES: "c5",
    contents.CALLS: "c4",
    _READS: "c1",
    _RESULTS: "c3",
    _REST: "c6",
}
_MARKS = {"sweep": ("▼", "sweep"), "summary": ("◆", "summary"), "miss": ("✕", "cache miss")}


def colour_of(cause: str) -> str:
    return "miss" if cause in (EXPIRY, MISSES) else _LAYERS[_layer_of(cause)]


def legend() -> str:
    layers = (f"<span><i style='background:var(--{colour})'></i>{name}</span>" for name, colour in _LAYERS.items())
    marks = (f"<span class={style}>{sign} {name}</span>" for style, (sign, name) in _MARKS.items())
    return f"<div class=legend>{''.join(layers)}{''.join(marks)}</div>"


def draw(spend: Spend) -> str:
    count = len(spend.steps)
    changes = {name: [0.0] * (count + 1) for name in _LAYERS}
    for content in spend.contents:
        changes[_layer_of(content.cause)][content.first] += content.tokens
        changes[_layer_of(content.cause)][content.end] -= content.tokens
    stride = -(-count // _MAX_STEPS)
    layers = [(name, colour, [*accumulate(changes[name])][:count:stride]) for name, colour in _LAYERS.items()]
    marks = [
        Mark(index / count, style, _MARKS[style][0], f"{_MARKS[style][1]} at {_clock(step)}")
        for index, step in enumerate(spend.steps)
        if (style := _mark_of(step))
    ]
    ends = (f"request 1, {_clock(spend.steps[0])}", f"{count:,}, {_clock(spend.steps[-1])}")
    return charts.stacked_steps(layers, wording.tokens, ends, marks)


def _layer_of(cause: str) -> str:
    if cause.startswith(contents.RESULTS_OF):
        return _READS if cause.removeprefix(contents.RESULTS_OF).lower() in _READING_TOOLS else _RESULTS
    return cause if cause in _LAYERS else _REST


def _mark_of(step: Step) -> str:
    if step.request.follows:
        return "sweep" if step.request.follows == recording.SWEEP else "summary"
    return "miss" if step.miss else ""


def _clock(step: Step) -> str:
    return time.strftime("%m-%d %H:%M", time.localtime(step.request.time))
