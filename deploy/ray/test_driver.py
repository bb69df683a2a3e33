"""A head and two workers on loopback, one of which is killed while it runs a task."""

import contextlib
import json
import os
import random
import subprocess
import sys
import time
from pathlib import Path

import pytest

BINARY = os.environ["FACETRY_BIN"]


@pytest.fixture
def cluster(tmp_path, monkeypatch):
    # These keep Ray on loopback, and from asking cloud providers which of them it runs on.
    monkeypatch.setenv("RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER", "0")
    monkeypatch.setenv("RAY_USAGE_STATS_ENABLED", "0")
    monkeypatch.setenv("HOME", str(tmp_path))
    (tmp_path / "ray_bootstrap_config.yaml").write_text("provider: {type: local}\n")
    from ray.cluster_utils import Cluster

    cluster = Cluster(
        initialize_head=True, head_node_args={"num_cpus": 0, "include_dashboard": False}
    )
    yield cluster
    cluster.shutdown()


@contextlib.contextmanager
def daemon(data, *args):
    # Completion's tasks are slow in a debug build; tests/daemon/cluster.rs runs them on a tiny KB.
    args = [*args, "--learners", "features,models"]
    command = [BINARY, "serve", "--data", data, "--listen", "127.0.0.1:0", *args]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        try:
            yield {**os.environ, "FACETRY_SERVER": process.stdout.readline().split()[-1]}
        finally:
            process.kill()


def results(env):
    verbs = [["status", "--wait"], ["features", "--members"], ["models", "--members"]]
    return [
        json.loads(subprocess.check_output([BINARY, *verb, "--json"], env=env)) for verb in verbs
    ][1:]


def planted_facts(path):
    rng = random.Random(1)
    pairs = [(rng.randrange(600), rng.randrange(100), rng.randrange(6)) for _ in range(6000)]
    path.write_text("".join(f"e{s}\tr{r}\te{o * 6 + (s + r) % 6}\n" for s, o, r in pairs))
    return path


def test_a_cluster_that_loses_a_worker_finds_what_one_machine_does(cluster, tmp_path):
    facts = os.environ.get("FACETRY_TEST_FACTS") or planted_facts(tmp_path / "facts.tsv")
    with daemon(tmp_path / "alone", facts) as env:
        expected = results(env)

    # A task on the doomed worker says so, and then hangs until the worker is killed.
    wrapper, caught = tmp_path / "facetry", tmp_path / "caught"
    hang = f'if [ -n "$DOOMED" ]; then touch {caught}; exec sleep 60; fi'
    wrapper.write_text(f'#!/bin/sh\n{hang}\nexec {BINARY} "$@"\n')
    wrapper.chmod(0o755)
    cluster.add_node(num_cpus=1)
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("DOOMED", "1")
        doomed = cluster.add_node(num_cpus=1)

    script = Path(__file__).with_name("driver.py")
    command = [sys.executable, script, "--address", cluster.address, "--binary", wrapper]
    with (
        daemon(tmp_path / "shared", facts, "--cluster") as env,
        subprocess.Popen(command, env=env, stdout=subprocess.PIPE, text=True) as driver,
    ):
        while not caught.exists() and driver.poll() is None:
            time.sleep(0.05)
        cluster.remove_node(doomed, allow_graceful=False)
        taken = driver.communicate(timeout=900)[0].count("Taken.")
        assert driver.returncode == 0
        assert caught.exists()
        assert taken > 2
        assert results(env) == expected
