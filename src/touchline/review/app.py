"""The web app: its routes, its pages, and what becomes of an error."""

from fastapi import FastAPI, Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import Response

from touchline.domain.errors import ConflictError, TouchlineError, cause_of
from touchline.review.advice import for_page
from touchline.review.pages import pages_router
from touchline.review.picker import OutOfBounds
from touchline.review.playback import playback_router
from touchline.review.room import Room
from touchline.review.routes import downloads, incidents, match, projects, start, training
from touchline.review.routes.common import Json

_STATUSES: dict[type, int] = {ConflictError: 409, OutOfBounds: 403}


def make_app(room: Room) -> FastAPI:
    """The app trusts whoever reaches it, so serve it only behind a `Guard`."""
    app = FastAPI(openapi_url=None)
    app.state.room = room
    app.include_router(pages_router())
    for routes in (start, training):
        app.include_router(routes.router, prefix="/api")
    for routes in (projects, match, incidents, downloads):
        app.include_router(routes.router, prefix="/api/projects/{key}")
    app.include_router(playback_router(room.footage), prefix="/footage")
    for kind in (TouchlineError, OSError):
        app.add_exception_handler(kind, _refuse)
    app.exception_handler(RequestValidationError)(_refuse_malformed)
    return app


def _refuse(request: Request, error: Exception) -> Response:
    return Json({"detail": for_page(cause_of(error))}, _STATUSES.get(type(error), 400))


def _refuse_malformed(request: Request, error: RequestValidationError) -> Response:
    first = error.errors()[0]
    return Json({"detail": f"{first['loc'][-1]}: {first['msg']}"}, 422)
