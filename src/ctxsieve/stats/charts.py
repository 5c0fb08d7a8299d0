"""Tables and charts as HTML and SVG, with no script. Every text that is passed in is escaped here.

A chart's labels are HTML around a stretched SVG, so that they keep their size on a narrow screen.
"""

import math
from collections.abc import Callable, Sequence
from html import escape
from typing import NamedTuple

_SIZE = 1000  # of the SVG's own coordinates, in both directions


class Row(NamedTuple):
    label: str
    figures: Sequence[str]
    size: float  # for its bar
    colour: str = "c1"


class Mark(NamedTuple):
    position: float  # from 0 to 1
    style: str
    sign: str
    title: str


def table(headings: Sequence[str], rows: Sequence[Row]) -> str:
    largest = max((row.size for row in rows), default=0) or 1
    lines = ["<table><tr>" + "".join(f"<th>{escape(heading)}" for heading in headings)]
    for row in rows:
        style = f"width:{100 * row.size / largest:.1f}%;background:var(--{row.colour})"
        bar = f"<div class=bar style='{style}'></div>" if row.size > 0 else ""
        lines.append(f"<tr><td>{escape(row.label)}{bar}" + "".join(f"<td>{escape(each)}" for each in row.figures))
    return "".join(lines) + "</table>"


def columns(bars: Sequence[tuple[str, float, str]], unit: Callable[[float], str]) -> str:
    """Each bar is its label, its value and its tooltip."""
    top = _round_up(max(value for _, value, _ in bars))
    width = _SIZE / max(len(bars), 7)
    left = (_SIZE - width * len(bars)) / 2
    shapes = []
    for index, (_, value, title) in enumerate(bars):
        height = _SIZE * value / top
        place = (
            f"x={left + (index + 0.1) * width:.1f} y={_SIZE - height:.1f} width={width * 0.8:.1f} height={height:.1f}"
        )
        shapes.append(f"<rect {place} fill=var(--c1)><title>{escape(title)}</title></rect>")
    return _chart(shapes, top, unit, (bars[0][0], bars[-1][0]), [])


def stacked_steps(
    layers: Sequence[tuple[str, str, Sequence[float]]],
    unit: Callable[[float], str],
    ends: tuple[str, str],
    marks: Sequence[Mark],
) -> str:
    """Each layer is its name, its colour and its value at each step, from the bottom up."""
    count = len(layers[0][2])
    top = _round_up(max(map(sum, zip(*(values for _, _, values in layers), strict=True))))
    heights = [0.0] * count
    shapes: list[str] = []
    for name, colour, values in layers:
        heights = [height + value for height, value in zip(heights, values, strict=True)]
        steps = (
            f"V{_SIZE * (1 - height / top):.0f}H{_SIZE * index / count:.0f}" for index, height in enumerate(heights, 1)
        )
        if any(values):  # each is drawn from the floor, behind those below it
            path = f"M0 {_SIZE}{''.join(steps)}V{_SIZE}Z"
            shapes.insert(0, f"<path d='{path}' fill=var(--{colour})><title>{escape(name)}</title></path>")
    return _chart(shapes, top, unit, ends, marks)


def _chart(
    shapes: list[str], top: float, unit: Callable[[float], str], ends: tuple[str, str], marks: Sequence[Mark]
) -> str:
    grid = "".join(f"<line x2={_SIZE} y1={y} y2={y} />" for y in (1, _SIZE // 2))
    svg = f"<svg viewBox='0 0 {_SIZE} {_SIZE}' preserveAspectRatio=none role=img>{grid}{''.join(shapes)}</svg>"
    marked = "".join(
        f"<span class='mark {mark.style}' style='left:{100 * mark.position:.1f}%' data-sign={mark.sign} "
        f"title='{escape(mark.title)}'></span>"
        for mark in marks
    )
    y_axis = "".join(f"<span>{escape(unit(value))}</span>" for value in (top, top / 2, 0))
    x_axis = "".join(f"<span>{escape(label)}</span>" for label in dict.fromkeys(ends))
    plot = f"<div class=plot>{svg}{marked}</div>"
    return f"<div class=chart><div class='axis y'>{y_axis}</div>{plot}<div class='axis x'>{x_axis}</div></div>"


def _round_up(value: float) -> float:
    """The top of an axis: a round number that also halves into one."""
    if value <= 0:
        return 1
    scale = 10.0 ** math.floor(math.log10(value))
    return next(step * scale for step in (1, 1.2, 1.6, 2, 3, 4, 5, 6, 8, 10) if step * scale >= value * 0.999)
