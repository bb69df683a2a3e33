"""`sync` against a real Oxigraph server."""

import subprocess

import pytest

from conftest import Daemon, Oxigraph

PEOPLE = """
    @prefix : <e:> .
    :ana :knows :zoe ; :age 41 ; :name "Ana \\"A\\""@pt ; :address [ :city :lima ] .
    :zoe :knows :ana .
"""
AGE = '"41"^^<http://www.w3.org/2001/XMLSchema#integer>'


def test_a_mirror_follows_its_endpoint_and_leaves_other_sources(
    daemon: Daemon, oxigraph: Oxigraph
) -> None:
    oxigraph.load(PEOPLE)
    oxigraph.load("<e:max> <e:knows> <e:ana> .", graph="e:extra")
    daemon.client.ingest([("e:knows", "e:ana", "e:zoe")])
    assert daemon.run("sync", f"{oxigraph.url}/query").startswith("Added 7 facts")
    mirrored = set(daemon.client.facts())
    assert {("e:age", "e:ana", AGE), ("e:name", "e:ana", '"Ana \\"A\\""@pt')} < mirrored

    revision = daemon.client.status().revision
    daemon.run("sync", f"{oxigraph.url}/query")
    assert daemon.client.status().revision == revision

    oxigraph.update("DELETE WHERE { ?s <e:knows> ?o }")
    daemon.run("sync", f"{oxigraph.url}/query")
    assert set(daemon.client.facts()) == mirrored - {("e:knows", "e:zoe", "e:ana")}


@pytest.mark.parametrize(
    ("flags", "facts"),
    [
        (["--graph", "e:extra"], [("e:knows", "e:max", "e:ana")]),
        (
            ["--query", "CONSTRUCT { ?s <e:old> ?age } WHERE { ?s <e:age> ?age }"],
            [("e:old", "e:ana", AGE)],
        ),
        (
            ["--predicate", "met", "--query", "SELECT ?b ?a ?n { ?a <e:knows> ?b ; <e:age> ?n }"],
            [("met", "e:zoe", "e:ana", AGE)],
        ),
        (
            [
                "--table",
                "--query",
                "PREFIX : <e:> SELECT ?who ?age { ?who :knows [] OPTIONAL { ?who :age ?age } }",
            ],
            [("age", "e:ana", AGE)],
        ),
    ],
)
def test_a_query_gives_its_own_facts(
    daemon: Daemon, oxigraph: Oxigraph, flags: list[str], facts: list[tuple[str, ...]]
) -> None:
    oxigraph.load(PEOPLE)
    oxigraph.load("<e:max> <e:knows> <e:ana> .", graph="e:extra")
    daemon.run("sync", f"{oxigraph.url}/query", *flags)
    assert list(daemon.client.facts()) == facts


def test_a_refused_query_retracts_nothing(daemon: Daemon, oxigraph: Oxigraph) -> None:
    oxigraph.load(PEOPLE)
    sync = ["sync", f"{oxigraph.url}/query", "--source", "kb"]
    daemon.run(*sync)
    for query in ["SELECT nonsense", "ASK {}", "SELECT ?a ?b { ?a <e:knows> ?b }"]:
        with pytest.raises(subprocess.CalledProcessError):
            daemon.run(*sync, "--query", query)
    assert daemon.client.status().facts == 6
