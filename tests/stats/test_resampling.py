import os
import signal
import sys
import time
from functools import partial
from subprocess import PIPE

import joblib
import numpy as np
import psutil
import pytest
from distributed import Client, LocalCluster

import lymphlib as ll


def test_any_number_of_jobs_gives_the_same_draws():
    draw = partial(ll.stats.resample, lambda rng, size: rng.random(size), 230, label="Draws")
    serial, parallel = (np.concatenate(draw(random_state=1, n_jobs=n)) for n in (1, 2))
    np.testing.assert_array_equal(serial, parallel)
    assert len(set(serial)) == 230
    assert not set(serial) & set(np.concatenate(draw(random_state=2)))


def test_no_resamples_is_refused():
    with pytest.raises(ll.InputError, match="at least 1"):
        ll.stats.resample(lambda rng, size: size, 0, label="Draws")


SLOW_TO_START = """
import time
from lymphlib.cli import main
from lymphlib.stats.resampling import parallel_map

@main.command()
def wait():
    parallel_map(time.sleep, [30] * 2, label="Waiting", n_jobs=2)

main(["wait"])
"""


def test_ctrl_c_while_workers_start_prints_no_traceback():
    # A shell starts a job in the background with Ctrl-C ignored, and children inherit that.
    earlier = signal.signal(signal.SIGINT, signal.default_int_handler)
    command = [sys.executable, "-c", SLOW_TO_START]
    with psutil.Popen(command, stderr=PIPE, text=True, start_new_session=True) as process:
        signal.signal(signal.SIGINT, earlier)
        while sum("LokyProcess" in str(child.cmdline()) for child in process.children()) < 2:
            time.sleep(0.01)
        time.sleep(0.05)  # Python in the workers is up, and imports.
        os.killpg(process.pid, signal.SIGINT)
        assert process.communicate(timeout=20)[1].strip() == "Aborted!"


def test_a_cluster_that_loses_a_worker_gives_the_same_draws(tmp_path):
    here, crashed = os.getpid(), tmp_path / "crashed"

    def draw(rng, size):
        values = rng.random(size)
        (tmp_path / f"batch-{os.getpid()}-{time.monotonic_ns()}").touch()
        midway = len(list(tmp_path.glob("batch-*"))) >= 10
        if os.getpid() != here and midway and not crashed.exists():
            crashed.touch()
            os.kill(os.getpid(), signal.SIGKILL)
        return values

    run = partial(ll.stats.resample, draw, 1000, label="Draws", random_state=0)
    cluster = LocalCluster(
        n_workers=2,
        threads_per_worker=1,
        dashboard_address="127.0.0.1:0",
        scheduler_kwargs={"dashboard": False},
        host="127.0.0.1",
    )
    with cluster, Client(cluster), joblib.parallel_config(backend="dask"):
        on_cluster = run(n_jobs=-1)
    assert crashed.exists()
    np.testing.assert_array_equal(on_cluster, run())
