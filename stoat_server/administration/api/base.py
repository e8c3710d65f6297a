"""Base classes of the administration API. The rest of its set-up is in the REST_FRAMEWORK setting."""

from functools import cached_property
from typing import Any

from rest_framework import serializers
from rest_framework.generics import GenericAPIView
from rest_framework.mixins import ListModelMixin
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.viewsets import GenericViewSet

from accounts.authentication import person_principal
from accounts.models import Person
from accounts.queries import teams_named
from stoat_server.administration.api.pagination import LinkHeaderPagination
from streams.refusals import Forbidden, NotFound
from streams.tenancy import in_team
from streams.tenancy.principal import Principal


class TeamAPIView(GenericAPIView[Any]):
    http_method_names = ["get", "head", "post", "put", "patch", "delete"]

    @cached_property
    def principal(self) -> Principal:
        """The caller, in the team that the URL names."""
        if isinstance(self.request.user, Person):
            return person_principal(self.request.user, self.kwargs["team"])
        assert isinstance(self.request.auth, Principal)
        if not teams_named(self.kwargs["team"]).filter(pk=self.request.auth.team_id).exists():
            raise NotFound("There is no such team.")
        return self.request.auth

    @property
    def person(self) -> Person:
        """The caller, for what spans teams."""
        if not isinstance(self.request.user, Person):
            raise Forbidden("An admin token works in one team. Sign in to do this.")
        return self.request.user

    @property
    def default_response_headers(self) -> dict[str, str]:
        return {**super().default_response_headers, "Cache-Control": "no-store"}

    def validated_data(self, serializer_class: type[serializers.Serializer[Any]]) -> Any:
        """The query string of a read, or the body of a write."""
        data = self.request.query_params if self.request.method in ("GET", "HEAD") else self.request.data
        serializer = serializer_class(data=dict(data.items()))
        serializer.is_valid(raise_exception=True)
        return serializer.validated_data


class TeamViewSet(TeamAPIView, GenericViewSet[Any]):
    pass


class TeamListViewSet(ListModelMixin, TeamViewSet):
    pagination_class = LinkHeaderPagination

    def list(self, request: Request, *args: Any, **kwargs: Any) -> Response:
        with in_team(self.principal.team_id):  # a pooler keeps the page's cursor only in a transaction
            return super().list(request)
