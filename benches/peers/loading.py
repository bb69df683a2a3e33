"""pyoxigraph's bulk load into a store on disk."""

import tempfile
import time

from pyoxigraph import Store

import sets
from runs import Point, Run


def pyoxigraph(name: str, _seed: int) -> Run:
    file = sets.ntriples(name)
    with tempfile.TemporaryDirectory() as folder:
        start = time.process_time()
        store = Store(folder)
        store.bulk_load(path=file)
        seconds = time.process_time() - start
        del store
    return Run([Point(seconds, None)])
