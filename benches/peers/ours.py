"""facetry's side of each task: whole commands, from their start to their exit."""

import json
import os
import subprocess
import tempfile
from collections import defaultdict
from pathlib import Path
from typing import Any

import psutil

import sets
from runs import Point, Run, children_seconds

BINARY = os.environ["FACETRY_BIN"]
# None of the settings of whoever runs the benchmark.
ENVIRONMENT = {name: text for name, text in os.environ.items() if not name.startswith("FACETRY_")}


def facetry(*args: str | Path) -> tuple[float, bytes]:
    """The CPU seconds of a command, and its output."""
    start = children_seconds()
    output = subprocess.check_output([BINARY, *args, "--json"], env=ENVIRONMENT)
    return children_seconds() - start, output


def learn(seed: int, *args: str | Path) -> tuple[float, Any]:
    seconds, output = facetry(*args, "--threads", "1", "--seed", str(seed))
    return seconds, json.loads(output)


def features(name: str, seed: int) -> Run:
    seconds, found = learn(seed, "discover", sets.triples(name), "--learners=features", "--members")
    vectors = defaultdict(list)
    for kind in found["kinds"]:
        values = [value for feature in kind["features"] for value in feature["values"]]
        for concept in [kind, *values]:
            for member in concept["members"]:
                vectors[member].append(concept["id"])
    classes = {member: tuple(vector) for member, vector in vectors.items()}
    return Run([Point(seconds, sets.nmi(name, classes))])


def mixtures(name: str, seed: int) -> Run:
    table = sets.data(name, "table.csv")
    seconds, found = learn(seed, "discover", table, "--learners=models", "--members")
    best = found["models"][0]["classes"]
    classes = {member: each["id"] for each in best for member in each["members"]}
    return Run([Point(seconds, sets.ari(name, classes))])


def completion(name: str, seed: int) -> Run:
    train, test, filters = sets.split(name)
    files = [f"--train={train}", f"--test={test}", *(f"--filter={path}" for path in filters)]
    seconds, report = learn(seed, "eval", *files)
    return Run([Point(seconds, report["mrr"])])


def loading(name: str, _seed: int) -> Run:
    """The client's time, and the daemon's from its start until the facts are durable."""
    file = sets.ntriples(name)
    with tempfile.TemporaryDirectory() as folder:
        serve = [BINARY, "serve", "--listen=127.0.0.1:0", "--log=error", "--data", folder]
        with subprocess.Popen(serve, env=ENVIRONMENT, stdout=subprocess.PIPE, text=True) as daemon:
            try:
                assert daemon.stdout
                url = next(word for word in daemon.stdout.readline().split() if "://" in word)
                seconds, _ = facetry("ingest", file, "--server", url)
                used = psutil.Process(daemon.pid).cpu_times()
            finally:
                daemon.kill()
    return Run([Point(seconds + used.user + used.system, None)])
