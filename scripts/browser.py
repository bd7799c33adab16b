"""JupyterLab in a real Chromium, for the browser tests, the benchmarks and the screenshots."""

import os
import secrets
import shutil
import socket
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from playwright.sync_api import Page, sync_playwright

_NAMES = ("chromium", "chromium-browser", "google-chrome")
CHROMIUM = os.environ.get("COURSEKIT_CHROMIUM") or next(
    filter(None, map(shutil.which, _NAMES)), None
)
_FLAGS = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-quic",
    "--disable-gpu",
]
_KERNEL = "window.jupyterapp?.shell.currentWidget?.sessionContext?.session?.kernel"
_PATIENCE = 180_000  # milliseconds


@contextmanager
def chromium(height: int = 900) -> Iterator[Page]:
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=CHROMIUM, args=_FLAGS)
        page = browser.new_page(viewport={"width": 1280, "height": height})
        page.set_default_timeout(_PATIENCE)
        yield page
        browser.close()


@contextmanager
def serving(
    folder: Path, command: tuple[str, ...] = (sys.executable, "-m", "coursekit")
) -> Iterator[str]:
    """Run `coursekit lab` on loopback. Yields its address, with `{}` for a notebook's name."""
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    token = secrets.token_hex(8)
    with tempfile.TemporaryDirectory() as home:
        # Render every cell, not just those in view, and keep clear of the user's own settings.
        settings = Path(home, "lab/user-settings/@jupyterlab/notebook-extension")
        settings.mkdir(parents=True)
        (settings / "tracker.jupyterlab-settings").write_text('{"windowingMode": "none"}', "utf-8")
        folders = {f"JUPYTER_{kind}_DIR": home for kind in ("CONFIG", "DATA", "RUNTIME")}
        options = [
            "--no-browser",
            "--allow-root",
            f"--port={port}",
            f"--IdentityProvider.token={token}",
            "--LabApp.expose_app_in_browser=True",
        ]
        server = subprocess.Popen(
            [*command, "lab", str(folder), *options],
            env=os.environ | folders,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
        )
        try:
            _wait_for(port, server)
            yield f"http://127.0.0.1:{port}/lab/tree/{{}}?token={token}&reset"
        finally:
            server.terminate()
            server.wait()


def _wait_for(port: int, server: subprocess.Popen[bytes]) -> None:
    deadline = time.monotonic() + _PATIENCE / 1000
    while server.poll() is None and time.monotonic() < deadline:
        with socket.socket() as client:
            if client.connect_ex(("127.0.0.1", port)) == 0:
                return
        time.sleep(0.2)
    raise RuntimeError("JupyterLab did not start.")


def command(page: Page, name: str, **arguments: object) -> None:
    """Run one of JupyterLab's commands, and wait for it."""
    script = "async ([name, args]) => { await window.jupyterapp.commands.execute(name, args) }"
    page.evaluate(script, [name, arguments])


def open_notebook(page: Page, address: str, name: str) -> None:
    page.goto(address.format(name))
    page.wait_for_function(f"{_KERNEL}?.connectionStatus === 'connected'", polling=250)
    page.evaluate(f"async () => {{ await {_KERNEL}.requestKernelInfo() }}")
    page.wait_for_selector("#jupyterlab-splash", state="detached")


def run_all(page: Page) -> None:
    command(page, "notebook:run-all-cells")
    page.wait_for_function("!document.body.innerText.includes('Loading widget')", polling=250)
