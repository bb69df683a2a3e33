"""What a run of any tool gives, how it is timed, and where it is kept."""

import json
import os
import resource
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import NamedTuple

# The CPU seconds after which a peer that could go on is stopped.
CAP = 90.0


class Point(NamedTuple):
    """What a tool had reached after some CPU seconds. Loading has no quality."""

    seconds: float
    quality: float | None


@dataclass
class Run:
    points: list[Point]
    capped: bool = False

    def save(self, path: Path) -> None:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(json.dumps(asdict(self)))

    @staticmethod
    def load(path: Path) -> "Run":
        saved = json.loads(path.read_text())
        return Run([Point(*point) for point in saved["points"]], saved["capped"])


def work(path: str) -> Path:
    """A file among those that the benchmark makes."""
    return Path(os.environ["FACETRY_BENCH_WORK"], path)


def children_seconds() -> float:
    """The CPU seconds of all child processes that have ended."""
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime
