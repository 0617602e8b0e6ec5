"""Shipp 2002: 58 DLBCL and 19 follicular lymphomas on Affymetrix HU6800 arrays."""

import pandas as pd

from lymphlib.datasets.cohort import Cohort
from lymphlib.datasets.formats import read_r_data
from lymphlib.datasets.registry import fetch
from lymphlib.datasets.wright import wright_symbols


def load_shipp() -> Cohort:
    """77 patients × 7,070 probes: linear signal, some of it negative. There is no survival.

    `samples` has `diagnosis` (DLBCL or FL). `features` has `symbol`, missing where a probe has
    no gene or several, and `predictor`, true for the probes of Wright's genes.
    Needs ``shipp_orange_DLBCL.tab`` and ``Dbio_GPL80.rda``.
    """
    expression, samples = read_orange("shipp_orange_DLBCL.tab", classes_in="class")
    symbols = hu6800_symbols()
    predictor = wright_symbols("hu6800_probes")
    features = predictor.combine_first(symbols).reindex(expression.columns).to_frame("symbol")
    features["predictor"] = features.index.isin(predictor.index)
    return Cohort("Shipp 2002", expression, samples, features)


def read_orange(name: str, classes_in: str) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The expression and the diagnoses in a registered table of the program Orange."""
    table = pd.read_csv(fetch(name), sep="\t", skiprows=[1, 2])
    table.index = pd.Index([f"S{row + 1:02d}" for row in range(len(table))], name="sample")
    samples = table.pop(classes_in).to_frame("diagnosis")
    expression = pd.DataFrame(table.to_numpy(float), table.index, table.columns.rename("feature"))
    return expression, samples


def hu6800_symbols() -> pd.Series:
    """The symbol of each HU6800 probe that has just one."""
    platform = read_r_data("Dbio_GPL80.rda")["gpl"].astype(str)
    return platform.drop_duplicates("ID", keep=False).set_index("ID")["gene"]
