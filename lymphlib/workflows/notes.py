"""What a workflow says of its own work: at once on the terminal, and again in the report."""

import logging

import pandas as pd

from lymphlib.io.tables.table import Reading

LOG = logging.getLogger("lymphlib")


class Notes(list[str]):
    """The sentences said so far."""

    def tell(self, *sentences: str) -> None:
        """Say what was done."""
        for sentence in sentences:
            LOG.info(sentence)
        self.extend(sentences)

    def take(self, reading: Reading) -> pd.DataFrame:
        """Tell a reader's notes, and return its table."""
        self.tell(*reading.notes)
        return reading.values


def tally(labels: pd.Series) -> str:
    """How often each label occurs.

    >>> tally(pd.Series(["GCB", "ABC", "GCB"]))
    'ABC 1, GCB 2'
    """
    return ", ".join(f"{label} {n:,}" for label, n in labels.value_counts().sort_index().items())
