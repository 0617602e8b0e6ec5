import numpy as np
import pandas as pd
import pytest

from lymphlib import SOM, InputError
from lymphlib.portraits import hierarchical_modules


def test_hierarchical_modules_are_the_planted_blocks_of_metagenes():
    som, blocks = SOM.from_nodes(pd.Series(np.arange(36)), size=6, sigma=1), np.arange(36) // 12
    portraits = np.eye(3)[:, blocks] + np.random.default_rng(0).normal(0, 0.05, (3, 36))
    modules = hierarchical_modules(som, portraits, n_modules=3)
    assert pd.factorize(modules.nodes)[0].tolist() == blocks.tolist()
    with pytest.raises(InputError, match="from 2 to 36, not 37"):
        hierarchical_modules(som, portraits, n_modules=37)
