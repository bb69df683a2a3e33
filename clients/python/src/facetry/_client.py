"""One method for each thing that the daemon does."""

from __future__ import annotations

from collections.abc import Generator, Iterable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Literal, Self, cast

from facetry._connection import Connection
from facetry._facts import FactLike, Pattern, Term, batches, frame_facts, is_frame, spell, to_fact
from facetry.v1 import completion_pb2, facts_pb2, features_pb2, models_pb2, status_pb2

if TYPE_CHECKING:
    import pandas as pd

_QUERIES_A_BATCH = 1000
_CANDIDATES_A_BATCH = 100_000


class Client:
    """A connection to a daemon, which threads may share.

    The address, token and certificate default to FACETRY_SERVER, FACETRY_TOKEN and
    FACETRY_CA_CERT. `timeout` is the most seconds that any one call may take. Wherever a query
    names a term, an unambiguous label will do. A `top` of 0 is the daemon's default.
    """

    def __init__(
        self,
        address: str | None = None,
        *,
        token: str | None = None,
        ca_cert: str | Path | None = None,
        timeout: float | None = None,
    ) -> None:
        self._connection = Connection(address, token, ca_cert, timeout)
        self._call = self._connection.call
        self._stream = self._connection.stream

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._connection.close()

    def ingest(
        self, facts: Iterable[FactLike] | pd.DataFrame, *, source: str = "", replace: bool = False
    ) -> facts_pb2.IngestResponse:
        """Adds facts, and returns the totals once they are durable.

        `replace` also retracts the rest of the source. After an error, earlier batches stay
        stored, nothing has been retracted, and trying again is safe.
        """
        if replace and not source:
            raise ValueError("replace needs the name of a source")
        requests = (
            facts_pb2.IngestRequest(
                facts=batch, source=source, replace=replace, more=replace and more
            )
            for batch, more in batches(_messages(facts))
        )
        answers = list(self._stream("Ingest", requests, facts_pb2.IngestResponse))
        return facts_pb2.IngestResponse(
            revision=answers[-1].revision,
            added=sum(answer.added for answer in answers),
            removed=sum(answer.removed for answer in answers),
            derived=sum(answer.derived for answer in answers),
        )

    def retract(
        self, facts: Iterable[FactLike] | pd.DataFrame, *, source: str = ""
    ) -> facts_pb2.RetractResponse:
        """Takes facts back from a source, and returns the totals once that is durable."""
        requests = (
            facts_pb2.RetractRequest(facts=batch, source=source)
            for batch, _ in batches(_messages(facts))
        )
        answers = list(self._stream("Retract", requests, facts_pb2.RetractResponse))
        return facts_pb2.RetractResponse(
            revision=answers[-1].revision,
            removed=sum(answer.removed for answer in answers),
            held_elsewhere=sum(answer.held_elsewhere for answer in answers),
        )

    def facts(
        self, *, predicate: str = "", term: str = "", source: str = "", limit: int = 0
    ) -> Iterator[tuple[str, ...]]:
        """The stored facts that pass every filter given, each with its predicate first."""
        request = facts_pb2.ListFactsRequest(
            predicate=predicate, term=term, source=source, limit=limit
        )
        for page in self._stream("ListFacts", [request], facts_pb2.ListFactsResponse):
            yield from ((fact.predicate, *fact.args) for fact in page.facts)

    def status(self, *, wait: bool = False, top: int = 0) -> status_pb2.GetStatusResponse:
        """Counts, slots and progress. `wait` returns once every learner has settled."""
        request = status_pb2.GetStatusRequest(wait=wait, top=top)
        return self._call("GetStatus", request, status_pb2.GetStatusResponse)

    def set_role(
        self,
        predicate: str,
        position: int,
        role: Literal["entities", "categories", "quantities", "labels"] | None,
    ) -> status_pb2.SetRoleResponse:
        """Says what a slot holds, counting positions from 1. None takes that back."""
        request = status_pb2.SetRoleRequest(
            predicate=predicate, position=position, role=_variant("SLOT_ROLE", role)
        )
        return self._call("SetRole", request, status_pb2.SetRoleResponse)

    def features(
        self, *, kind: str = "", members: bool = False
    ) -> features_pb2.ListFeaturesResponse:
        """The kinds of things, with their features and values."""
        request = features_pb2.ListFeaturesRequest(kind=kind, members=members)
        return self._call("ListFeatures", request, features_pb2.ListFeaturesResponse)

    def hints(
        self, id: str, *, members: bool = False, top: int = 0, crossed_with: str = ""
    ) -> features_pb2.GetHintsResponse:
        """What a kind, feature, value or class means, in the KB's own predicates."""
        request = features_pb2.GetHintsRequest(
            id=id, members=members, top=top, crossed_with=crossed_with
        )
        return self._call("GetHints", request, features_pb2.GetHintsResponse)

    def describe(self, term: Term) -> features_pb2.DescribeResponse:
        """One entity's kind, values and classes."""
        request = features_pb2.DescribeRequest(term=spell(term))
        return self._call("Describe", request, features_pb2.DescribeResponse)

    def search(
        self, text: str, *, top: int = 0, predicates: bool = False
    ) -> features_pb2.SearchTermsResponse:
        """Terms, or else predicates, by a part of their label or spelling."""
        request = features_pb2.SearchTermsRequest(text=text, top=top, predicates=predicates)
        return self._call("SearchTerms", request, features_pb2.SearchTermsResponse)

    def name(self, id: str, name: str) -> features_pb2.NameResponse:
        """Gives a discovery a lasting name. An empty one takes it back."""
        return self._call(
            "Name", features_pb2.NameRequest(id=id, name=name), features_pb2.NameResponse
        )

    def pin(self, id: str, *, undo: bool = False) -> features_pb2.PinResponse:
        """Makes a kind or feature keep its members."""
        return self._call(
            "Pin", features_pb2.PinRequest(id=id, undo=undo), features_pb2.PinResponse
        )

    def watch(
        self, *, from_start: bool = False, concepts_only: bool = False, provisional: bool = False
    ) -> Generator[features_pb2.WatchResponse, None, None]:
        """What changes among the discoveries, until the generator is closed."""
        request = features_pb2.WatchRequest(
            from_start=from_start, concepts_only=concepts_only, provisional=provisional
        )
        return self._stream("Watch", [request], features_pb2.WatchResponse)

    def complete(
        self,
        *pattern: Term | None,
        top: int = 0,
        method: Literal["features"] | None = None,
        candidates: Iterable[Term] = (),
        kind: str = "",
        reasons: bool = True,
    ) -> completion_pb2.CompleteResponse:
        """Fills the blanks of a pattern: `complete("brother", "Jennifer", None)`."""
        request = completion_pb2.CompleteRequest(
            pattern=to_fact(pattern, blanks=True),
            top=top,
            method=_variant("COMPLETION_METHOD", method),
            candidates=map(spell, candidates),
            kind=kind,
            skip_reasons=not reasons,
        )
        return self._call("Complete", request, completion_pb2.CompleteResponse)

    def complete_batch(
        self,
        patterns: Iterable[Pattern],
        *,
        top: int = 0,
        method: Literal["features"] | None = None,
        candidates: Iterable[Term] = (),
        kind: str = "",
        reasons: bool = False,
    ) -> Iterator[completion_pb2.CompleteResponse]:
        """One answer for each pattern, in order."""
        terms = [spell(term) for term in candidates]
        most = max(1, min(_QUERIES_A_BATCH, _CANDIDATES_A_BATCH // max(top, 1)))
        requests = (
            completion_pb2.CompleteBatchRequest(
                patterns=batch,
                top=top,
                method=_variant("COMPLETION_METHOD", method),
                candidates=terms,
                kind=kind,
                reasons=reasons,
            )
            for batch, _ in batches((to_fact(each, blanks=True) for each in patterns), most)
        )
        for page in self._stream("CompleteBatch", requests, completion_pb2.CompleteBatchResponse):
            yield from page.answers

    def score(self, *fact: Term, reasons: bool = True) -> completion_pb2.ScoreResponse:
        """The probability that a fact is true: `score("brother", "Jennifer", "James")`."""
        request = completion_pb2.ScoreRequest(fact=to_fact(fact), skip_reasons=not reasons)
        return self._call("Score", request, completion_pb2.ScoreResponse)

    def score_batch(
        self, facts: Iterable[FactLike] | pd.DataFrame, *, reasons: bool = False
    ) -> Iterator[completion_pb2.ScoreResponse]:
        """One answer for each fact, in order."""
        requests = (
            completion_pb2.ScoreBatchRequest(facts=batch, reasons=reasons)
            for batch, _ in batches(_messages(facts), _QUERIES_A_BATCH)
        )
        for page in self._stream("ScoreBatch", requests, completion_pb2.ScoreBatchResponse):
            yield from page.answers

    def missing(
        self, *, predicate: str = "", term: str = "", top: int = 0
    ) -> completion_pb2.ListMissingResponse:
        """The likeliest facts that are not stored."""
        request = completion_pb2.ListMissingRequest(predicate=predicate, term=term, top=top)
        return self._call("ListMissing", request, completion_pb2.ListMissingResponse)

    def suspect(
        self, *, predicate: str = "", term: str = "", top: int = 0
    ) -> completion_pb2.ListSuspectResponse:
        """The stored facts that the rest of the KB argues against."""
        request = completion_pb2.ListSuspectRequest(predicate=predicate, term=term, top=top)
        return self._call("ListSuspect", request, completion_pb2.ListSuspectResponse)

    def models(self, id: str = "", *, members: bool = False) -> models_pb2.ListModelsResponse:
        """The diverse models of every kind, or only the kind or model with this id."""
        request = models_pb2.ListModelsRequest(id=id, members=members)
        return self._call("ListModels", request, models_pb2.ListModelsResponse)

    def compare(self, first: str, second: str, *, top: int = 0) -> models_pb2.CompareModelsResponse:
        """How two models of one kind differ."""
        request = models_pb2.CompareModelsRequest(first=first, second=second, top=top)
        return self._call("CompareModels", request, models_pb2.CompareModelsResponse)

    def experiments(
        self,
        *,
        top: int = 0,
        by: Literal["example", "prescription", "question"] | None = None,
        kind: str = "",
    ) -> models_pb2.SuggestExperimentsResponse:
        """What to find out next."""
        request = models_pb2.SuggestExperimentsRequest(
            top=top, by=_variant("EXPERIMENT_TYPE", by), kind=kind
        )
        return self._call("SuggestExperiments", request, models_pb2.SuggestExperimentsResponse)

    def answer(self, question: str | Pattern, answer: Term | None) -> models_pb2.AnswerResponse:
        """Records what was found out about an experiment, given by its id, or about any fact.

        The answer is True, False, None for "cannot find out", or the value that fills the blank.
        """
        if isinstance(question, str):
            request = models_pb2.AnswerRequest(id=question)
        else:
            request = models_pb2.AnswerRequest(fact=to_fact(question, blanks=True))
        if answer is None:
            request.verdict = models_pb2.VERDICT_CANNOT_FIND_OUT
        elif isinstance(answer, bool):
            request.verdict = models_pb2.VERDICT_TRUE if answer else models_pb2.VERDICT_FALSE
        else:
            request.value = spell(answer)
        return self._call("Answer", request, models_pb2.AnswerResponse)


def _messages(facts: Iterable[FactLike] | pd.DataFrame) -> Iterator[facts_pb2.Fact]:
    rows = frame_facts(facts) if is_frame(facts) else cast("Iterable[FactLike]", facts)
    return map(to_fact, rows)


def _variant(enum: str, word: str | None) -> str:
    return f"{enum}_{(word or 'unspecified').upper()}"
