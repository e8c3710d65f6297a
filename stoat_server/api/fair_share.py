"""Makes agents' requests queue by team, before it is known whose token they carry."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, nullcontext

from starlette.datastructures import Headers
from starlette.types import ASGIApp, Receive, Scope, Send

from stoat_server.monitoring.logs import request_fields
from streams.threads import turns_of

_REMEMBERED_TOKENS = 100_000

# Only the database knows whose a token is, so that is learnt from its first request. It grants nothing.
_teams: dict[int, object] = {}


@asynccontextmanager
async def turn_for(authorization: str) -> AsyncIterator[None]:
    token = hash(authorization)
    team = _teams.get(token, token)
    try:
        async with turns_of(team):
            yield
    finally:
        if team is token and (team_id := (request_fields.get() or {}).get("team_id")):
            if len(_teams) >= _REMEMBERED_TOKENS:
                _teams.clear()
            _teams[token] = team_id


class FairShare:
    def __init__(self, app: ASGIApp) -> None:
        self.app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        authorization = Headers(scope=scope).get("Authorization")
        async with turn_for(authorization) if authorization else nullcontext():
            await self.app(scope, receive, send)
