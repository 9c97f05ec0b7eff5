"""Serves any footage to the player: pieces of H.264, sound, stills and thumbnails."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated

from fastapi import APIRouter, HTTPException, Query, Response
from platformdirs import user_cache_path

from touchline.domain.errors import MediaError, TouchlineError
from touchline.media import Footage, Still, previews
from touchline.media.copying import copied_piece
from touchline.media.encoding import PieceEncoder
from touchline.media.pieces import locate, parts_of
from touchline.review.advice import for_page
from touchline.review.cache import Cache

CACHE_FORMAT = 1
BYTES, JPEG = "application/octet-stream", "image/jpeg"
# An id may come to mean another file, and pictures of a match should not linger in a browser.
NOT_KEPT = {"Cache-Control": "no-store"}

Seconds = Annotated[float, Query(allow_inf_nan=False)]
Count = Annotated[int, Query(ge=0, le=1_000_000)]


def playback_router(find: Callable[[str], Footage], cache: Path | None = None) -> APIRouter:
    """The routes under `/{name}` that `static/player` asks for.

    Args:
        find: Gives the footage of a name, on every request. The message of a `TouchlineError`
            that it raises is shown in place of the picture.
        cache: Where encoded pieces and stills are kept; by default, in the user's cache.
    """
    playback = _Playback(find, Cache(cache or user_cache_path("touchline") / "playback"))
    router = APIRouter()
    router.get("/{name}")(playback.describe)
    for route in playback.piece, playback.sound, playback.still, playback.thumbnail:
        router.get(f"/{{name}}/{route.__name__}")(route)
    return router


class _Playback:
    def __init__(self, find: Callable[[str], Footage], cache: Cache) -> None:
        self._find, self._cache, self._encoder = find, cache, PieceEncoder()

    def describe(self, name: str, response: Response) -> dict[str, float | int | bool]:
        response.headers.update(NOT_KEPT)
        with self._footage(name) as footage:
            return {
                "duration": footage.duration,
                "width": footage.width,
                "height": footage.height,
                "rate": float(footage.rate),
                "has_sound": footage.has_sound,
                "still": isinstance(footage, Still),
            }

    def piece(self, name: str, time: Seconds, encode: bool = False) -> Response:
        """The piece that shows `time`. A browser that failed on a copy asks to `encode` it."""
        with self._footage(name) as footage:
            video, start, inside = locate(footage, time)
            if not encode and (copy := copied_piece(video, inside)):
                return Response(copy.delayed(start).to_bytes(), 200, NOT_KEPT, BYTES)
            second = int(inside)
            return self._kept(
                video,
                ("piece", start, second),
                lambda: self._encoder.piece(video, second).delayed(start).to_bytes(),
                BYTES,
            )

    def sound(self, name: str, number: Count) -> Response:
        with self._footage(name) as footage:
            return Response(previews.sound_piece(footage, number), 200, NOT_KEPT, BYTES)

    def still(self, name: str, time: Seconds, width: Count = 0) -> Response:
        with self._footage(name) as footage:
            key = ("still", time, width)
            return self._kept(footage, key, lambda: previews.still(footage, time, width), JPEG)

    def thumbnail(self, name: str, time: Seconds, slack: Seconds = 0.0) -> Response:
        with self._footage(name) as footage:
            key = ("thumbnail", time, slack)
            return self._kept(footage, key, lambda: previews.thumbnail(footage, time, slack), JPEG)

    def _kept(self, footage: Footage, key: tuple, make: Callable[[], bytes], kind: str) -> Response:
        files = [_identity(video.path) for video, _ in parts_of(footage)]
        return Response(self._cache.get((CACHE_FORMAT, files, key), make), 200, NOT_KEPT, kind)

    @contextmanager
    def _footage(self, name: str) -> Iterator[Footage]:
        try:
            yield self._find(name)
        except TouchlineError as error:
            raise HTTPException(404, for_page(str(error)), NOT_KEPT) from error


def _identity(path: Path) -> tuple:
    try:
        status = path.stat()
    except OSError as error:
        raise MediaError(f"{path}: no such file") from error
    return path.absolute(), status.st_ino, status.st_size, status.st_mtime_ns
