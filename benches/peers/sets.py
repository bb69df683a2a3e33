"""The inputs, in the form that each task needs, and agreement with their known classes."""

import csv
import os
import random
from collections.abc import Hashable, Iterable, Mapping
from pathlib import Path
from typing import NamedTuple
from urllib.parse import quote

from sklearn.metrics import adjusted_rand_score, normalized_mutual_info_score

from runs import work

Classes = Mapping[str, Hashable]

# One fact in this many is tested, in a set that has no published split.
SPLIT = 20


class Split(NamedTuple):
    train: Path
    test: Path
    # True facts that are neither learnt from nor counted as wrong answers.
    filters: list[Path]


def data(name: str, file: str) -> Path:
    return Path(os.environ["FACETRY_BENCH_DATA"], name, file)


def rows(path: Path) -> list[list[str]]:
    return [line.split("\t") for line in path.read_text().splitlines()]


def cells(table: Path) -> list[list[str]]:
    """A table as triples."""
    (_, *titles), *body = csv.reader(table.read_text().splitlines())
    return [[entity, *cell] for entity, *row in body for cell in zip(titles, row, strict=True)]


def write(name: str, lines: Iterable[str]) -> Path:
    path = work(f"inputs/{name}")
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("".join(f"{line}\n" for line in lines))
    return path


def triples(name: str) -> Path:
    if name == "skewed-1m":
        return work("inputs/skewed-1m.tsv")
    whole = data(name, "facts.tsv")
    return whole if whole.exists() else data(name, "train.tsv")


def ntriples(name: str) -> Path:
    def line(row: list[str]) -> str:
        return "".join(f"<http://example.org/{quote(term)}> " for term in row) + "."

    table = data(name, "table.csv")
    return write(f"{name}.nt", map(line, cells(table) if table.exists() else rows(triples(name))))


def split(name: str) -> Split:
    if data(name, "test.tsv").exists():
        return Split(data(name, "train.tsv"), data(name, "test.tsv"), [data(name, "valid.tsv")])
    facts = sorted(set(triples(name).read_text().splitlines()))
    random.Random(0).shuffle(facts)
    tested = len(facts) // SPLIT
    train, test = facts[tested:], facts[:tested]
    return Split(write(f"{name}-train.tsv", train), write(f"{name}-test.tsv", test), [])


def nmi(name: str, found: Classes) -> float:
    return float(normalized_mutual_info_score(*_labels(name, found)))


def ari(name: str, found: Classes) -> float:
    return float(adjusted_rand_score(*_labels(name, found)))


def _labels(name: str, found: Classes) -> tuple[list[str], list[str]]:
    """The product of the true features, and the classes found. An entity left out is alone."""
    beside = Path(__file__).with_name(f"{name}-truth.tsv")
    header, *truth = rows(beside if beside.exists() else data(name, "truth.tsv"))
    # The Alyawarra's ages are years, and not classes.
    features = [column for column, title in enumerate(header) if column and title != "age"]
    return (
        [repr([row[column] for column in features]) for row in truth],
        [repr(found.get(row[0], row[0])) for row in truth],
    )
