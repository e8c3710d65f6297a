"""Django's own errors, as Stoat's error page."""

from collections.abc import Callable
from http import HTTPStatus

from django.http import HttpRequest, HttpResponse

from accounts.views.access import error_page


def bad_request(request: HttpRequest, exception: Exception) -> HttpResponse:
    return error_page(
        HTTPStatus.BAD_REQUEST,
        "The server could not read this request. If every page says so, "
        "STOAT_PUBLIC_URL is not the address that you opened.",
    )


def forbidden(request: HttpRequest, exception: Exception) -> HttpResponse:
    return error_page(HTTPStatus.FORBIDDEN, "You may not do that.")


def stale_form(request: HttpRequest, reason: str = "") -> HttpResponse:
    return error_page(
        HTTPStatus.FORBIDDEN,
        "This form is out of date, came from another site, or was sent without cookies. "
        "Go back, reload the page and send it again.",
    )


def not_found(request: HttpRequest, exception: Exception) -> HttpResponse:
    return error_page(HTTPStatus.NOT_FOUND, "There is no such page.")


def explain_wrong_method(
    get_response: Callable[[HttpRequest], HttpResponse],
) -> Callable[[HttpRequest], HttpResponse]:
    """Middleware, since Django has no handler for a 405 and leaves its page empty."""

    def respond(request: HttpRequest) -> HttpResponse:
        response = get_response(request)
        if response.status_code == HTTPStatus.METHOD_NOT_ALLOWED and not response.content:
            reason = "This address only receives a form, so nothing was done. Go back to the form's page."
            response.content = error_page(HTTPStatus.METHOD_NOT_ALLOWED, reason).content
        return response

    return respond


def too_many_requests(request: HttpRequest) -> HttpResponse:
    return error_page(HTTPStatus.TOO_MANY_REQUESTS, "There have been too many attempts. Wait a few minutes.")


def server_error(request: HttpRequest) -> HttpResponse:
    return error_page(HTTPStatus.INTERNAL_SERVER_ERROR, "Something went wrong. The server's log says what.")
