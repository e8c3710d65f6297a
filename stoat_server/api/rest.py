"""The django-ninja API under /api/v1/. Each operation has its own route, and one under /call/."""

from functools import partial
from inspect import Parameter, Signature
from typing import Any, NoReturn

from django.http import HttpRequest, HttpResponse
from ninja import Body, NinjaAPI, Query
from ninja.errors import HttpError, ValidationErrorContext
from ninja.parser import Parser
from ninja.security import HttpBearer
from pydantic import ValidationInfo, create_model, model_validator
from pydantic.json_schema import SkipJsonSchema

from stoat_common import __version__
from stoat_server.api.callers import admit, identify
from stoat_server.api.problems import PROBLEM_RESPONSES, problem_response
from stoat_server.api.wsgi import finish_on_event_loop
from streams.live.parking import Call
from streams.operations.arguments import Arguments, invalid_arguments, json_object, query_arguments
from streams.operations.registry import OPERATIONS, Operation, Parked, find_operation
from streams.refusals import Refusal
from streams.tenancy.principal import Access, Principal

_WITH_BODY = {"requestBody": {"required": True}}


class AgentToken(HttpBearer):
    def __init__(self, access: Access) -> None:
        super().__init__()
        self.access = access

    def __call__(self, request: HttpRequest) -> Principal:
        return self.authenticate(request, "")  # a missing header gets our own refusal too

    def authenticate(self, request: HttpRequest, token: str) -> Principal:
        principal = admit(request.headers)
        principal.require(self.access)
        return principal


class ObjectParser(Parser):
    def parse_body(self, request: HttpRequest) -> dict[str, Any]:
        return json_object(request.body)


class AgentAPI(NinjaAPI):
    def on_exception(self, request: HttpRequest, exc: Any) -> HttpResponse:
        cause = exc.__cause__ if isinstance(exc, HttpError) else exc  # ninja wraps what the parser raises
        if isinstance(cause, Refusal):
            return problem_response(cause)
        raise exc

    def validation_error_from_error_contexts(
        self, error_contexts: list[ValidationErrorContext[Any]]
    ) -> NoReturn:
        """The last context is that of the view's `arguments`, which include those in the path."""
        raise invalid_arguments(error_contexts[-1].pydantic_validation_error, within=1)


api = AgentAPI(
    title="Stoat",
    version=__version__,
    description="The agents' API. Each route is also a tool on `/mcp`, unless it is tagged `client`.",
    auth=AgentToken(Access.READ),
    parser=ObjectParser(),
    urls_namespace="api",
)


def _raw_arguments(request: HttpRequest, body: dict[str, Any]) -> dict[str, Any]:
    """All that the caller sent. Ninja would drop a misspelt query parameter, which must be refused."""
    assert request.resolver_match
    given = query_arguments(request.GET) if request.method == "GET" else body
    return {**given, **request.resolver_match.kwargs}


def _request_schema(operation: Operation, path_fields: list[str]) -> type[Arguments]:
    """The operation's arguments, parsed as leniently as over MCP."""

    def normalize(cls: type[Arguments], body: dict[str, Any], info: ValidationInfo) -> dict[str, Any]:
        assert info.context
        return cls.normalize(_raw_arguments(info.context["request"], body))

    fields = operation.arguments.model_fields
    in_path: dict[str, Any] = {
        name: (SkipJsonSchema[fields[name].rebuild_annotation()], ...)  # type: ignore[misc]
        for name in path_fields
    }
    validator: Any = model_validator(mode="before")(normalize)
    return create_model(
        operation.name.title().replace("_", "") + "Request",
        __base__=operation.arguments,
        __validators__={"normalize_request": validator},
        **in_path,
    )


def _add_route(operation: Operation, method: str, path: str, path_fields: list[str], **options: Any) -> None:
    def view(request: HttpRequest, arguments: Arguments | None, **from_path: str) -> HttpResponse:
        if arguments is None:  # ninja validates nothing where no body was sent
            arguments = operation.arguments.parse(_raw_arguments(request, {}))
        principal = request.auth  # type: ignore[attr-defined]
        call = Call(operation, principal, partial(identify, request.headers), arguments).start()
        if isinstance(call.outcome, Parked):
            return finish_on_event_loop(request, call)
        return HttpResponse(call.outcome.model_dump_json(), content_type="application/json")

    # Ninja learns what to validate and document from the view's signature.
    parameter = partial(Parameter, kind=Parameter.KEYWORD_ONLY)
    fields, schema = operation.arguments.model_fields, _request_schema(operation, path_fields)
    source: Any = Query if method == "GET" else Body
    view.__signature__ = Signature(  # type: ignore[attr-defined]
        [
            parameter("request"),
            *(parameter(name, annotation=fields[name].rebuild_annotation()) for name in path_fields),
            parameter("arguments", annotation=schema, default=source(None)),
        ]
    )
    api.api_operation([method], path, auth=AgentToken(operation.access), **options)(view)


for _operation in OPERATIONS.values():
    _name = f"call_{_operation.name}"
    _hidden: dict[str, Any] = {"operation_id": _name, "url_name": _name, "include_in_schema": False}
    _add_route(_operation, "POST", f"/call/{_operation.name}", path_fields=[], **_hidden)
    _add_route(
        _operation,
        _operation.method,
        _operation.path,
        _operation.path_fields,
        response=_operation.result,
        operation_id=_operation.name,
        url_name=_operation.name,
        summary=_operation.name,
        description=_operation.description,
        tags=["tools" if _operation.tool else "client"],
        openapi_extra={"responses": PROBLEM_RESPONSES, **({} if _operation.method == "GET" else _WITH_BODY)},
    )


@api.post(
    "/call/{name}",
    response=dict[str, Any],
    operation_id="call",
    tags=["client"],
    openapi_extra={
        "requestBody": {"content": {"application/json": {"schema": {"type": "object"}}}},
        "responses": PROBLEM_RESPONSES,
    },
)
def call(request: HttpRequest, name: str) -> None:
    """Any operation by its name, with all its arguments as the body. This is how `stoat` relays tools."""
    find_operation(name)  # refuses, since each known name has its own route above
