"""The system's Chromium under Playwright, and a server for it to visit."""

import io
import runpy
import socket
import threading
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import pytest
from numbered import number_of
from PIL import Image

FLAGS = ["--disable-gpu", "--disable-quic", "--disable-background-networking"]
PATIENCE = 60_000  # milliseconds

find_chromium = runpy.run_path(str(Path(__file__).parents[1] / "start.py"))["find_chromium"]


@contextmanager
def launch():
    from playwright.sync_api import sync_playwright

    with (
        sync_playwright() as playwright,
        playwright.chromium.launch(executable_path=find_chromium(), args=FLAGS) as chromium,
    ):
        yield chromium


# Not for the session: Playwright keeps an event loop running, which other tests would meet.
@pytest.fixture(scope="module")
def browser():
    if not find_chromium():
        pytest.skip("needs Chromium or Chrome, on PATH or named in TOUCHLINE_CHROMIUM")
    with launch() as chromium:
        yield chromium


@contextmanager
def new_page(browser):
    """A page with no history, which must raise no error that its scripts leave uncaught."""
    errors = []
    with browser.new_context(viewport={"width": 1280, "height": 800}) as context:
        context.set_default_timeout(PATIENCE)
        context.on("weberror", lambda raised: errors.append(raised.error.stack or raised.error))
        yield context.new_page()
    assert not errors


@pytest.fixture
def page(browser):
    with new_page(browser) as page:
        yield page


@contextmanager
def serving(app):
    """Serve `app` on a free port of this machine, and give its address."""
    import uvicorn

    server = uvicorn.Server(uvicorn.Config(app, log_level="warning", timeout_graceful_shutdown=5))
    with socket.create_server(("127.0.0.1", 0)) as listener:
        listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)  # as the review room does
        thread = threading.Thread(target=server.run, args=([listener],), daemon=True)
        thread.start()
        try:
            yield f"http://127.0.0.1:{listener.getsockname()[1]}"
        finally:
            server.should_exit = True
            thread.join()


def screenshot(locator):
    return np.array(Image.open(io.BytesIO(locator.screenshot())).convert("RGB"))


def picture_in(pixels):
    """A numbered picture without the bars around it, found by the red band along its top."""
    red = (pixels[..., 0] > 170) & (pixels[..., 1:].max(-1) < 80)
    assert red.any(), "no numbered picture is on screen"
    rows = np.flatnonzero(red.sum(1) > red.sum(1).max() / 2)
    columns = np.flatnonzero(red[rows].any(0))
    return pixels[rows[0] : rows[0] + 4 * (rows[-1] + 1 - rows[0]), columns[0] : columns[-1] + 1]


def shown_number(locator):
    """The number of the frame that a view's element really shows."""
    return number_of(picture_in(screenshot(locator)))
