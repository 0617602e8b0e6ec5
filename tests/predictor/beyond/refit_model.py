"""Run this script to write the model that `call_cell_of_origin` ships with."""

from lymphlib.datasets import load_rosenwald
from lymphlib.predictor.beyond.subtype_model import STORED, fit_subtype_model

cohort = load_rosenwald(labels=True)
STORED.write_text(fit_subtype_model(cohort.by_symbol(), cohort.samples["subtype"]).to_json())
