"""The application: the API under `/api`, and the pages."""

import mimetypes
from importlib.metadata import version
from pathlib import Path

from fastapi import FastAPI
from fastapi.staticfiles import StaticFiles

from logoscope.web.errors import explain_errors
from logoscope.web.guard import Guard, Limits
from logoscope.web.routes import (
    discoveries,
    downloads,
    galleries,
    generate,
    jobs,
    pictures,
    results,
    review,
    server,
    similar,
)
from logoscope.web.schemas import Problem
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
    app.state.workspace, app.state.token, app.state.limits = workspace, token, limits
    for routes in (server, galleries, similar, jobs, discoveries, results, review, downloads, generate, pictures):
        app.include_router(routes.router, prefix="/api")
    mimetypes.add_type("text/javascript", ".js")  # Windows may list it as text/plain, which browsers refuse to run.
    app.mount("/", StaticFiles(directory=_STATIC, html=True))
    explain_errors(app)
    app.add_middleware(Guard, token=token, limits=limits)
    return app
