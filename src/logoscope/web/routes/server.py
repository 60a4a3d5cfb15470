"""The server itself: its health, signing in and out, and undoing a removal."""

from typing import Annotated

from fastapi import APIRouter, Depends, Query, Request, Response

from logoscope.web.guard import COOKIE
from logoscope.web.schemas import Health
from logoscope.web.trash import Removal
from logoscope.web.workspace import Here

router = APIRouter(tags=["server"])


class _Remover:
    def __init__(
        self,
        here: Here,
        response: Response,
        undoable: Annotated[bool, Query(description="The answer's header `Undo` is then a key for `/undo`.")] = False,
    ) -> None:
        self._trash, self._response, self._undoable = here.trash, response, undoable

    def settle(self, removal: Removal) -> None:
        if self._undoable:
            self._response.headers["Undo"] = self._trash.keep(removal)
        else:
            removal.finish()


Remover = Annotated[_Remover, Depends()]


@router.get("/health")
async def health(request: Request) -> Health:
    app = request.app
    return Health(status="ok", version=app.version, limits=app.state.limits, has_token=app.state.token is not None)


@router.post("/session", status_code=204)
async def sign_in(request: Request, response: Response) -> None:
    """Turns the bearer token into a cookie, which a browser also sends for pictures and links."""
    if token := request.app.state.token:
        # A proxy on another machine is not believed about the scheme, but the browser names its own.
        secure = request.url.scheme == "https" or request.headers.get("origin", "").startswith("https:")
        response.set_cookie(COOKIE, token, httponly=True, samesite="strict", secure=secure)


@router.delete("/session", status_code=204)
async def sign_out(response: Response) -> None:
    """Takes the cookie away, and has the browser drop the pictures that it has cached."""
    response.delete_cookie(COOKIE, httponly=True, samesite="strict")
    response.headers["Clear-Site-Data"] = '"cache"'


@router.post("/undo/{key}", status_code=204)
def undo(here: Here, key: str) -> None:
    """Puts back what an `undoable` deletion removed, within ten minutes and before the server stops."""
    here.trash.undo(key)
