"""Where a team's notifications go."""

from http import HTTPStatus
from typing import Any
from uuid import UUID

from drf_spectacular.utils import extend_schema
from rest_framework import fields
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.serializers import Serializer

from notifications import actions, queries
from notifications.models import Topic
from notifications.services import SERVICES
from stoat_server.administration.api.base import TeamViewSet
from stoat_server.administration.api.serializers import StrictSerializer, StringListField
from streams.tenancy import in_team


class DestinationSerializer(Serializer[Any]):
    id = fields.UUIDField()
    name = fields.CharField()
    service = fields.ChoiceField(list(SERVICES))
    topics = fields.ListField(child=fields.ChoiceField(Topic.values))
    repositories = StringListField(help_text="Empty for all of the team's.")
    status = fields.CharField(help_text="`untested`, `testing`, `working`, `failing` or `stopped`.")
    delivered_at = fields.DateTimeField(allow_null=True)
    failures = fields.IntegerField(help_text="Since the last delivery.")
    failed_at = fields.DateTimeField(allow_null=True)
    error = fields.CharField(help_text="That of the last failure.")
    due_at = fields.DateTimeField(allow_null=True, help_text="Nothing is sent before this. Null if stopped.")


class DestinationChangeSerializer(StrictSerializer):
    name = fields.CharField(required=False)
    url = fields.CharField(required=False, help_text="Stored encrypted and never shown.")
    secret = fields.CharField(required=False, help_text=f"For a `webhook`. {actions.SECRET_HELP}")
    topics = fields.ListField(child=fields.ChoiceField(Topic.values), required=False)
    repositories = StringListField(required=False, max_length=1000)


class NewDestinationSerializer(DestinationChangeSerializer):
    name = fields.CharField()
    service = fields.ChoiceField(list(SERVICES))
    url = fields.CharField(help_text="Stored encrypted and never shown.")


@extend_schema(tags=["notifications"])
class DestinationViewSet(TeamViewSet):
    serializer_class = DestinationSerializer
    lookup_url_kwarg, lookup_value_converter = "destination_id", "uuid"

    @extend_schema(operation_id="list_destinations")
    def list(self, request: Request, team: str) -> Response:
        with in_team(self.principal.team_id):
            return Response(DestinationSerializer(queries.destinations(self.principal), many=True).data)

    @extend_schema(operation_id="add_destination", request=NewDestinationSerializer)
    def create(self, request: Request, team: str) -> Response:
        """By default it hears of every topic, in every repository."""
        added = actions.add_destination(self.principal, **self.validated_data(NewDestinationSerializer))
        return Response(DestinationSerializer(added).data, HTTPStatus.CREATED)

    @extend_schema(operation_id="get_destination")
    def retrieve(self, request: Request, team: str, destination_id: UUID) -> Response:
        with in_team(self.principal.team_id):
            found = queries.access_destination(self.principal, destination_id)
        return Response(DestinationSerializer(found).data)

    @extend_schema(operation_id="change_destination", request=DestinationChangeSerializer)
    def partial_update(self, request: Request, team: str, destination_id: UUID) -> Response:
        """What is left out stays as it is."""
        changes = self.validated_data(DestinationChangeSerializer)
        changed = actions.change_destination(self.principal, destination_id, **changes)
        return Response(DestinationSerializer(changed).data)

    @extend_schema(operation_id="remove_destination")
    def destroy(self, request: Request, team: str, destination_id: UUID) -> Response:
        actions.remove_destination(self.principal, destination_id)
        return Response(status=HTTPStatus.NO_CONTENT)

    @extend_schema(operation_id="test_destination", request=None, responses={202: DestinationSerializer})
    @action(detail=True, methods=["post"])
    def test(self, request: Request, team: str, destination_id: UUID) -> Response:
        """A worker sends a test message. Get the destination until its `status` is no longer `testing`."""
        tested = actions.request_test(self.principal, destination_id)
        return Response(DestinationSerializer(tested).data, HTTPStatus.ACCEPTED)
