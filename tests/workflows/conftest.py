import io

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner

from lymphlib.cli import main
from lymphlib.datasets import load_rosenwald


@pytest.fixture
def cli(tmp_path, monkeypatch):
    """Run a command in an empty folder. DataFrames among the arguments are saved as files."""
    monkeypatch.chdir(tmp_path)

    def run(*arguments, fails=False):
        words = []
        for position, argument in enumerate(arguments):
            if isinstance(argument, pd.DataFrame):
                argument.to_csv(name := f"input{position}.csv")
                argument = name
            words.append(str(argument))
        result = CliRunner().invoke(main, words, catch_exceptions=False)
        assert bool(result.exit_code) == fails, result.stderr
        if fails:
            assert not result.stdout
            return result.stderr.splitlines()[-1]
        table = pd.read_csv(io.StringIO(result.stdout), index_col=0)
        table.attrs["said"] = result.stderr
        return table

    return run


@pytest.fixture(scope="session")
def rosenwald():
    """The predictor's genes by symbol and a spread of others, as signal-like logs; and survival."""
    cohort = load_rosenwald()
    return cohort.by_symbol().join(cohort.expression.iloc[:, ::18]) + 10, cohort.samples


@pytest.fixture(scope="session")
def three_groups():
    """Simulated: 36 samples in three groups, each with 50 genes of its own."""
    rng = np.random.default_rng(0)
    values = 8 + 2 * np.kron(np.eye(3), np.ones((12, 50))) + rng.normal(0, 0.7, (36, 150))
    return pd.DataFrame(values).add_prefix("Sample", axis=0).add_prefix("GENE")


@pytest.fixture(scope="session")
def chain():
    """Simulated: +3q comes first, +18q only after it, and -6q on its own."""
    draws = np.random.default_rng(0).random((3, 300))
    first = draws[0] < 0.6
    events = {"+3q": first, "+18q": first & (draws[1] < 0.5), "-6q": ~first & (draws[2] < 0.7)}
    return pd.DataFrame(events).astype(int).add_prefix("T", axis=0)


@pytest.fixture(scope="session")
def effects():
    """Simulated: the first 60 genes rise in the animal and fall in the human."""
    values = np.random.default_rng(0).normal(0, 0.1, (500, 2))
    values[:60] += [1, -1]
    return pd.DataFrame(values, columns=["animal", "human"]).add_prefix("G", axis=0)
