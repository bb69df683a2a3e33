"""Prints the kept results as a Markdown table, and draws them.

Usage: report.py PLOT
"""

import sys
from pathlib import Path
from statistics import fmean

from plot import draw
from runs import Point, Run
from tasks import OURS, TABLES, TASKS, Task

# Qualities within this share of each other count as equal.
TIE = 0.01
# facetry's aim is to be this many times as fast as a peer, at equal or better quality.
AIM = 2.0


def worse(quality: float | None, than: float | None) -> bool:
    return quality is not None and than is not None and quality < than - TIE * abs(than)


def figures(point: Point) -> str:
    seconds = f"{point.seconds:.{2 if point.seconds < 1 else 1 if point.seconds < 20 else 0}f}"
    if point.quality is None:
        return seconds
    quality = f"{point.quality:.{4 if 0 < point.quality < 0.1 else 3}f}"
    return f"{quality.removeprefix('0')}; {seconds}"


def compare(ours: Point, peer: Run) -> list[str]:
    """The peer's figures, the ratio of the times, and how facetry falls short of its aim.

    The peer's time is that at which it first matched facetry, or else that of its whole run.
    """
    top, end = max(peer.points, key=lambda point: point.quality or 0.0), peer.points[-1]
    matched = next((p for p in peer.points if not worse(p.quality, ours.quality)), None)
    if ours.quality is not None and top.quality is None:
        matched, shown = None, f"no answer; {end.seconds:.0f}"
    elif matched and matched != top:
        shown = f"{figures(matched)}, later {figures(top)}"
    else:
        shown = figures(matched or Point(end.seconds, top.quality))
    ratio = (matched or end).seconds / ours.seconds
    unfinished = peer.capped and not matched
    faults = {
        "**worse**": worse(ours.quality, top.quality),
        "**slower**": ratio < 1,
        ("twice not shown" if unfinished else "under twice"): 1 <= ratio < AIM,
    }
    return [
        shown + (", capped" if unfinished else ""),
        ("over " if unfinished else "") + f"{ratio:.{2 if ratio < 1 else 1 if ratio < 10 else 0}f}",
        ", ".join(fault for fault, found in faults.items() if found),
    ]


def table(task: Task) -> list[list[str]]:
    runs = {name: task.runs(name) for name in task.sets}
    rows = []
    for peer in task.peers:
        met = {name: pair for name, pair in runs.items() if OURS in pair and peer in pair}
        for name, pair in met.items():
            ours = pair[OURS].points[-1]
            title = f"{peer}, {task.measure}" if task.measure else peer
            rows.append([title, f"`{name}`", figures(ours), *compare(ours, pair[peer])])
        if met.keys() >= set(TABLES):
            means = [
                fmean(met[name][tool].points[-1].quality or 0.0 for name in TABLES)
                for tool in (OURS, peer)
            ]
            shown = [f"{mean:.3f}".removeprefix("0") for mean in means]
            rows.append([title, "Mean of the five real tables", *shown, "", ""])
    return rows


def main() -> None:
    header = ["Peer", "Set", "facetry", "The peer", "Times as fast", "Falls short"]
    print(f"| {' | '.join(header)} |")
    print("|" + "---|" * len(header))
    above = None
    for title, *cells in (row for task in TASKS for row in table(task)):
        print(f"| {' | '.join(['' if title == above else title, *cells])} |")
        above = title
    draw(Path(sys.argv[1]))


if __name__ == "__main__":
    main()
