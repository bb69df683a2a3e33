"""Runs the tasks of a `facetry serve --cluster` on Ray.

    python driver.py [--address RAY_ADDRESS] [--follow]

The daemon is named as for any client, by FACETRY_SERVER and FACETRY_TOKEN. Every Ray node needs the
same build of `facetry`. Scheduling, and running a task again when its node dies, are Ray's.
"""

import argparse
import subprocess
import tempfile
import time
from pathlib import Path

import ray


def work(binary: str, snapshot: bytes, task: str, threads: int) -> bytes:
    """Runs one task on whichever node Ray chose."""
    with tempfile.TemporaryDirectory() as folder:
        source, result = Path(folder, "snapshot"), Path(folder, "result")
        source.write_bytes(snapshot)
        subprocess.run([binary, "work", source, task, result, f"--threads={threads}"], check=True)
        return result.read_bytes()


def drive(binary: str, threads: int, follow: bool) -> None:
    """Hands out one stage after another, until the daemon has settled."""
    remote = ray.remote(work).options(num_cpus=threads, max_retries=5, retry_exceptions=True)
    with tempfile.TemporaryDirectory() as folder:
        snapshot, result = Path(folder, "snapshot"), Path(folder, "result")
        while (
            tasks := subprocess.check_output([binary, "tasks", snapshot], text=True).split()
        ) or follow:
            if not tasks:
                time.sleep(1)
                continue
            shared = ray.put(snapshot.read_bytes())
            running = {remote.remote(binary, shared, task, threads): task for task in tasks}
            while running:
                [done], _ = ray.wait(list(running))
                task = running.pop(done)
                result.write_bytes(ray.get(done))
                answer = subprocess.check_output([binary, "submit", task, result], text=True)
                print(task, answer, end="", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description="Runs the tasks of a facetry daemon on Ray.")
    parser.add_argument("--address", default="auto", help="the Ray cluster")
    parser.add_argument("--binary", default="facetry", help="facetry's path on every node")
    parser.add_argument("--threads", type=int, default=1, help="cores for each task")
    parser.add_argument("--follow", action="store_true", help="go on after the daemon has settled")
    options = parser.parse_args()
    ray.init(address=options.address)
    drive(options.binary, options.threads, options.follow)


if __name__ == "__main__":
    main()
