"""Writes dip.json: simulated values, and their dips by the package diptest."""

import json
from pathlib import Path

import diptest
import numpy as np

rng = np.random.default_rng(0)
rows = (rng.normal(size=(6, 30)) + np.outer([0, 0, 2, 4, 6, 9], np.arange(30) % 3 == 0)).round(3)
dips = [diptest.dipstat(row) for row in rows]
frozen = {"diptest": diptest.__version__, "rows": rows.tolist(), "dips": dips}
Path("dip.json").write_text(json.dumps(frozen) + "\n")
