"""graph-tool's stochastic block model, with a layer for each predicate."""

import multiprocessing
import signal
import time
import warnings
from multiprocessing.connection import Connection

import numpy as np

import sets
from runs import CAP, Point, Run

# The base package warns that it cannot draw.
with warnings.catch_warnings(action="ignore"):
    import graph_tool.all as gt

# Of the four variants of the model, the one that did best. The planted sets have even degrees.
VARIANT = {"layers": True, "deg_corr": False}
VARIANTS = {"alyawarra": {"layers": False, "deg_corr": True}}


def graph_tool(name: str, seed: int) -> Run:
    """The search is one call with no early results, so at the cap its process ends with none."""
    receiver, sender = multiprocessing.Pipe(duplex=False)
    process = multiprocessing.get_context("fork").Process(target=search, args=(name, seed, sender))
    process.start()
    process.join()
    if process.exitcode == -signal.SIGPROF:
        return Run([Point(CAP, None)], capped=True)
    if process.exitcode != 0:
        raise RuntimeError(f"graph-tool ended with status {process.exitcode}")
    return Run([receiver.recv()])


def search(name: str, seed: int, sender: Connection) -> None:
    # graph-tool takes a seed of 0 to mean none.
    gt.seed_rng(seed + 1)
    np.random.seed(seed)
    signal.setitimer(signal.ITIMER_PROF, CAP)
    start = time.process_time()
    entities: dict[str, int] = {}
    predicates: dict[str, int] = {}
    edges = [
        (number(entities, subject), number(entities, object_), number(predicates, predicate))
        for subject, predicate, object_ in sets.rows(sets.triples(name))
    ]
    graph = gt.Graph(np.array(edges), eprops=[("predicate", "int")])
    model = {"ec": graph.ep.predicate, **VARIANTS.get(name, VARIANT)}
    state = gt.minimize_blockmodel_dl(graph, state=gt.LayeredBlockState, state_args=model)
    seconds = time.process_time() - start
    blocks = dict(zip(entities, state.get_blocks().a.tolist(), strict=True))
    sender.send(Point(seconds, sets.nmi(name, blocks)))


def number(numbers: dict[str, int], term: str) -> int:
    return numbers.setdefault(term, len(numbers))
