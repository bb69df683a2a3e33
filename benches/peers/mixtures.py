"""AutoClass and StepMix on a table, each choosing its own number of classes."""

import subprocess
import tempfile
import time
from pathlib import Path

import numpy as np
import pandas as pd
from stepmix.stepmix import StepMix

import sets
from runs import Point, Run, children_seconds

# A numeric column with no more values than this is given to the peers as states.
MOST_STATES = 8
# AutoClass tries 2, 3, 5, 7, 10, 15 and 25 classes, and then the numbers that did best.
AUTOCLASS_TRIES = 10
# StepMix is fitted with ever more classes, until BIC has not improved this many times.
PATIENCE = 2
MOST_CLASSES = 30
# In nits a row. Its default takes a thousand rounds, and 1e-3 stops a large table at the first.
TOLERANCE = 1e-5


def is_real(column: pd.Series) -> bool:
    return pd.api.types.is_numeric_dtype(column) and column.nunique() > MOST_STATES


def read(name: str) -> pd.DataFrame:
    path = sets.data(name, "table.csv")
    table = pd.read_csv(path, index_col=0, keep_default_na=False, na_values=[""])
    return table.loc[:, table.nunique() > 1]


def scored(name: str, table: pd.DataFrame, seconds: float, classes: list[int]) -> Run:
    return Run([Point(seconds, sets.ari(name, dict(zip(table.index, classes, strict=True))))])


def autoclass(name: str, _seed: int) -> Run:
    """It takes no seed but the clock's, and always runs to its end."""
    table = read(name)
    header = [
        "num_db2_format_defs 2",
        f"number_of_attributes {table.shape[1]}",
        "separator_char ' '",
    ]
    terms: dict[str, list[str]] = {}
    for index, (_, column) in enumerate(table.items()):
        if is_real(column):
            quantum = np.diff(np.unique(column.dropna())).min()
            header.append(f'{index} real location "a{index}" error {quantum:.6f}')
            term = "single_normal_cm" if column.hasnans else "single_normal_cn"
        else:
            states = column.nunique(dropna=False)
            header.append(f'{index} discrete nominal "a{index}" range {states}')
            term = "single_multinomial"
        terms.setdefault(term, []).append(str(index))
    files = {
        "hd2": header,
        "model": [f"model_index 0 {len(terms)}", *(" ".join([t, *c]) for t, c in terms.items())],
        "s-params": [
            f"max_n_tries = {AUTOCLASS_TRIES}",
            "interactive_p = false",
            "break_on_warnings_p = false",
        ],
        "r-params": [
            'report_mode = "data"',
            'report_type = "xref_case"',
            "break_on_warnings_p = false",
        ],
    }
    with tempfile.TemporaryDirectory() as folder:

        def run(verb: str, *extensions: str) -> None:
            command = ["autoclass", verb, *(f"t.{extension}" for extension in extensions)]
            subprocess.run(
                command, cwd=folder, check=True, stdin=subprocess.DEVNULL, capture_output=True
            )

        table.to_csv(Path(folder, "t.db2"), sep=" ", na_rep="?", header=False, index=False)
        for extension, lines in files.items():
            Path(folder, f"t.{extension}").write_text("\n".join(lines) + "\n")
        start = children_seconds()
        run("-search", "db2", "hd2", "model", "s-params")
        seconds = children_seconds() - start
        run("-reports", "results-bin", "search", "r-params")
        report = Path(folder, "t.case-data-1").read_text().splitlines()
    classes = [int(line.split()[1]) for line in report if line[:1].isdigit()]
    return scored(name, table, seconds, classes)


def stepmix(name: str, seed: int) -> Run:
    table = read(name)
    reals = table[[title for title, column in table.items() if is_real(column)]]
    others = table.drop(columns=reals.columns)
    states = pd.DataFrame(
        {title: pd.factorize(column)[0] for title, column in others.items()}, table.index
    )
    parts = {"categorical": states.where(states >= 0), "gaussian_diag": reals}
    parts = {model: part for model, part in parts.items() if part.shape[1] > 0}
    measurement = {
        model: {
            "model": model + ("_nan" if part.isna().any(axis=None) else ""),
            "n_columns": part.shape[1],
        }
        for model, part in parts.items()
    }
    cells = pd.concat(parts.values(), axis=1).to_numpy(dtype=float)

    start = time.process_time()
    fits: list[tuple[float, int, StepMix]] = []
    for classes in range(1, MOST_CLASSES + 1):
        model = StepMix(
            classes, measurement=measurement, abs_tol=TOLERANCE, random_state=seed, progress_bar=0
        )
        fits.append((model.fit(cells).bic(cells), classes, model))
        if classes - min(fits)[1] == PATIENCE:
            break
    return scored(name, table, time.process_time() - start, min(fits)[2].predict(cells).tolist())
