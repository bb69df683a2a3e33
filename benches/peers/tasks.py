"""Which tools meet on which sets."""

from dataclasses import dataclass
from pathlib import Path

from runs import Run, work

OURS = "facetry"


@dataclass(frozen=True)
class Task:
    # Also the module that runs the peers, and the function of `ours` that runs facetry.
    name: str
    measure: str | None
    peers: tuple[str, ...]
    sets: tuple[str, ...]

    def result(self, name: str, tool: str) -> Path:
        return work(f"results/{self.name}/{name}/{tool}.json")

    def runs(self, name: str) -> dict[str, Run]:
        """The kept results on one set, by tool."""
        paths = {tool: self.result(name, tool) for tool in (OURS, *self.peers)}
        return {tool: Run.load(path) for tool, path in paths.items() if path.exists()}


PLANTED = ("planted-joint", "planted-views")
TABLES = ("zoo", "soybean", "mushroom", "iris", "penguins")
SPLITS = ("kinships", "umls", "codex-s", "wn18rr", "fb15k-237")
TASKS = (
    Task("features", "NMI", ("graph-tool",), (*PLANTED, "family", "alyawarra")),
    Task("mixtures", "ARI", ("AutoClass", "StepMix"), ("planted-mixture", *TABLES)),
    Task("completion", "MRR", ("PyKEEN",), (*PLANTED, *SPLITS)),
    Task("loading", None, ("pyoxigraph",), (*PLANTED, "planted-mixture", "fb15k-237", "skewed-1m")),
)
