"""Refusals as RFC 9457 problem documents."""

from collections.abc import Callable
from http import HTTPStatus

from django.http import HttpRequest, HttpResponse, JsonResponse
from pydantic import BaseModel
from starlette.responses import JSONResponse, Response

from streams.refusals import BadRequest, MethodNotAllowed, NotFound, Refusal, ServerError

PROBLEM_JSON = "application/problem+json"

_View = Callable[[HttpRequest], HttpResponse]


class Problem(BaseModel):
    type: str
    title: str
    status: int
    detail: str
    field: str = ""


# For every route in the OpenAPI schemas.
PROBLEM_RESPONSES = {
    "default": {
        "description": "A refusal, as an RFC 9457 problem document.",
        "content": {PROBLEM_JSON: {"schema": Problem.model_json_schema()}},
    }
}


def problem_response(refusal: Refusal) -> JsonResponse:
    return JsonResponse(
        refusal.problem(), status=refusal.status, content_type=PROBLEM_JSON, headers=refusal.headers()
    )


def asgi_problem(refusal: Refusal) -> Response:
    headers = {**refusal.headers(), "X-Content-Type-Options": "nosniff"}
    return JSONResponse(refusal.problem(), refusal.status, headers, PROBLEM_JSON)


def problem_documents(get_response: _View) -> _View:
    """Middleware: under /api/, what Django or ninja answer by themselves is a problem document too."""

    def respond(request: HttpRequest) -> HttpResponse:
        response = get_response(request)
        if not request.path.startswith("/api/") or response.get("Content-Type") == PROBLEM_JSON:
            return response
        if refusal := _refusal_for(response):
            response.content = problem_response(refusal).content
            response["Content-Type"], response["Content-Length"] = PROBLEM_JSON, len(response.content)
        return response

    return respond


def _refusal_for(response: HttpResponse) -> Refusal | None:
    match response.status_code:
        case HTTPStatus.BAD_REQUEST:
            return BadRequest("The request is malformed, or its Host is not STOAT_PUBLIC_URL's.")
        case HTTPStatus.NOT_FOUND:
            return NotFound("There is no such route. See /api/v1/docs.")
        case HTTPStatus.METHOD_NOT_ALLOWED:
            return MethodNotAllowed(f"Use {response['Allow']} here.", allow=response["Allow"])
        case HTTPStatus.INTERNAL_SERVER_ERROR:
            return ServerError()
    return None
