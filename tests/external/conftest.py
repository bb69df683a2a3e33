"""A real daemon and a real Oxigraph server, each on a free loopback port."""

import json
import os
import socket
import subprocess
import time
import urllib.parse
import urllib.request
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import pytest

import facetry

ROOT = Path(__file__).parents[2]
BINARY = Path(os.environ["FACETRY_BIN"])
FAMILY = ROOT / "examples" / "family.tsv"

# None of the settings of whoever runs the tests may lead them to another server.
for name in [name for name in os.environ if name.startswith("FACETRY_")]:
    del os.environ[name]
os.environ["NO_PROXY"] = os.environ["no_proxy"] = "127.0.0.1"


def free_address() -> str:
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return f"127.0.0.1:{listener.getsockname()[1]}"


class Daemon:
    def __init__(self, url: str, token: str | None) -> None:
        self.url = url
        self.client = facetry.Client(url, token=token, timeout=120)

    def run(self, *args: str | Path, stdin: str = "") -> str:
        command = [BINARY, "--server", self.url, *args]
        return subprocess.check_output(command, input=stdin, encoding="utf-8")


@contextmanager
def serve(data: Path, token: str | None = None) -> Iterator[Daemon]:
    command: list[str | Path] = [BINARY, "serve", "--listen", "127.0.0.1:0", "--data", data]
    command += ["--token", token] if token else []
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        try:
            assert process.stdout
            url = next(word for word in process.stdout.readline().split() if "://" in word)
            daemon = Daemon(url, token)
            with daemon.client:
                yield daemon
        finally:
            process.kill()


@pytest.fixture
def daemon(tmp_path: Path) -> Iterator[Daemon]:
    with serve(tmp_path / "store") as daemon:
        yield daemon


class Oxigraph:
    def __init__(self, address: str) -> None:
        self.url = f"http://{address}"

    def post(self, path: str, media_type: str, body: str) -> bytes:
        request = urllib.request.Request(self.url + path, body.encode())
        request.add_header("Content-Type", media_type)
        with urllib.request.urlopen(request) as response:
            return bytes(response.read())

    def load(self, turtle: str, graph: str = "") -> None:
        target = urllib.parse.urlencode({"graph": graph}) if graph else "default"
        self.post(f"/store?{target}", "text/turtle", turtle)

    def update(self, sparql: str) -> None:
        self.post("/update", "application/sparql-update", sparql)

    def select(self, sparql: str) -> list[dict[str, str]]:
        reply = json.loads(self.post("/query", "application/sparql-query", sparql))
        rows = reply["results"]["bindings"]
        return [{name: term["value"] for name, term in row.items()} for row in rows]


@pytest.fixture
def oxigraph() -> Iterator[Oxigraph]:
    server = Oxigraph(address := free_address())
    with subprocess.Popen(["oxigraph", "serve", "--bind", address]) as process:
        try:
            while True:
                assert process.poll() is None, "Oxigraph did not start"
                try:
                    server.select("SELECT * {}")
                    break
                except OSError:
                    time.sleep(0.05)
            yield server
        finally:
            process.kill()
