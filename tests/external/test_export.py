"""Exports, loaded into the systems that they are for."""

import json
import subprocess
import urllib.parse
from collections.abc import Iterator
from pathlib import Path

import pytest

from conftest import FAMILY, Daemon, Oxigraph, serve

# Each is quoted differently in some syntax, and would be a statement of its own if it were not.
AWKWARD = 'O\'Neil \\ "é" ). p(a). > . <e:a> <e:p> <e:b> . #\n%'
NAME = f"named {AWKWARD}"


@pytest.fixture(scope="module")
def learnt(tmp_path_factory: pytest.TempPathFactory) -> Iterator[Daemon]:
    """The family trees with one awkward name, less a few facts for completion to find."""
    rows = [line.split("\t") for line in FAMILY.read_text().splitlines()]
    rows = [[AWKWARD if term == "Colin" else term for term in row] for row in rows]
    with serve(tmp_path_factory.mktemp("store")) as daemon:
        daemon.client.ingest((p, s, o) for n, (s, p, o) in enumerate(rows) if n % 20)
        daemon.client.status(wait=True)
        daemon.client.name(daemon.client.features().kinds[0].id, NAME)
        yield daemon


def memberships(daemon: Daemon) -> set[tuple[str, str]]:
    kinds = daemon.client.features(members=True).kinds
    groups = [(kind.id, kind.members) for kind in kinds]
    groups += [(v.id, v.members) for kind in kinds for f in kind.features for v in f.values]
    models = daemon.client.models(members=True).models
    groups += [(each.id, each.members) for model in models for each in model.classes]
    found = {(member, id) for id, members in groups for member in members}
    assert AWKWARD in {member for member, _ in found}
    return found


def completions(daemon: Daemon) -> set[tuple[str, ...]]:
    found = {(each.fact.predicate, *each.fact.args) for each in daemon.client.missing(top=5).facts}
    assert found
    return found


EVERYTHING = ["export", "--all-models", "--min-probability", "0", "--top", "5"]


def test_turtle_loads_into_oxigraph(learnt: Daemon, oxigraph: Oxigraph) -> None:
    oxigraph.load(learnt.run(*EVERYTHING, "--base", "e:"))

    def select(variables: str, pattern: str) -> set[tuple[str, ...]]:
        rows = oxigraph.select(f"PREFIX f: <urn:facetry:> SELECT {variables} {{ {pattern} }}")
        terms = [[row[name[1:]] for name in variables.split()] for row in rows]
        local = [[t.removeprefix("e:").removeprefix("urn:facetry:") for t in row] for row in terms]
        return {tuple(map(urllib.parse.unquote, row)) for row in local}

    assert select("?x ?c", "?x a ?c . ?c a []") == memberships(learnt)
    assert select("?p ?s ?o", "[] f:predicate ?p ; f:arg1 ?s ; f:arg2 ?o") == completions(learnt)
    assert (NAME,) in select("?name", "[] <http://www.w3.org/2000/01/rdf-schema#label> ?name")
    assert not select("?o", "?s <e:p> ?o")

    revision = learnt.client.status().revision
    learnt.run("sync", f"{oxigraph.url}/query")
    assert learnt.client.status().revision == revision


def test_prolog_loads_into_swi_prolog(learnt: Daemon, tmp_path: Path) -> None:
    learnt.run(*EVERYTHING, "--output", export := tmp_path / "found.pl")

    def solutions(row: str, goal: str) -> set[tuple[str, ...]]:
        query = f"findall({row}, ({goal}), Rows), json_write(current_output, Rows)"
        strict = ["--on-warning=status", "--on-error=status"]
        setup = "use_module(library(http/json)), set_stream(current_output, encoding(utf8))"
        command = ["swipl", *strict, "-g", setup, "-g", query, "-t", "halt", str(export)]
        rows = json.loads(subprocess.check_output(command))
        return {tuple(term.removeprefix("facetry:") for term in row) for row in rows}

    members = "'facetry:instance'(X, C), 'facetry:instance'(C, _)"
    assert solutions("[X, C]", members) == memberships(learnt)
    assert solutions("Terms", "'facetry:fact'(_, F), F =.. Terms") == completions(learnt)
    assert (NAME,) in solutions("[Name]", "'facetry:name'(_, Name)")
    assert not solutions("[p]", "current_predicate(p/1)")
