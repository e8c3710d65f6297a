"""A form that leads back to the page it was on keeps that page's number, search and filters."""

from collections.abc import Callable
from urllib.parse import urlsplit, urlunsplit

from django.http import HttpRequest, HttpResponse
from django.utils.http import url_has_allowed_host_and_scheme

from accounts.submissions.stamps import PAGE_FIELD, posted_stamp


def form_page(request: HttpRequest) -> str:
    """The path and query of the page on which the form was filled in, or else the dashboard."""
    address = request.POST.get(PAGE_FIELD) or request.headers.get("Referer", "")
    if not url_has_allowed_host_and_scheme(address, request.get_host()):
        return "/"
    parts = urlsplit(address)
    local = urlunsplit(("", "", parts.path, parts.query, ""))
    return local if local.startswith("/") and url_has_allowed_host_and_scheme(local, None) else "/"


def return_to_form_page(
    get_response: Callable[[HttpRequest], HttpResponse],
) -> Callable[[HttpRequest], HttpResponse]:
    def respond(request: HttpRequest) -> HttpResponse:
        response = get_response(request)
        if "Location" in response and posted_stamp(request):
            page = form_page(request)
            if urlsplit(page).path == response["Location"]:
                response["Location"] = page
        return response

    return respond
