"""The built book, served on loopback and opened in headless Chromium, or with --firefox."""

import os
import shutil
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest
from playwright.sync_api import sync_playwright

CHROMIUM = ["chromium", "google-chrome", "chromium-browser"]
FIREFOX = ["firefox-esr", "firefox"]
# The browser finds no host by name. Intercepting its requests would turn off its cache.
NO_OUTSIDE_HOSTS = ["--disable-quic", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"]
FIREFOX_SETTINGS = {
    "network.dns.disabled": True,
    "browser.sessionhistory.max_total_viewers": 0,  # Playwright loses a page that was kept.
}
# By a word of the test's name.
ONLY_CHROMIUM = {
    "printed": "makes a PDF",
    "download": "follows a download",
    "tap_on_a_phone": "touches the screen",
    "shaded_edge": "hides the scroll bars",
}


class QuietHandler(SimpleHTTPRequestHandler):
    def log_message(self, *args):
        pass


@pytest.fixture(autouse=True)
def _skip_what_firefox_cannot_be_driven_to_do(request):
    for word, action in ONLY_CHROMIUM.items():
        if request.config.getoption("--firefox") and word in request.node.name:
            pytest.skip(f"Playwright {action} only in Chromium.")


@pytest.fixture(scope="session")
def site(pytestconfig):
    folder = Path(os.environ.get("LYMPHLIB_SITE", pytestconfig.rootpath / "_build" / "html"))
    if not (folder / "index.html").is_file():
        pytest.skip("The book has not been built.")
    return folder.resolve()


@pytest.fixture(scope="session")
def site_url(site):
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(QuietHandler, directory=site)) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}/"
        server.shutdown()


@pytest.fixture(scope="module")
def browser(pytestconfig):
    firefox = pytestconfig.getoption("--firefox")
    program = next(filter(None, map(shutil.which, FIREFOX if firefox else CHROMIUM)), None)
    if program is None:
        pytest.skip(f"{'Firefox' if firefox else 'Chromium'} is not installed.")
    with sync_playwright() as playwright:
        if firefox:  # This channel drives an ordinary Firefox, through WebDriver BiDi.
            browser = playwright.firefox.launch(
                executable_path=program,
                channel="moz-firefox",
                firefox_user_prefs=FIREFOX_SETTINGS,
            )
        else:
            browser = playwright.chromium.launch(executable_path=program, args=NO_OUTSIDE_HOSTS)
        yield browser
        browser.close()


@pytest.fixture
def page(browser, site_url):
    """A page that fails the test on a console error, a missing file or an outside request."""
    page, faults = browser.new_page(), []

    def note_if_outside(request):
        if request.url.startswith("http") and not request.url.startswith(site_url):
            faults.append(f"outside request: {request.url}")

    page.on("request", note_if_outside)
    page.on("console", lambda m: m.type == "error" and faults.append(f"{page.url}: {m.text}"))
    page.on("pageerror", lambda error: faults.append(f"{page.url}: {error}"))
    page.on("response", lambda r: r.status >= 400 and faults.append(f"{r.status}: {r.url}"))
    yield page
    page.close()
    assert not faults
