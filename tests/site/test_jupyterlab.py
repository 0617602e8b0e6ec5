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
    """The address of `lymphlib lab` on loopback, in a copy of the book."""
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
        [sys.executable, "-c", "from lymphlib.cli import main; main()", "lab", *options],
        cwd=tmp_path / "book",
        env=os.environ | dict.fromkeys(folders, str(home)) | {"JUPYTER_TOKEN": token},
        stderr=subprocess.DEVNULL,
    ) as server:
        try:
            while not (found := [f for f in home.glob("jpserver-*.json") if f.stat().st_size]):
                assert server.poll() is None
                time.sleep(0.2)
            url = json.loads(found[0].read_text())["url"]
            yield f"{url}lab?token={token}"
        finally:
            server.terminate()


def test_one_works_in_a_copy_where_run_all_leaves_the_solutions_folded(lab, browser):
    page = browser.new_page(viewport={"width": 1200, "height": 14000})
    page.set_default_timeout(120_000)
    page.goto(lab)
    for name in ["wright2003", "01_two_diseases.ipynb"]:
        page.locator(f".jp-DirListing-item:has-text('{name}')").dispatch_event("dblclick")
    page.wait_for_url("**/work/wright2003/01_two_diseases.ipynb")
    page.locator(".jp-Notebook-ExecutionIndicator[data-status=idle]").wait_for()
    page.get_by_role("menuitem", name="Run", exact=True).click()
    page.locator(".lm-Menu-item[data-command='runmenu:run-all']").click()
    page.locator(".jp-OutputArea-output:has-text('Answer:')").first.wait_for(state="attached")

    solutions = page.locator(".jp-CodeCell:has-text('hint='):visible")
    expect(solutions).to_have_count(0)
    page.locator(
        ".jp-MarkdownCell:has(h4:has-text('Solution')) .jp-showHiddenCellsButton"
    ).first.click()
    expect(solutions).to_have_count(1)
    page.close()
