"""Run this script to write the model that `call_cell_of_origin` ships with."""

import json

import numpy as np

from lymphlib.datasets import load_rosenwald
from lymphlib.predictor.beyond.cell_of_origin import STORED
from lymphlib.predictor.score import fit_score
from lymphlib.stats import t_test


def fitted_text():
    cohort = load_rosenwald(labels=True)
    X, subtypes = cohort.by_symbol(), cohort.samples["subtype"]
    groups = [X[subtypes == group].to_numpy() for group in ["ABC", "GCB", "Type III"]]
    score = fit_score(t_test(X, subtypes)["t"].to_numpy(), groups)
    arrays = {"shares": np.array([len(group) for group in groups]) / len(X), **vars(score)}
    fields = {"source": "Rosenwald 2002, 240 patients", "genes": list(X.columns)}
    return json.dumps(fields | {name: a.round(9).tolist() for name, a in arrays.items()}) + "\n"


if __name__ == "__main__":
    STORED.write_text(fitted_text())
