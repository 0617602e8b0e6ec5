"""Every bootstrap and cross-validation runs through here: joblib, with a progress bar."""

import os
import signal
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from functools import partial
from multiprocessing import resource_tracker
from typing import TypeVar

import numpy as np
from joblib import Parallel, delayed, effective_n_jobs
from tqdm import tqdm

from lymphlib.errors import InputError

Item = TypeVar("Item")
Output = TypeVar("Output")
Seed = int | np.random.Generator | None


def parallel_map(
    task: Callable[[Item], Output], items: Iterable[Item], *, label: str, n_jobs: int | None = None
) -> list[Output]:
    """Apply `task` to each item, and return the outputs in order.

    The work goes wherever ``joblib.parallel_config`` sends it, a Dask cluster included.
    In a terminal a bar appears after a second, unless ``LYMPHLIB_PROGRESS=0``.
    """
    items = list(items)
    parallel = Parallel(n_jobs=n_jobs, return_as="generator")
    with _workers_deaf_to_ctrl_c(n_jobs):
        outputs = parallel(delayed(task)(item) for item in items)
    silent = os.environ.get("LYMPHLIB_PROGRESS") == "0" or not sys.stderr.isatty()
    return list(tqdm(outputs, desc=label, total=len(items), delay=1, leave=False, disable=silent))


def resample(
    task: Callable[[np.random.Generator, int], Output],
    n_resamples: int,
    *,
    label: str,
    batch_size: int = 50,
    random_state: Seed = None,
    n_jobs: int | None = None,
) -> list[Output]:
    """Call ``task(generator, size)`` on batches that add up to `n_resamples`; one output each.

    A batch's random stream depends only on its position, so the result is the same for any
    `n_jobs`, and a batch that a cluster runs again after losing a worker repeats its draws.

    >>> draw = lambda rng, size: rng.random(size)
    >>> batches = ll.stats.resample(draw, 120, label="Draws", random_state=0)
    >>> [len(batch) for batch in batches]
    [50, 50, 20]
    """
    if n_resamples < 1:
        raise InputError(f"The number of resamples must be at least 1, not {n_resamples}.")
    sizes = [min(batch_size, n_resamples - done) for done in range(0, n_resamples, batch_size)]
    entropy = np.random.default_rng(random_state).integers(2**63)
    seeds = np.random.SeedSequence(int(entropy)).spawn(len(sizes))
    batches = zip(seeds, sizes, strict=True)
    return parallel_map(partial(_run_batch, task), batches, label=label, n_jobs=n_jobs)


@contextmanager
def _workers_deaf_to_ctrl_c(n_jobs: int | None) -> Iterator[None]:
    """Workers that start in this block would each print a traceback at Ctrl-C, but never get it.

    They inherit the blocked signal. This process gets it when the block ends, and stops them.
    """
    if effective_n_jobs(n_jobs) == 1 or sys.platform == "win32":
        yield
        return
    resource_tracker.ensure_running()  # Started later, by joblib, it would unblock the signal.
    before = signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, before)


def _run_batch(
    task: Callable[[np.random.Generator, int], Output], batch: tuple[np.random.SeedSequence, int]
) -> Output:
    seed, size = batch
    return task(np.random.default_rng(seed), size)
