"""Runs tools on sets, and keeps each result.

Usage: measure.py [WORD...]

A word is a tool, a task or a set. Where none of one sort is named, all of that sort are run.
"""

import importlib
import sys
from collections.abc import Callable, Iterable
from statistics import fmean

from runs import Point, Run
from tasks import OURS, TASKS, Task

# A run of fewer CPU seconds than this is repeated with other seeds, and the means are kept.
SHORT = 2.0
SEEDS = 5


def runner(task: Task, tool: str) -> Callable[[str, int], Run]:
    """Imported only when needed, as some peers take many seconds over that."""
    module, function = ("ours", task.name) if tool == OURS else (task.name, tool)
    return getattr(importlib.import_module(module), function.lower().replace("-", "_"))


def measure(task: Task, name: str, tool: str) -> Run:
    run = runner(task, tool)
    first = run(name, 0)
    if first.points[-1].seconds >= SHORT:
        return first
    ends = [first.points[-1], *(run(name, seed).points[-1] for seed in range(1, SEEDS))]
    qualities = [end.quality for end in ends if end.quality is not None]
    return Run([Point(fmean(end.seconds for end in ends), fmean(qualities) if qualities else None)])


def main() -> None:
    words = {word.lower() for word in sys.argv[1:]}

    def chosen(names: Iterable[str]) -> set[str]:
        every = set(names)
        named = {name for name in every if name.lower() in words}
        words.difference_update(name.lower() for name in named)
        return named or every

    tasks = chosen(task.name for task in TASKS)
    names = chosen(name for task in TASKS for name in task.sets)
    tools = chosen(tool for task in TASKS for tool in (OURS, *task.peers))
    if words:
        sys.exit(f"not a tool, a task or a set: {', '.join(sorted(words))}")
    for task in TASKS:
        for name in task.sets:
            for tool in (OURS, *task.peers):
                if task.name in tasks and name in names and tool in tools:
                    run = measure(task, name, tool)
                    run.save(task.result(name, tool))
                    print(task.name, name, tool, run.points[-1], file=sys.stderr)


if __name__ == "__main__":
    main()
