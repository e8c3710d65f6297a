"""The two calls of `stoat login`, which has no token yet."""

from typing import Annotated, Any

from allauth.core import ratelimit
from django.http import HttpRequest
from ninja.params.functions import Body
from pydantic import Field, model_validator

from accounts.actions import logins
from accounts.adapters import client_address
from stoat_server.api.rest import AgentAPI, ObjectParser
from streams.operations.arguments import LINE, Arguments
from streams.operations.registry import database_or_refusal
from streams.refusals import TooManyRequests

api = AgentAPI(parser=ObjectParser(), urls_namespace="client_login", openapi_url=None)
_BODY = Body({}, validate_default=True)  # so that a call with no body is told which field it lacks


class LoginArguments(Arguments):
    @model_validator(mode="before")
    @classmethod
    def _normalized(cls, body: dict[str, Any]) -> dict[str, Any]:
        return cls.normalize(body)


class StartArguments(LoginArguments):
    machine: Annotated[str, Field(max_length=100), LINE]


class PollArguments(LoginArguments):
    token: str


@api.post("/start")
@database_or_refusal()
def start(request: HttpRequest, arguments: StartArguments = _BODY) -> dict[str, str]:
    if not ratelimit.consume(request, action="client_login"):
        raise TooManyRequests("Too many logins were started from this address. Wait a minute.")
    waiting, secret = logins.request_login(arguments.machine, client_address(request) or "")
    return {"token": secret, "code": waiting.code}


@api.post("/poll")
@database_or_refusal()
def poll(request: HttpRequest, arguments: PollArguments = _BODY) -> dict[str, bool]:
    return {"approved": logins.is_approved(arguments.token)}
