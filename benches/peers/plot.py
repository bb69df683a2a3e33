"""Quality against time, in one panel for each task and set."""

import math
from pathlib import Path

import matplotlib
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import FuncFormatter, NullFormatter

from runs import Run
from tasks import OURS, TASKS

COLUMNS = 6
# Colours that stay apart with colour blindness, and a shape for each as well.
STYLES = {
    OURS: ("#d55e00", "o"),
    "graph-tool": ("#009e73", "s"),
    "AutoClass": ("#56b4e9", "^"),
    "StepMix": ("#cc79a7", "v"),
    "PyKEEN": ("#0072b2", "D"),
}
# Text stays text, and the same results give the same file.
SVG = {"svg.fonttype": "none", "svg.hashsalt": "facetry", "font.size": 9}


def panel(axes: Axes, runs: dict[str, Run]) -> None:
    for tool, run in runs.items():
        colour, marker = STYLES[tool]
        seconds = [point.seconds for point in run.points]
        qualities = [point.quality or 0.0 for point in run.points]
        size, layer = (8, 3) if tool == OURS else (3.5 if len(seconds) > 1 else 6, 2)
        axes.plot(seconds, qualities, color=colour, marker=marker, ms=size, zorder=layer)
        if run.points[-1].quality is None:
            axes.annotate(
                "no answer", (seconds[-1], 0), (0, 7), textcoords="offset points", ha="right"
            )
    times = [math.log10(point.seconds) for run in runs.values() for point in run.points]
    top = max(point.quality or 0.0 for run in runs.values() for point in run.points)
    axes.set(xscale="log", ylim=(-0.06 * top, 1.1 * top))
    axes.set_xlim(10 ** math.floor(min(times) - 0.1), 10 ** (max(times) + 0.3))
    axes.xaxis.set_major_formatter(FuncFormatter(lambda seconds, _: f"{seconds:g}"))
    axes.xaxis.set_minor_formatter(NullFormatter())
    axes.spines[["top", "right"]].set_visible(False)
    axes.grid(color="#e8e8e8")


def draw(path: Path) -> None:
    cases = [(task, name) for task in TASKS if task.measure for name in task.sets]
    cases = [(task, name) for task, name in cases if len(task.runs(name)) > 1]
    if not cases:
        return
    rows = len(cases) // COLUMNS + 1
    with matplotlib.rc_context(SVG):
        figure = Figure((1.9 * COLUMNS, 2.0 * rows), layout="constrained")
        for place, (task, name) in enumerate(cases, 1):
            axes = figure.add_subplot(rows, COLUMNS, place)
            axes.set_title(f"{name}, {task.measure}", fontsize=9)
            panel(axes, task.runs(name))
        key = figure.add_subplot(rows, COLUMNS, len(cases) + 1)
        marks = [
            Line2D([], [], color=colour, marker=mark, ls="") for colour, mark in STYLES.values()
        ]
        key.legend(marks, STYLES, loc="center", frameon=False)
        key.set_axis_off()
        figure.supxlabel("CPU-seconds. Higher and further left is better.", fontsize=10)
        figure.savefig(path, metadata={"Date": None})
