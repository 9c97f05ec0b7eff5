"""Serves the pages' own files. They are read once, at the start, so no request reaches the disk."""

from pathlib import Path

from fastapi import APIRouter, HTTPException, Response

STATIC = Path(__file__).with_name("static")

_TYPES = {".css": "text/css", ".js": "text/javascript", ".svg": "image/svg+xml"}
# The token is in their address and is new at each start, so a kept copy is never stale.
_KEPT = {"Cache-Control": "private, max-age=86400, immutable"}


def pages_router() -> APIRouter:
    paths = sorted(path for path in STATIC.rglob("*") if path.suffix in _TYPES)
    files = {path.relative_to(STATIC).as_posix(): path.read_bytes() for path in paths}
    files["all.css"] = b"".join(text for name, text in files.items() if name.endswith(".css"))
    index, router = (STATIC / "index.html").read_bytes(), APIRouter()

    @router.get("/")
    async def page() -> Response:
        return Response(index, media_type="text/html")

    @router.get("/static/{name:path}")
    async def static(name: str) -> Response:
        if name not in files:
            raise HTTPException(404)
        return Response(files[name], 200, _KEPT, _TYPES[Path(name).suffix])

    return router
