import signal
import time

import psutil
import pytest

STALL = """import pathlib, subprocess, sys, time
subprocess.Popen([sys.executable, "-c", "import time; time.sleep(45)"])
pathlib.Path({started!r}).touch()
time.sleep(45)
from lymphlib.book import"""


@pytest.mark.parametrize("sent", [signal.SIGINT, signal.SIGTERM], ids=["Ctrl-C", "SIGTERM"])
def test_a_signal_stops_the_build_and_leaves_nothing_behind(book, built, tmp_path, sent):
    started, temporary = tmp_path / "started", tmp_path / "t"
    started.mkdir()
    temporary.mkdir()
    for name in ["one", "two"]:
        stall = STALL.format(started=str(started / name))
        book.change_notebook("from lymphlib.book import", stall, name)

    # A shell starts a job in the background with Ctrl-C ignored, and children inherit that.
    earlier = signal.signal(signal.SIGINT, signal.default_int_handler)
    with book.start("build", "--jobs", "1", TMPDIR=str(temporary)) as build:
        signal.signal(signal.SIGINT, earlier)
        while not any(started.iterdir()):
            assert build.poll() is None, build.stderr.read()
            time.sleep(0.05)
        workers = psutil.Process(build.pid).children(recursive=True)
        build.send_signal(sent)
        _, said = build.communicate(timeout=30)

    assert build.returncode != 0
    assert "Traceback" not in said
    assert len(list(started.iterdir())) == 1
    assert len(workers) == 3  # The kernel, its child and Jupyter Book.
    assert not [w for w in workers if w.is_running() and w.status() != psutil.STATUS_ZOMBIE]
    assert not list(temporary.iterdir())
    assert book.page("book/welcome") == built.page("book/welcome")
