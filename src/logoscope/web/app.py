"""The application: the API under `/api`, and the pages."""

import mimetypes
from importlib.metadata import version
from pathlib import Path

from fastapi import APIRouter, FastAPI, Request, Response
from fastapi.staticfiles import StaticFiles

from logoscope.web.errors import explain_errors
from logoscope.web.guard import COOKIE, Guard, Limits
from logoscope.web.routes import downloads, galleries, jobs, pictures, results
from logoscope.web.schemas import Health, Problem
from logoscope.web.workspace import Workspace

_STATIC = Path(__file__).parent / "static"


def create_app(workspace: Workspace, token: str | None = None, limits: Limits | None = None) -> FastAPI:
    """With `token`, the API answers only to requests that carry it."""
    limits = limits or Limits()
    app = FastAPI(
        title="Logoscope",
        version=version("logoscope"),
        docs_url=None,  # FastAPI's own pages load scripts from a CDN.
        redoc_url=None,
        generate_unique_id_function=lambda route: route.name,
        responses={status: {"model": Problem, "description": "Refused; `detail` says why."} for status in (422, "4XX")},
    )
    app.state.workspace = workspace
    server = APIRouter(tags=["server"])

    @server.get("/health")
    async def health() -> Health:
        return Health(status="ok", version=app.version, limits=limits)

    @server.post("/session", status_code=204)
    async def sign_in(request: Request, response: Response) -> None:
        """Turns the bearer token into a cookie, which a browser also sends for pictures and links."""
        if token:
            response.set_cookie(COOKIE, token, httponly=True, samesite="strict", secure=request.url.scheme == "https")

    for router in (server, galleries.router, jobs.router, results.router, downloads.router, pictures.router):
        app.include_router(router, prefix="/api")
    mimetypes.add_type("text/javascript", ".js")  # Windows may list it as text/plain, which browsers refuse to run.
    app.mount("/", StaticFiles(directory=_STATIC, html=True))
    explain_errors(app)
    app.add_middleware(Guard, token=token, limits=limits)
    return app
