from typing import Any

from django.contrib.auth.models import AnonymousUser
from drf_spectacular.extensions import OpenApiAuthenticationExtension
from rest_framework.authentication import BaseAuthentication
from rest_framework.request import Request

from accounts.authentication import bearer_secret, token_principal
from stoat_server.api.rate_limit import count_request
from streams.tenancy.principal import Principal


class AdminTokenAuthentication(BaseAuthentication):
    """Sets `request.auth` to the token's principal."""

    def authenticate(self, request: Request) -> tuple[AnonymousUser, Principal] | None:
        if "Authorization" not in request.headers:
            return None
        principal = token_principal(bearer_secret(request.headers["Authorization"]), admin=True)
        count_request(principal)
        return AnonymousUser(), principal


class AdminTokenScheme(OpenApiAuthenticationExtension):  # type: ignore[no-untyped-call]
    target_class = AdminTokenAuthentication
    name = "adminToken"

    def get_security_definition(self, auto_schema: Any) -> dict[str, str]:
        return {"type": "http", "scheme": "bearer"}
