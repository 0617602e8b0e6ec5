"""Cohorts outside lymphoma whose classes are known, on which a method can be seen to work."""

import pandas as pd

from lymphlib.datasets.cohort import Cohort
from lymphlib.datasets.formats import read_r_data
from lymphlib.datasets.shipp import hu6800_symbols, read_orange
from lymphlib.errors import InputError


def load_golub() -> Cohort:
    """Golub 1999: 72 acute leukaemias × 5,147 probes, as linear signal, some of it negative.

    `samples` has `diagnosis` (47 ALL, 25 AML), and `features` has `symbol`.
    Needs ``golub_leukemia.tab`` and ``Dbio_GPL80.rda``.
    """
    expression, samples = read_orange("golub_leukemia.tab", classes_in="gene")
    features = hu6800_symbols().reindex(expression.columns).to_frame("symbol")
    return Cohort("Golub 1999", expression, samples, features)


def load_sarcomas() -> Cohort:
    """Nakayama 2007: 105 soft-tissue tumours × 22,283 U133A probes, as linear signal.

    `samples` has `diagnosis`, one of ten histologies. Needs ``nakayama_sarcoma.RData``.
    """
    study = read_r_data("nakayama_sarcoma.RData")["nakayama"]
    return _numbered("Nakayama 2007", study["x"].to_pandas(), study["y"])


def load_breast_cancers() -> Cohort:
    """Sørlie 2001: 85 breast samples × 456 unnamed features, as log ratios.

    `samples` has `diagnosis`, one of five numbered classes. They came from clustering these same
    features. Needs ``sorlie_breast.RData``.
    """
    study = read_r_data("sorlie_breast.RData")["sorlie"]
    return _numbered("Sørlie 2001", pd.DataFrame(study["x"]).add_prefix("feature_"), study["y"])


def load_burns(species: str) -> Cohort:
    """Burnt and unhurt people or mice, as log expression by gene symbol.

    `species` is human (21 burnt, 37 controls) or mouse (4 of each). `samples` has `group` (burn
    or control). Needs ``camo_hb.rda`` and ``camo_hb.group.rda``, or the same with ``mb``.
    """
    name = {"human": "hb", "mouse": "mb"}.get(species)
    if name is None:
        raise InputError(f"The burns are of human or mouse, not of {species}.")
    table = read_r_data(f"camo_{name}.rda")[name].to_pandas().T
    expression = table.rename_axis(index="sample", columns="gene")
    codes = read_r_data(f"camo_{name}.group.rda")[f"{name}.group"]
    groups = pd.Series(codes, expression.index).map({1: "control", 2: "burn"})
    features = expression.columns.to_frame(name="symbol")
    return Cohort(f"Burns, {species}", expression, groups.to_frame("group"), features)


def _numbered(name: str, values: pd.DataFrame, classes: pd.Categorical) -> Cohort:
    """A cohort whose file names no samples."""
    names = pd.Index([f"S{row + 1:03d}" for row in range(len(values))], name="sample")
    expression = values.set_axis(names).rename_axis(columns="feature")
    samples = pd.DataFrame({"diagnosis": list(map(str, classes))}, names)
    return Cohort(name, expression, samples, pd.DataFrame(index=expression.columns))
