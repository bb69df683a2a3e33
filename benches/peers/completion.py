"""PyKEEN's ComplEx, stopped now and then to be ranked as `facetry eval` ranks."""

import contextlib
import functools
import gc
import logging
import sys
import time
from collections import defaultdict
from typing import Any, NamedTuple

import numpy as np
import torch
from pykeen.models import ComplEx
from pykeen.training import LCWATrainingLoop, SLCWATrainingLoop, TrainingCallback
from pykeen.triples import TriplesFactory

import sets
from runs import CAP, Point, Run

# The CPU seconds of loading and training at which the test facts are ranked.
STOPS = (1, 2, 4, 6, 8, 11, 16, 23, 32, 45, 64)
# As in `facetry eval`, an answer that ranks below this scores 0.
DEPTH = 100
QUERIES_A_BATCH = 256


class Settings(NamedTuple):
    dimensions: int
    batch: int
    rate: float
    # The standard deviation of the first embeddings.
    spread: float
    # The weight of the N3 regulariser.
    n3: float
    # For each fact. With none, each query is scored against every entity, which is "1-N".
    negatives: int | None = None
    cap: float = CAP


# The best of a few trials on each set. 1-N is too slow for those with 10,000 entities.
SETTINGS = {
    "kinships": Settings(128, 256, rate=0.01, spread=0.1, n3=0.01, cap=16),
    "umls": Settings(128, 256, rate=0.01, spread=0.1, n3=0.005, cap=16),
    "codex-s": Settings(128, 512, rate=0.02, spread=0.03, n3=0.02, cap=45),
    "wn18rr": Settings(32, 4096, rate=0.02, spread=0.03, n3=0.03, negatives=4, cap=45),
    "fb15k-237": Settings(32, 4096, rate=0.02, spread=0.1, n3=0.01, negatives=8),
    "planted-joint": Settings(24, 4096, rate=0.04, spread=0.2, n3=0.01, negatives=2),
    "planted-views": Settings(8, 4096, rate=0.05, spread=0.3, n3=0.005, negatives=2),
}


class Ranking:
    """The filtered MRR of a model over both arguments of the test facts."""

    def __init__(self, split: sets.Split, train: TriplesFactory) -> None:
        test = sets.rows(split.test)
        others = [row for path in split.filters for row in sets.rows(path)]
        # A fact with a term that was never learnt is dropped here, and so scores 0.
        self.test = train.map_triples(np.array(test))
        self.queries = 2 * len(test)
        true = torch.cat([train.mapped_triples, train.map_triples(np.array(test + others))])
        self.answers: dict[tuple[str | int, ...], list[int]] = defaultdict(list)
        for head, relation, tail in true.tolist():
            self.answers["head", relation, tail].append(head)
            self.answers["tail", head, relation].append(tail)

    @torch.no_grad()
    def mrr(self, model: ComplEx) -> float:
        total = 0.0
        for batch in self.test.split(QUERIES_A_BATCH):
            for side, given, wanted, predict in [
                ("head", batch[:, 1:], batch[:, :1], model.predict_h),
                ("tail", batch[:, :2], batch[:, 2:], model.predict_t),
            ]:
                scores = predict(given).numpy()
                own = np.take_along_axis(scores, wanted.numpy(), axis=1)
                for row, pair in zip(scores, given.tolist(), strict=True):
                    row[self.answers[side, *pair]] = -np.inf
                ranks = 1 + (scores > own).sum(axis=1) + (scores == own).sum(axis=1) / 2
                total += (1 / ranks[ranks <= DEPTH]).sum()
        model.train()
        return float(total / self.queries)


class Stopped(Exception):
    pass


class Curve(TrainingCallback):
    """Each point has the time of a run that ended there, with its one ranking."""

    def __init__(self, ranking: Ranking, start: float, cap: float) -> None:
        super().__init__()
        self.ranking, self.start = ranking, start
        self.points: list[Point] = []
        self.stops = [*(stop for stop in STOPS if stop < cap), cap]

    def post_batch(self, *_: Any, **__: Any) -> None:
        trained = time.process_time() - self.start
        if trained < self.stops[0]:
            return
        mrr = self.ranking.mrr(self.model)
        self.points.append(Point(time.process_time() - self.start, mrr))
        self.start = time.process_time() - trained
        self.stops = [stop for stop in self.stops if stop > trained]
        if not self.stops:
            raise Stopped


def pykeen(name: str, seed: int) -> Run:
    logging.disable(logging.WARNING)
    split, settings = sets.split(name), SETTINGS[name]
    # An optimiser imports much of torch when the first is made.
    torch.optim.Adam([torch.zeros(1)])
    # PyKEEN collects garbage as it trains, and would walk through all those imports each time.
    gc.freeze()
    small = functools.partial(torch.nn.init.normal_, std=settings.spread)
    start = time.process_time()
    train = TriplesFactory.from_labeled_triples(
        np.array(sets.rows(split.train)), create_inverse_triples=True
    )
    model = ComplEx(
        triples_factory=train,
        embedding_dim=settings.dimensions,
        entity_initializer=small,
        relation_initializer=small,
        loss="crossentropy",
        regularizer="powersum",
        regularizer_kwargs={"weight": settings.n3, "p": 3.0},
        random_seed=seed,
    )
    optimiser = torch.optim.Adam(model.parameters(), settings.rate)
    common = {"model": model, "triples_factory": train, "optimizer": optimiser}
    if settings.negatives:
        sampling = {"num_negs_per_pos": settings.negatives}
        loop = SLCWATrainingLoop(**common, negative_sampler_kwargs=sampling)
    else:
        loop = LCWATrainingLoop(**common)
    loop.automatic_memory_optimization = False
    curve = Curve(Ranking(split, train), start, settings.cap)
    with contextlib.suppress(Stopped):
        loop.train(
            train, sys.maxsize, settings.batch, use_tqdm=False, pin_memory=False, callbacks=curve
        )
    return Run(curve.points, capped=True)
