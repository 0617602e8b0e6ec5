"""A chapter's notebook, opened in JupyterLab as `make lab` opens it."""

import json
import os
import secrets
import subprocess
import sys
import time
from importlib.util import find_spec

import pytest
from playwright.sync_api import expect

from lymphlib.book.teaching.copies import write_sources

pytestmark = pytest.mark.site


@pytest.fixture
def lab(tmp_path):
    """The address of a file in a JupyterLab on loopback, which serves a copy of the book."""
    if not find_spec("jupyterlab"):
        pytest.skip("JupyterLab is not installed.")
    write_sources(tmp_path / "book")
    home, token = tmp_path / "jupyter", secrets.token_hex()
    folders = ["JUPYTER_RUNTIME_DIR", "JUPYTER_CONFIG_DIR", "JUPYTER_DATA_DIR"]
    options = [
        *("--no-browser", "--allow-root", "--ip=127.0.0.1", "--port=0"),
        "--LabApp.news_url=None",
        "--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate",
        "--LabApp.extension_manager=readonly",
    ]
    with subprocess.Popen(
        [sys.executable, "-m", "jupyterlab", *options],
        cwd=tmp_path / "book",
        env=os.environ | dict.fromkeys(folders, str(home)) | {"JUPYTER_TOKEN": token},
        stderr=subprocess.DEVNULL,
    ) as server:
        try:
            while not (found := [f for f in home.glob("jpserver-*.json") if f.stat().st_size]):
                assert server.poll() is None
                time.sleep(0.2)
            url = json.loads(found[0].read_text())["url"]
            yield lambda path: f"{url}lab/tree/{path}?token={token}"
        finally:
            server.terminate()


def test_a_solution_is_folded_until_it_is_opened(lab, browser):
    page = browser.new_page(viewport={"width": 1200, "height": 12000})
    page.goto(lab("notebooks/wright2003/01_two_diseases.ipynb"))
    heading = page.locator(".jp-MarkdownCell:has(h4:has-text('Solution'))").first
    heading.wait_for(timeout=120_000)
    solutions = page.locator(".jp-CodeCell:has-text('hint='):visible")
    expect(solutions).to_have_count(0)
    heading.locator(".jp-showHiddenCellsButton").click()
    expect(solutions).to_have_count(1)
    page.close()
