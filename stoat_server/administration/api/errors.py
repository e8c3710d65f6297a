"""Errors as RFC 9457 problem documents, in responses and in the OpenAPI schema."""

from typing import Any

from django.http import HttpResponse
from drf_spectacular.openapi import AutoSchema
from rest_framework import exceptions

from stoat_server.api.problems import PROBLEM_RESPONSES, problem_response
from streams.operations.registry import database_or_refusal
from streams.refusals import BadRequest, Forbidden, Invalid, MethodNotAllowed, Refusal


def exception_handler(error: Exception, context: dict[str, Any]) -> HttpResponse:
    try:
        with database_or_refusal():
            raise error
    except exceptions.ValidationError as invalid:
        return problem_response(_first_error(invalid.detail))
    except exceptions.MethodNotAllowed:
        allowed = ", ".join(context["view"].allowed_methods)
        return problem_response(MethodNotAllowed(f"Use {allowed} here.", allow=allowed))
    except exceptions.PermissionDenied as denied:
        return problem_response(Forbidden(f"{denied} With a login, send the CSRF token as X-CSRFToken."))
    except exceptions.APIException:
        return problem_response(BadRequest(str(error)))
    except Refusal as refusal:
        return problem_response(refusal)


def _first_error(detail: Any, field: str | None = None) -> Invalid:
    if isinstance(detail, dict):
        key, inner = next(iter(detail.items()))
        return _first_error(inner, f"{field}.{key}" if field else key)
    return _first_error(detail[0], field) if isinstance(detail, list) else Invalid(str(detail), field=field)


class ProblemAutoSchema(AutoSchema):
    """Adds the problem document to every route's responses."""

    def get_operation(self, *args: Any, **kwargs: Any) -> Any:
        operation = super().get_operation(*args, **kwargs)
        if operation:
            operation["responses"] |= PROBLEM_RESPONSES
        return operation
