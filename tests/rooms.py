"""Talks to a review room over real HTTP, as its pages do."""

import subprocess
import time
from contextlib import contextmanager
from urllib.parse import urldefrag

import httpx
from support import command

PATIENCE = 120  # seconds
MARKUP = "<img src=x onerror=document.title='run'> & \"é\""


class Client(httpx.Client):
    """`project` is the address of the project that the link opens."""

    def __init__(self, link):
        base, page = urldefrag(link)
        super().__init__(base_url=base, timeout=PATIENCE, trust_env=False)
        self.project = f"api/projects/{page.split('/')[1]}" if page else None

    def read(self, resource, **query):
        return self.get(f"{self.project}/{resource}", params=query).raise_for_status().json()

    def edit(self, method, resource, revision=None, **body):
        revision = self.read("heading")["revision"] if revision is None else revision
        headers = {"Touchline-Revision": str(revision)}
        return self.request(method, f"{self.project}/{resource}", json=body, headers=headers)

    def ended(self, started):
        """The task that a response started, once it has ended."""
        id, deadline = started.raise_for_status().json()["id"], time.monotonic() + PATIENCE
        while time.monotonic() < deadline:
            (task,) = (task for task in self.get("api/pulse").json()["tasks"] if task["id"] == id)
            if task["state"] != "running":
                return task
            time.sleep(0.05)
        raise TimeoutError(task)

    def download(self, resource, **body):
        task = self.ended(self.post(f"{self.project}/{resource}", json=body))
        assert task["state"] == "done", task
        return self.get(f"api/tasks/{task['id']}/file").raise_for_status()


@contextmanager
def review_command(*words):
    """`touchline review` as a process of its own, and the link that it printed."""
    with subprocess.Popen(command("review", *words), stdout=subprocess.PIPE, text=True) as process:
        try:
            yield process, next(line.strip() for line in process.stdout if "://" in line)
        finally:
            process.kill()


def press(page, *keys):
    for key in keys:
        page.keyboard.press(key)


def saved(page):
    """Wait until the page says that every edit so far is saved."""
    page.wait_for_selector(".saved[data-status=saved]")
