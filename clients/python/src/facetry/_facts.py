"""Python values as terms, and sequences and data frames as facts."""

from __future__ import annotations

import datetime
import decimal
import math
import numbers
import sys
from collections.abc import Iterable, Iterator, Sequence
from typing import TYPE_CHECKING, TypeAlias, TypeGuard

from facetry.v1.facts_pb2 import Fact

if TYPE_CHECKING:
    import pandas as pd

Term: TypeAlias = str | int | float | decimal.Decimal | datetime.date
FactLike: TypeAlias = Fact | Sequence[Term]
"""A predicate and then its arguments."""
Pattern: TypeAlias = Fact | Sequence[Term | None]
"""The same, with None for a blank."""

_BATCH_BYTES = 1 << 20
_TRIPLE_COLUMNS = [("subject", "predicate", "object"), ("head", "relation", "tail")]


def spell(term: object) -> str:
    """The text of a term."""
    if isinstance(term, str):
        return term
    if isinstance(term, bool):
        return str(term).lower()
    if isinstance(term, numbers.Integral | decimal.Decimal):
        return str(term)
    if isinstance(term, numbers.Real) and not math.isnan(term):
        # One missing value turns a column of whole numbers into floats.
        return str(term).removesuffix(".0")
    if isinstance(term, datetime.date):
        return term.isoformat().removesuffix("T00:00:00")
    raise TypeError(f"{term!r} cannot be a term: give a string, a number or a date")


def to_fact(terms: Pattern, *, blanks: bool = False) -> Fact:
    if isinstance(terms, Fact):
        return terms
    if isinstance(terms, str | dict) or len(terms) < 2:
        raise TypeError(f"a fact is a predicate and its arguments, not {terms!r}")
    predicate, *args = ("" if blanks and term is None else spell(term) for term in terms)
    return Fact(predicate=predicate, args=args)


def batches(facts: Iterable[Fact], most: int = sys.maxsize) -> Iterator[tuple[list[Fact], bool]]:
    """Facts in lists that fit a request, each with whether more follow. There is always one."""
    batch: list[Fact] = []
    size = 0
    for fact in facts:
        if size >= _BATCH_BYTES or len(batch) >= most:
            yield batch, True
            batch, size = [], 0
        batch.append(fact)
        size += fact.ByteSize()
    yield batch, False


def is_frame(value: object) -> TypeGuard[pd.DataFrame]:
    # Whoever has a data frame has imported pandas, and nobody else should have to.
    pandas = sys.modules.get("pandas")
    return pandas is not None and isinstance(value, pandas.DataFrame)


def frame_facts(frame: pd.DataFrame, id_column: str | None = None) -> Iterator[FactLike]:
    """The facts of a data frame.

    Columns named subject, predicate and object (or head, relation and tail) are triples. Any other
    frame is a table, in which a missing value is unknown. Its rows are named by `id_column`, or a
    column named id, or the index if that is more than row numbers, or else the first column.
    """
    names = {str(name).lower(): name for name in frame.columns}
    for columns in _TRIPLE_COLUMNS:
        if id_column is None and all(column in names for column in columns):
            subject, predicate, object_ = (frame[names[column]] for column in columns)
            for column in (subject, predicate, object_):
                _check_filled(column)
            return zip(predicate.tolist(), subject.tolist(), object_.tolist(), strict=True)

    id_column = id_column or names.get("id")
    if id_column is None and (frame.index.name or frame.index.inferred_type != "integer"):
        return _table_facts(frame.index.to_series(), frame)
    if id_column is None:
        id_column = frame.columns[0]
        if not frame[id_column].is_unique or frame[id_column].dtype.kind == "f":
            raise ValueError(
                f"the first column, {id_column!r}, does not name the rows: use "
                "frame_facts(frame, id_column=...), or name the index to use that"
            )
    return _table_facts(frame[id_column], frame.drop(columns=id_column))


def _check_filled(column: pd.Series) -> None:
    if column.hasnans:
        raise ValueError(f"{column.name!r} has no value in row {column.isna().idxmax()}")


def _table_facts(entities: pd.Series, table: pd.DataFrame) -> Iterator[FactLike]:
    _check_filled(entities)
    names = [spell(entity) for entity in entities.tolist()]
    for predicate, column in table.items():
        cells = zip(names, column.tolist(), column.notna().tolist(), strict=True)
        for entity, value, known in cells:
            if known and value != "":
                yield str(predicate), entity, value
