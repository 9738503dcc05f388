"""Driving the view as a reader would."""

import os
import socket
import subprocess
import sys
import time
from contextlib import contextmanager
from urllib.parse import urlencode

OVERFLOWING = """root => {
  const edge = root.getBoundingClientRect(), page = document.documentElement;
  const cut = [...root.querySelectorAll("*")].filter((e) => {
    if (!e.checkVisibility({ visibilityProperty: true }) || e.closest("svg, select")) return false;
    const box = e.getBoundingClientRect();
    const spills = e.matches("th, td") && e.scrollWidth > e.clientWidth + 1;
    return spills || box.right > edge.right + 1 || box.left < edge.left - 1;
  });
  if (page.scrollWidth > page.clientWidth) cut.push(page);
  return cut.map((e) => e.outerHTML.slice(0, 80));
}"""


@contextmanager
def jupyterlab(folder, notebook="explorer.ipynb"):
    """The address of a notebook in a JupyterLab that serves a folder."""
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    options = [
        *("--no-browser", "--allow-root", "--ip=127.0.0.1", f"--port={port}"),
        *("--IdentityProvider.token=test", "--LabApp.news_url=None", "--expose-app-in-browser"),
        "--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate",
        "--LabApp.extension_manager=readonly",
    ]
    folders = dict.fromkeys(["JUPYTER_CONFIG_DIR", "JUPYTER_RUNTIME_DIR"], str(folder / "jupyter"))
    command = [sys.executable, "-m", "jupyterlab", *options]
    with subprocess.Popen(
        command, cwd=folder, env=os.environ | folders, stderr=subprocess.DEVNULL
    ) as server:
        try:
            for _ in range(600):
                with socket.socket() as client:
                    if client.connect_ex(("127.0.0.1", port)) == 0:
                        break
                time.sleep(0.1)
            yield f"http://127.0.0.1:{port}/lab/tree/{notebook}?token=test"
        finally:
            server.terminate()


class View:
    def __init__(self, page):
        self.page, self.root = page, page.locator(".hswlm")
        self.search = self.root.get_by_role("searchbox")
        self.period = self.root.get_by_label("Period", exact=True)

    def ready(self):
        self.page.evaluate("new Promise((done) => requestAnimationFrame(() => setTimeout(done)))")
        self.page.locator(".hswlm[aria-busy=false]").wait_for()
        return self

    def visit(self, **state):
        self.page.evaluate("hash => { location.hash = hash }", urlencode(state, doseq=True))
        return self.ready()

    def find(self, text):
        self.search.click()
        self.page.keyboard.type(text)
        self.page.keyboard.press("Enter")
        return self.ready()

    def texts(self, selector):
        return self.ready().root.locator(selector).all_text_contents()

    @property
    def trail(self):
        return self.texts("nav a")[1:]

    @property
    def terms(self):
        return self.texts(".list:first-child tbody a")

    @property
    def why(self):
        return self.texts(".why")[0]

    def overflowing(self):
        self.ready().root.locator(".plot svg").first.wait_for(state="attached")
        return self.ready().root.evaluate(OVERFLOWING)
