"""Writes the frozen map of the current version and its expected results, from simulated data.

Never run it again for a released version: each file stands for maps that users have saved.
"""

import numpy as np
import pandas as pd

from lymphlib.portraits import analyse, discover_subtypes
from lymphlib.portraits.beyond.frozen import VERSION

rng = np.random.default_rng(0)
values = rng.normal(8, 2, 150) + rng.normal(0, 0.5, (30, 150))
values[:, :40] += 2 * np.kron(np.eye(2), np.ones((15, 20)))
values[1, 40:55] += 6
X = pd.DataFrame(values.round(2), [f"S{i}" for i in range(30)], [f"G{i}" for i in range(150)])
frozen = discover_subtypes(analyse(X, size=5, n_subtypes=None), n_refits=5).map
frozen.save(f"map_version_{VERSION}.npz")
patients = X.iloc[[0, 1, 20]]
result = analyse(patients, on=frozen)
patients.to_csv(f"map_version_{VERSION}_input.csv")
result.samples.join(result.portraits.round(8)).to_csv(f"map_version_{VERSION}_output.csv")
