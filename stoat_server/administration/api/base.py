"""Who may call the administration API, and how it refuses."""

from collections.abc import Callable, Mapping
from functools import wraps
from http import HTTPStatus
from typing import IO, Any

from django.contrib.auth.models import AnonymousUser
from django.http import HttpResponse
from drf_spectacular.extensions import OpenApiAuthenticationExtension
from drf_spectacular.utils import extend_schema
from rest_framework import exceptions, serializers
from rest_framework.authentication import BaseAuthentication, SessionAuthentication
from rest_framework.parsers import BaseParser
from rest_framework.renderers import JSONRenderer
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from accounts.authentication import admin_token_principal, bearer_secret, person_principal
from accounts.models import Person, Team
from stoat_server.api.problems import PROBLEM_JSON, problem_response
from stoat_server.api.rate_limit import count_request
from streams.operations.arguments import json_object
from streams.operations.registry import database_or_refusal
from streams.refusals import (
    BadRequest,
    Forbidden,
    Invalid,
    MethodNotAllowed,
    NotFound,
    Refusal,
    Unauthenticated,
)
from streams.tenancy import in_team, writing
from streams.tenancy.principal import Access, Principal

_Handler = Callable[..., Any]


class AdminToken(BaseAuthentication):
    def authenticate(self, request: Request) -> tuple[AnonymousUser, Principal] | None:
        if "Authorization" not in request.headers:
            return None
        principal = admin_token_principal(bearer_secret(request.headers["Authorization"]))
        count_request(principal)
        return AnonymousUser(), principal


class AdminTokenScheme(OpenApiAuthenticationExtension):  # type: ignore[no-untyped-call]
    target_class = AdminToken
    name = "adminToken"

    def get_security_definition(self, auto_schema: Any) -> dict[str, str]:
        return {"type": "http", "scheme": "bearer"}


class ObjectParser(BaseParser):
    media_type = "*/*"  # `curl -d` calls its JSON a form

    def parse(
        self, stream: IO[Any], media_type: str | None = None, parser_context: Mapping[str, Any] | None = None
    ) -> Any:
        return json_object(stream.read())


class Shown(serializers.Serializer[Any]):
    pass


class Given(serializers.Serializer[Any]):
    """Refuses a field that it does not know: a misspelt limit must not pass as no limit."""

    def to_internal_value(self, data: Any) -> Any:
        if unknown := sorted(set(data) - set(self.fields)):
            raise Invalid(
                f"is not a field here. The fields are: {', '.join(self.fields)}.", field=unknown[0][:60]
            )
        return super().to_internal_value(data)


class Problem(Shown):
    """RFC 9457."""

    type = serializers.CharField()
    title = serializers.CharField()
    status = serializers.IntegerField()
    detail = serializers.CharField()
    field = serializers.CharField(required=False)


class AdminView(APIView):
    authentication_classes = [AdminToken, SessionAuthentication]
    parser_classes = [ObjectParser]
    renderer_classes = [JSONRenderer]
    http_method_names = ["get", "head", "post", "put", "patch", "delete"]

    def initial(self, request: Request, *args: Any, **arguments: Any) -> None:
        with database_or_refusal():
            super().initial(request, *args, **arguments)
        if request.auth is None and not isinstance(request.user, Person):
            raise Unauthenticated("Sign in, or send an admin token as `Authorization: Bearer TOKEN`.")
        if "\0" in request.path:
            raise NotFound("There is no such thing.")

    def handle_exception(self, error: Exception) -> HttpResponse:  # type: ignore[override]
        if isinstance(error, exceptions.ValidationError):
            error = _invalid(error.detail)
        elif isinstance(error, exceptions.MethodNotAllowed):
            allowed = ", ".join(self.allowed_methods)
            error = MethodNotAllowed(f"Use {allowed} here.", allow=allowed)
        elif isinstance(error, exceptions.PermissionDenied):
            error = Forbidden(f"{error.detail} With a login, send the CSRF token as X-CSRFToken.")
        elif isinstance(error, exceptions.APIException):
            error = BadRequest(str(error.detail))
        if isinstance(error, Refusal):
            return problem_response(error)
        raise error


def _invalid(detail: Any, field: str | None = None) -> Invalid:
    if isinstance(detail, dict):
        key, inner = next(iter(detail.items()))
        return _invalid(inner, f"{field}.{key}" if field else key)
    return _invalid(detail[0], field) if isinstance(detail, list) else Invalid(str(detail), field=field)


def principal_in(request: Request, team: str) -> Principal:
    if not isinstance(request.auth, Principal):
        assert isinstance(request.user, Person)
        return person_principal(request.user, team)
    if not Team.objects.filter(pk=request.auth.team_id, slug=team).exists():
        raise NotFound("There is no such team.")
    return request.auth


def answers(schema: Shown | None, status: HTTPStatus = HTTPStatus.OK) -> dict[Any, Any]:
    return {status.value: schema, ("default", PROBLEM_JSON): Problem}


def endpoint(
    name: str,
    access: Access,
    *,
    takes: type[Given] | None = None,
    gives: Shown | None = None,
    creates: bool = False,
    alone: bool = False,
) -> Callable[[_Handler], _Handler]:
    """For `method(self, principal, **path, **given)`, which runs in one transaction of the path's team."""
    status = HTTPStatus.CREATED if creates else HTTPStatus.NO_CONTENT if gives is None else HTTPStatus.OK

    def decorate(method: _Handler) -> _Handler:
        reads = method.__name__ == "get"

        @extend_schema(
            operation_id=name,
            parameters=[takes] if takes and reads else None,
            request={"application/json": takes} if takes and not reads else None,
            responses=answers(gives, status),
        )
        @wraps(method)
        def handle(view: AdminView, request: Request, team: str, **arguments: Any) -> Response:
            with database_or_refusal():
                principal = principal_in(request, team)
                principal.require(access)
                if takes:
                    given = takes(data=request.query_params.dict() if reads else dict(request.data))
                    given.is_valid(raise_exception=True)
                    arguments |= given.validated_data
                with in_team(principal.team_id) if reads else writing(principal.team_id, alone=alone):
                    result = method(view, principal, **arguments)
                    shown = None if gives is None else gives.to_representation(result)
            return Response(shown, status, headers={"Cache-Control": "no-store"})

        return handle

    return decorate
