from typing import Any

from rest_framework.permissions import BasePermission
from rest_framework.request import Request

from streams.refusals import NotFound, Unauthenticated
from streams.tenancy.principal import Access


class IsTeamMember(BasePermission):
    """Raises a refusal instead of returning False, since each cause has its own status and message."""

    access = Access.READ

    def has_permission(self, request: Request, view: Any) -> bool:
        if request.successful_authenticator is None:
            raise Unauthenticated("Sign in, or send an admin token as `Authorization: Bearer TOKEN`.")
        if "\0" in request.path:  # Postgres cannot look for a NUL
            raise NotFound("There is no such thing.")
        if "team" in view.kwargs and request.method in view.allowed_methods:  # else a 405 follows
            view.principal.require(self.access)
        return True


class IsTeamAdmin(IsTeamMember):
    access = Access.ADMIN
