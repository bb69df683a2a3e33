"""The Python client against the real daemon."""

import datetime
import itertools
import re
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path

import grpc
import pandas as pd
import pytest

import facetry
from conftest import FAMILY, ROOT, Daemon, serve
from facetry.v1 import facetry_pb2, status_pb2


def family() -> pd.DataFrame:
    return pd.read_csv(FAMILY, sep="\t", names=["subject", "predicate", "object"])


@pytest.fixture(scope="module")
def kb(tmp_path_factory: pytest.TempPathFactory) -> Iterator[facetry.Client]:
    """The family trees, settled, without brother(Jennifer, James)."""
    with serve(tmp_path_factory.mktemp("store")) as daemon:
        daemon.client.ingest(family())
        assert daemon.client.retract([("brother", "Jennifer", "James")]).removed == 1
        daemon.client.status(wait=True)
        yield daemon.client


def test_every_rpc_but_those_for_files_and_workers_has_a_method() -> None:
    source = Path(facetry.__file__).with_name("_client.py").read_text()
    methods = facetry_pb2.DESCRIPTOR.services_by_name["Facetry"].methods_by_name
    left_out = {name for name in methods if f'"{name}"' not in source}
    assert left_out == {"Backup", "IngestFile", "ListTasks", "SubmitTask"}


def test_values_become_terms(daemon: Daemon) -> None:
    born = datetime.date(2001, 9, 11)
    assert daemon.client.ingest([("p", "Zoë", 41, 2.5, 4.0, True, born)]).added == 1
    assert list(daemon.client.facts()) == [("p", "Zoë", "41", "2.5", "4", "true", "2001-09-11")]
    with pytest.raises(TypeError, match="nan cannot be a term"):
        daemon.client.ingest([("p", "a", float("nan"))])
    with pytest.raises(TypeError, match="a fact is a predicate and its arguments"):
        daemon.client.ingest(("brother", "Jennifer", "James"))


def test_a_data_frame_is_a_table_whose_missing_values_are_unknown(daemon: Daemon) -> None:
    pets = pd.DataFrame({"pet": ["rex", "nemo"], "legs": [4, None], "coat": [None, "NA"]})
    for frame in [pets, pets.set_index("pet"), pets.rename(columns={"pet": "id"}).iloc[:, ::-1]]:
        daemon.client.ingest(frame, source="pets", replace=True)
        assert sorted(daemon.client.facts()) == [("coat", "nemo", "NA"), ("legs", "rex", "4")]
    with pytest.raises(ValueError, match="does not name the rows"):
        daemon.client.ingest(pd.DataFrame({"length": [5.1, 4.9], "width": [3.5, 3.0]}))


def test_a_replacement_that_fails_midway_retracts_nothing(daemon: Daemon) -> None:
    def several_batches() -> Iterator[tuple[str, str]]:
        return (("p", f"{n:x>50000}") for n in range(100))

    def failing() -> Iterator[tuple[str, str]]:
        yield from several_batches()
        raise OSError("the cursor was lost")

    daemon.client.ingest([("p", "old")], source="db")
    with pytest.raises(OSError, match="the cursor was lost"):
        daemon.client.ingest(failing(), source="db", replace=True)
    assert ("p", "old") in daemon.client.facts()
    assert daemon.client.ingest(several_batches(), source="db", replace=True).removed == 1
    assert set(daemon.client.facts(source="db")) == set(several_batches())


def test_refusals_carry_their_cause_and_code(tmp_path: Path) -> None:
    with serve(tmp_path, token="secret") as daemon:
        with pytest.raises(facetry.FacetryError, match="argument 1 is empty") as refusal:
            daemon.client.ingest([("p", "")])
        assert refusal.value.code == grpc.StatusCode.INVALID_ARGUMENT
        with facetry.Client(daemon.url) as stranger, pytest.raises(facetry.FacetryError) as refusal:
            stranger.status()
        assert refusal.value.code == grpc.StatusCode.UNAUTHENTICATED


def test_a_role_can_be_set_and_taken_back(daemon: Daemon) -> None:
    daemon.client.ingest([("zip", "ana", 10115)])

    def role() -> int:
        return daemon.client.status(wait=True).predicates[0].slots[1].role

    assert daemon.client.set_role("zip", 2, "categories").in_use
    assert role() == status_pb2.SLOT_ROLE_CATEGORIES
    daemon.client.set_role("zip", 2, None)
    assert role() == status_pb2.SLOT_ROLE_QUANTITIES


def test_features_can_be_read_named_pinned_and_watched(kb: facetry.Client) -> None:
    (kind,) = kb.features(members=True).kinds
    feature = kind.features[0]
    assert len(kind.members) == 24
    assert kb.hints(feature.id).tables
    assert kb.describe("Jennifer").kind == kind.id
    assert kb.search("jenn").matches[0].term == "Jennifer"
    with closing(kb.watch(concepts_only=True)) as updates:
        next(updates)
        kb.name(feature.id, "first")
        changes = (change for update in updates for change in update.changes)
        assert next(change for change in changes if change.name == "first").id == feature.id
    assert kb.pin(feature.id).id == feature.id
    assert any(each.pinned for each in kb.features().kinds[0].features)


def test_completion_finds_the_fact_that_was_left_out(kb: facetry.Client) -> None:
    best = kb.complete("brother", "Jennifer", None).candidates[0]
    assert best.terms == ["James"]
    assert best.reasons
    assert len(kb.complete("brother", "Jennifer", None, top=2, method="features").candidates) == 2
    patterns = itertools.repeat(("brother", "Jennifer", None), 1500)
    answers = kb.complete_batch(patterns, top=1, candidates=["James", "Colin"])
    assert [answer.candidates[0].terms[0] for answer in answers] == ["James"] * 1500

    likely, unlikely = kb.score_batch([("brother", "Jennifer", who) for who in ["James", "Maria"]])
    assert kb.score("brother", "Jennifer", "James").probability == likely.probability
    assert likely.probability > unlikely.probability
    assert kb.missing(predicate="brother").facts[0].fact.args == ["Jennifer", "James"]
    assert kb.suspect(top=3).learnt_revision > 0


def test_models_can_be_compared_and_their_questions_answered(daemon: Daemon) -> None:
    def cell(row: int, column: int) -> str | None:
        # Two independent clusterings, each told by three columns, with some cells unknown.
        return None if (row + column) % 7 == 0 else "ab"[(row >> column // 3) & 1]

    table = {f"c{column}": [cell(row, column) for row in range(80)] for column in range(6)}
    kb = daemon.client
    kb.ingest(pd.DataFrame(table, index=[f"thing{row}" for row in range(80)]))
    kb.status(wait=True)
    first, second, *_ = kb.models(members=True).models
    assert sum(len(each.members) for each in first.classes) == 80
    assert kb.compare(first.id, second.id).reading

    question = kb.experiments(by="question", top=1).experiments[0]
    fact = kb.answer(question.id, "a").fact
    assert (fact.predicate, *fact.args) in kb.facts()
    kb.answer(fact, False)
    assert (fact.predicate, *fact.args) not in kb.facts()


def test_the_manual_s_example_runs(daemon: Daemon, monkeypatch: pytest.MonkeyPatch) -> None:
    monkeypatch.chdir(ROOT)
    monkeypatch.setenv("FACETRY_SERVER", daemon.url)
    page = (ROOT / "docs" / "python.md").read_text()
    exec("\n".join(re.findall(r"```python\n(.*?)```", page, re.DOTALL)), {})
    assert daemon.client.status().facts == 111
