import os

import pytest
from hypothesis import settings

from lymphlib.datasets.registry import fetch
from lymphlib.errors import DataUnavailable

# Tests reach no outside host. Those with a server on loopback lift this for themselves.
os.environ["LYMPHLIB_OFFLINE"] = "1"
os.environ["LYMPHLIB_PROGRESS"] = "0"
os.environ["MPLBACKEND"] = "Agg"

settings.register_profile("quick", max_examples=30, derandomize=True, deadline=None, database=None)
settings.load_profile("quick")


def pytest_addoption(parser):
    parser.addoption("--no-skips", action="store_true", help="fail where data or a program lacks")
    parser.addoption("--firefox", action="store_true", help="open the site in Firefox")


def pytest_runtest_setup(item):
    for marker in item.iter_markers("needs"):
        for name in marker.args:
            try:
                fetch(name)
            except DataUnavailable as error:
                pytest.skip(str(error))


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item):
    report = yield
    is_expected_failure = hasattr(report, "wasxfail")
    if report.skipped and not is_expected_failure and item.config.getoption("--no-skips"):
        report.outcome = "failed"
        report.longrepr = f"Skipped under --no-skips: {report.longrepr[2]}"
    return report
