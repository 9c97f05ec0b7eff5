"""`review`: the review room's server, on loopback."""

import socket
import threading
import webbrowser
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import Self

import uvicorn

import touchline
from touchline.domain.errors import TouchlineError
from touchline.formats.mvfoul import is_mvfoul
from touchline.project import is_project
from touchline.review.app import make_app
from touchline.review.guard import Guard
from touchline.review.room import Room
from touchline.system.paths import Paths, StrPath, as_paths


class ReviewRoom:
    """A review room that runs in the background until it is closed. Open its `link`.

    Args:
        paths: A project, an MVFoul folder or videos, to open at once. Any other folder is
            where the file picker starts.
        folders: Where the file picker may look besides the home folder.
        cameras: The videos are views of one incident, not the parts of one recording.
        models: The user's own models. One for fouls judges; the others are offered for analysis.
        blind: Switch blind mode on or off. By default it stays as it was last time.
        port: By default, any that is free.
    """

    def __init__(
        self,
        paths: Paths = (),
        *,
        folders: Iterable[StrPath] = (),
        cameras: bool = False,
        models: Iterable[StrPath] = (),
        blind: bool | None = None,
        port: int = 0,
    ) -> None:
        given = as_paths(paths)
        roots = [path for path in given if path.is_dir() and not is_project(path)]
        self._room = room = Room([*roots, *map(Path, folders)])
        for model in models:
            room.add_model(model)
        if blind is not None:
            room.settings.change(blind=blind)
        page = _first_page(room, [p for p in given if p not in roots or is_mvfoul(p)], cameras)
        self._socket = _listen(port)
        guard = Guard(make_app(room), self._socket.getsockname()[1])
        self.link = guard.link + page
        self._server = uvicorn.Server(_configuration(guard))
        self._thread = threading.Thread(target=self._server.run, args=([self._socket],))
        self._thread.daemon = True
        self._thread.start()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *details: object) -> None:
        self.close()

    def wait(self) -> None:
        """Return on Ctrl-C."""
        with suppress(KeyboardInterrupt):
            while self._thread.is_alive():
                self._thread.join(0.5)  # Windows cannot interrupt an endless wait

    def close(self) -> None:
        self._server.should_exit = True
        self._room.tasks.close()
        self._thread.join()
        self._socket.close()


def run_review(
    paths: Paths = (),
    *,
    folders: Iterable[StrPath] = (),
    cameras: bool = False,
    models: Iterable[StrPath] = (),
    blind: bool | None = None,
    port: int = 0,
    browser: bool = True,
) -> None:
    """Start a `ReviewRoom`, print its link, open that in the browser, and serve until Ctrl-C."""
    with ReviewRoom(
        paths, folders=folders, cameras=cameras, models=models, blind=blind, port=port
    ) as room:
        print(f"The review room is open. Press Ctrl-C here to close it.\n{room.link}", flush=True)
        if browser:  # some browsers do not return until they are closed
            threading.Thread(target=webbrowser.open, args=(room.link,), daemon=True).start()
        room.wait()


def _first_page(room: Room, paths: list[Path], cameras: bool) -> str:
    if not paths:
        return ""
    with touchline.open_project(paths, cameras=cameras) as project:
        return f"#/{room.admit(project)}/{'incidents' if cameras or project.dataset else 'match'}"


def _listen(port: int) -> socket.socket:
    try:
        listener = socket.create_server(("127.0.0.1", port))
    except OSError as error:
        raise TouchlineError(f"port {port} cannot be used; choose another, or none") from error
    # Without it, each answer's body waits 40 ms for the acknowledgement of its headers.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def _configuration(app: Guard) -> uvicorn.Config:
    # An access log would hold the token.
    return uvicorn.Config(
        app,
        log_level="warning",
        access_log=False,
        lifespan="off",
        ws="none",
        proxy_headers=False,
        timeout_graceful_shutdown=3,
    )
