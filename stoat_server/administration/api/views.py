import time
from dataclasses import asdict
from http import HTTPStatus
from typing import Any
from uuid import UUID

from django.db.models import QuerySet
from drf_spectacular.utils import extend_schema, extend_schema_view
from rest_framework.decorators import action
from rest_framework.permissions import BasePermission
from rest_framework.request import Request
from rest_framework.response import Response

from accounts import address_change, queries
from accounts.actions import invitations, teams, tokens
from accounts.actions.repositories import add_alias, remove_alias
from accounts.audit import audit_log
from accounts.models import Invitation, Membership, Person, Role, Token, TokenAccess
from memories import unanswered
from memories.anchors.team_view import reset_team_view
from memories.usage.queries import keeps_unanswered
from plans.actions.credentials import host_settings, remove_host_token, set_host_token
from plans.observers.protocol import CodeHost
from stoat_server.administration.api import serializers
from stoat_server.administration.api.base import TeamAPIView, TeamListViewSet, TeamViewSet
from stoat_server.administration.api.permissions import IsTeamAdmin, IsTeamMember
from stoat_server.administration.maintenance import access_job, recent_jobs
from stoat_server.administration.recovery import find_writes, preview_recovery, recover
from stoat_server.administration.redaction.preview import preview_redaction
from stoat_server.administration.redaction.request import request_redaction
from stoat_server.administration.repositories import fold_repository, list_repositories, rename_repository
from streams.refusals import Conflict
from streams.tenancy import in_team, lock, writing
from streams.tenancy.principal import Access, Principal

_POLL_SECONDS = 0.05


@extend_schema(tags=["teams"])
class OwnTeamViewSet(TeamViewSet):
    serializer_class = serializers.TeamSerializer
    permission_classes = [IsTeamMember]
    lookup_url_kwarg, lookup_value_converter = "team", "slug"

    @extend_schema(operation_id="list_teams")
    def list(self, request: Request) -> Response:
        """The teams of the person who is signed in, or the one team of an admin token."""
        if isinstance(request.user, Person):
            return Response(serializers.TeamSerializer(queries.memberships_of(request.user), many=True).data)
        assert isinstance(request.auth, Principal)
        return Response([serializers.TeamSerializer(queries.own_membership(request.auth)).data])

    @extend_schema(operation_id="get_team")
    def retrieve(self, request: Request, team: str) -> Response:
        return Response(serializers.TeamSerializer(queries.own_membership(self.principal)).data)

    @extend_schema(
        operation_id="create_team",
        request=serializers.TeamNameSerializer,
        responses={201: serializers.TeamSerializer},
    )
    def create(self, request: Request) -> Response:
        """For an owner who is signed in, if the operator allows it."""
        membership = teams.create_own_team(self.person, **self.validated_data(serializers.TeamNameSerializer))
        return Response(serializers.TeamSerializer(membership).data, HTTPStatus.CREATED)

    @extend_schema(operation_id="rename_team", request=serializers.TeamNameSerializer)
    def partial_update(self, request: Request, team: str) -> Response:
        """For an owner. The old slug keeps working."""
        self.principal.require(Access.OWNER)
        teams.rename_team(self.principal, **self.validated_data(serializers.TeamNameSerializer))
        return self.retrieve(request, team)


@extend_schema(tags=["account"])
class AccountView(TeamAPIView):
    serializer_class = serializers.AccountSerializer
    permission_classes = [IsTeamMember]

    @extend_schema(operation_id="get_account")
    def get(self, request: Request) -> Response:
        account = {"email": self.person.email, "pending_email": address_change.pending_address(request)}
        return Response(serializers.AccountSerializer(account).data)

    @extend_schema(operation_id="change_address", request=serializers.NewAddressSerializer)
    def patch(self, request: Request) -> Response:
        """If the server has mail, the new address is sent a code, and stays pending."""
        address_change.start(
            request._request, self.person, **self.validated_data(serializers.NewAddressSerializer)
        )
        return self.get(request)

    @extend_schema(operation_id="confirm_address", request=serializers.CodeSerializer)
    def post(self, request: Request) -> Response:
        """Completes a pending change of address, in the login that began it."""
        address_change.confirm(
            request._request, self.person, **self.validated_data(serializers.CodeSerializer)
        )
        return self.get(request)


@extend_schema(tags=["members"])
@extend_schema_view(list=extend_schema(operation_id="list_members"))
class MemberViewSet(TeamListViewSet):
    serializer_class = serializers.MemberSerializer
    lookup_url_kwarg, lookup_value_converter = "email", "path"

    def get_permissions(self) -> list[BasePermission]:
        return [IsTeamAdmin() if self.action == "partial_update" else IsTeamMember()]

    def get_queryset(self) -> QuerySet[Membership]:
        return queries.members(self.principal)

    @extend_schema(operation_id="change_role", request=serializers.NewRoleSerializer)
    def partial_update(self, request: Request, team: str, email: str) -> Response:
        """Only an owner makes or unmakes an owner, and a team keeps at least one."""
        role = Role(self.validated_data(serializers.NewRoleSerializer)["role"])
        return Response(serializers.MemberSerializer(teams.change_role(self.principal, email, role)).data)

    @extend_schema(operation_id="remove_member")
    def destroy(self, request: Request, team: str, email: str) -> Response:
        """Ends their tokens and sockets too. Anyone may leave; removing another needs an admin."""
        teams.remove_member(self.principal, email)
        return Response(status=HTTPStatus.NO_CONTENT)


@extend_schema(tags=["members"])
@extend_schema_view(list=extend_schema(operation_id="list_invitations"))
class InvitationViewSet(TeamListViewSet):
    serializer_class = serializers.InvitationSerializer
    lookup_url_kwarg, lookup_value_converter = "email", "path"

    def get_queryset(self) -> QuerySet[Invitation]:
        return queries.invitations(self.principal)

    @extend_schema(
        operation_id="invite",
        request=serializers.NewInvitationSerializer,
        responses={201: serializers.SentInvitationSerializer},
    )
    def create(self, request: Request, team: str) -> Response:
        """Replaces any earlier invitation to this address."""
        data = self.validated_data(serializers.NewInvitationSerializer)
        with writing(self.principal.team_id):  # so that no mail is sent while writes are paused
            invitation, link = invitations.invite(self.principal, role=Role(data.pop("role")), **data)
        sent = serializers.SentInvitationSerializer({"invitation": invitation, "link": link})
        return Response(sent.data, HTTPStatus.CREATED)

    @extend_schema(operation_id="withdraw_invitation")
    def destroy(self, request: Request, team: str, email: str) -> Response:
        invitations.withdraw_invitation(self.principal, email)
        return Response(status=HTTPStatus.NO_CONTENT)


def _with_limits(grant: tokens.Grant, limits: dict[str, Any]) -> tokens.Grant:
    access, repositories, expires_at = grant._replace(**limits)
    return tokens.Grant(TokenAccess(access), repositories or (), expires_at)


@extend_schema(tags=["tokens"])
@extend_schema_view(
    list=extend_schema(operation_id="list_tokens", description="One's own or, for an admin, everyone's.")
)
class TokenViewSet(TeamListViewSet):
    serializer_class = serializers.TokenSerializer
    permission_classes = [IsTeamMember]
    lookup_url_kwarg, lookup_value_converter = "token_id", "uuid"

    def get_queryset(self) -> QuerySet[Token]:
        return queries.live_tokens(self.principal)

    def get_object(self) -> Token:
        return queries.access_token(self.principal, self.kwargs["token_id"])

    @extend_schema(
        operation_id="create_token",
        request=serializers.NewTokenSerializer,
        responses={201: serializers.IssuedTokenSerializer},
    )
    def create(self, request: Request, team: str) -> Response:
        """With no limits, it may write in every repository and never expires."""
        limits = self.validated_data(serializers.NewTokenSerializer)
        name, email = limits.pop("name"), limits.pop("holder", self.principal.actor.person)
        holder = queries.access_member(self.principal, email)
        grant = _with_limits(tokens.Grant(), limits)
        token, secret = tokens.create_token(self.principal, holder, name, *grant)
        issued = serializers.IssuedTokenSerializer({"token": token, "secret": secret})
        return Response(issued.data, HTTPStatus.CREATED)

    @extend_schema(operation_id="get_token")
    def retrieve(self, request: Request, team: str, token_id: UUID) -> Response:
        return Response(serializers.TokenSerializer(self.get_object()).data)

    @extend_schema(operation_id="limit_token", request=serializers.LimitsSerializer)
    def partial_update(self, request: Request, team: str, token_id: UUID) -> Response:
        """What is left out stays as it is."""
        limits = self.validated_data(serializers.LimitsSerializer)
        with writing(self.principal.team_id):
            lock(tokens.TOKENS_LOCK)  # or one of two changes at once would undo the other
            token = self.get_object()
            grant = tokens.Grant(TokenAccess(token.access), token.repositories or (), token.expires_at)
            token = tokens.limit_token(self.principal, token.name, _with_limits(grant, limits))
        return Response(serializers.TokenSerializer(token).data)

    @extend_schema(operation_id="revoke_token")
    def destroy(self, request: Request, team: str, token_id: UUID) -> Response:
        tokens.revoke_token(self.principal, self.get_object().name)
        return Response(status=HTTPStatus.NO_CONTENT)

    @extend_schema(operation_id="rotate_token", request=None, responses=serializers.IssuedTokenSerializer)
    @action(detail=True, methods=["post"])
    def rotate(self, request: Request, team: str, token_id: UUID) -> Response:
        """Gives it a new secret and ends the old one at once. For its holder or an owner."""
        token, secret = tokens.rotate_token(self.principal, self.get_object().name)
        return Response(serializers.IssuedTokenSerializer({"token": token, "secret": secret}).data)


@extend_schema(tags=["repositories"])
class RepositoryViewSet(TeamViewSet):
    serializer_class = serializers.RepositorySerializer
    permission_classes = [IsTeamMember]

    @extend_schema(operation_id="list_repositories")
    def list(self, request: Request, team: str) -> Response:
        with in_team(self.principal.team_id):
            return Response(self.get_serializer(list_repositories(self.principal), many=True).data)

    @extend_schema(
        operation_id="fold_repository",
        request=serializers.FoldSerializer,
        responses=serializers.FoldedSerializer,
    )
    @action(detail=False, methods=["post"], permission_classes=[IsTeamAdmin])
    def fold(self, request: Request, team: str) -> Response:
        """Moves its memories, anchors, plan nodes and token limits, and keeps its name as an alias."""
        moved = fold_repository(self.principal, **self.validated_data(serializers.FoldSerializer))
        return Response({"memories_moved": moved})

    @extend_schema(
        operation_id="rename_repository",
        request=serializers.RenameSerializer,
        responses=serializers.RenamedSerializer,
    )
    @action(detail=False, methods=["post"], permission_classes=[IsTeamAdmin])
    def rename(self, request: Request, team: str) -> Response:
        """All that is filed under it follows, and its old name stays as an alias."""
        name = rename_repository(self.principal, **self.validated_data(serializers.RenameSerializer))
        return Response({"name": name})

    @extend_schema(operation_id="reset_team_view", request=serializers.ResetSerializer, responses={204: None})
    @action(detail=False, methods=["post"], permission_classes=[IsTeamAdmin], url_path="reset-view")
    def reset_view(self, request: Request, team: str) -> Response:
        """Forgets the default branch's tip, so that the next sync reports it afresh."""
        reset_team_view(self.principal, **self.validated_data(serializers.ResetSerializer))
        return Response(status=HTTPStatus.NO_CONTENT)


@extend_schema(tags=["repositories"])
class AliasViewSet(TeamViewSet):
    serializer_class = serializers.NewAliasSerializer
    lookup_url_kwarg, lookup_value_converter = "alias", "path"

    @extend_schema(operation_id="add_alias", responses={204: None})
    def create(self, request: Request, team: str) -> Response:
        """Makes another remote, such as a new name or an SSH host alias, mean the repository."""
        add_alias(self.principal, **self.validated_data(serializers.NewAliasSerializer))
        return Response(status=HTTPStatus.NO_CONTENT)

    @extend_schema(operation_id="remove_alias")
    def destroy(self, request: Request, team: str, alias: str) -> Response:
        remove_alias(self.principal, alias)
        return Response(status=HTTPStatus.NO_CONTENT)


def host_token_view(host: CodeHost) -> type[TeamAPIView]:
    @extend_schema(tags=[host.name])
    class HostTokenView(TeamAPIView):
        serializer_class = serializers.CodeHostSerializer

        @extend_schema(operation_id=f"get_{host.name}")
        def get(self, request: Request, team: str) -> Response:
            return Response(serializers.CodeHostSerializer(host_settings(self.principal, host)).data)

        @extend_schema(operation_id=f"set_{host.name}_token", request=serializers.HostTokenSerializer)
        def put(self, request: Request, team: str) -> Response:
            """It is stored encrypted and never shown again."""
            set_host_token(self.principal, host, **self.validated_data(serializers.HostTokenSerializer))
            return self.get(request, team)

        @extend_schema(operation_id=f"remove_{host.name}_token")
        def delete(self, request: Request, team: str) -> Response:
            remove_host_token(self.principal, host)
            return Response(status=HTTPStatus.NO_CONTENT)

    return HostTokenView


@extend_schema(tags=["queries"])
class QueriesView(TeamAPIView):
    serializer_class = serializers.QueriesSerializer

    @extend_schema(operation_id="get_query_settings")
    def get(self, request: Request, team: str) -> Response:
        self.principal.require(Access.ADMIN)
        with in_team(self.principal.team_id):
            return Response({"keep_unanswered": keeps_unanswered()})

    @extend_schema(operation_id="set_query_settings")
    def put(self, request: Request, team: str) -> Response:
        """They are kept scrubbed, for 30 days. Turning this off erases them."""
        self.principal.require(Access.ADMIN)
        unanswered.choose(self.principal, keep=self.validated_data(self.serializer_class)["keep_unanswered"])
        return self.get(request, team)


@extend_schema(tags=["audit"])
class AuditView(TeamAPIView):
    serializer_class = serializers.AuditPageSerializer

    @extend_schema(operation_id="read_audit_log", parameters=[serializers.AuditQuerySerializer])
    def get(self, request: Request, team: str) -> Response:
        """Newest first."""
        query = self.validated_data(serializers.AuditQuerySerializer)
        with in_team(self.principal.team_id):
            return Response(serializers.AuditPageSerializer(audit_log(self.principal, **query)).data)


@extend_schema(tags=["recovery"])
class JobViewSet(TeamViewSet):
    serializer_class = serializers.JobSerializer
    lookup_url_kwarg, lookup_value_converter = "job_id", "uuid"

    @extend_schema(operation_id="list_jobs", responses=serializers.JobListSerializer)
    def list(self, request: Request, team: str) -> Response:
        """The latest rebuilds and redactions, newest first."""
        with in_team(self.principal.team_id):
            return Response(serializers.JobListSerializer({"jobs": recent_jobs(self.principal)}).data)

    @extend_schema(operation_id="get_job")
    def retrieve(self, request: Request, team: str, job_id: UUID) -> Response:
        return Response(serializers.JobSerializer(access_job(self.principal, job_id)).data)


@extend_schema(tags=["recovery"])
class RecoveryView(TeamAPIView):
    serializer_class = serializers.RecoverySerializer

    @extend_schema(operation_id="preview_recovery", parameters=[serializers.RecoveryQuerySerializer])
    def get(self, request: Request, team: str) -> Response:
        """What a token or a session changed since a time."""
        query = self.validated_data(serializers.RecoveryQuerySerializer)
        after = query.pop("after")
        with in_team(self.principal.team_id):
            preview = preview_recovery(self.principal, find_writes(**query), after)
        return Response(serializers.RecoverySerializer(preview).data)

    @extend_schema(operation_id="recover", request=serializers.NewRecoverySerializer)
    def post(self, request: Request, team: str) -> Response:
        """Undoes what the preview lists under `to_archive` and `to_restore`."""
        data = self.validated_data(serializers.NewRecoverySerializer)
        position, only = data.pop("position"), data.pop("only")
        with writing(self.principal.team_id):
            recovery = recover(self.principal, find_writes(**data), position, only)
        return Response(serializers.RecoverySerializer(recovery).data)


@extend_schema(tags=["recovery"])
class RedactionViewSet(TeamViewSet):
    @extend_schema(
        operation_id="preview_redaction",
        request=serializers.LeakSerializer,
        responses=serializers.RedactionPreviewSerializer,
    )
    @action(detail=False, methods=["post"])
    def preview(self, request: Request, team: str) -> Response:
        """Changes nothing. A POST, to keep the secret out of the address."""
        data = self.validated_data(serializers.LeakSerializer)
        with writing(self.principal.team_id):
            preview = preview_redaction(self.principal, **data)
        return Response(serializers.RedactionPreviewSerializer(preview).data)

    @extend_schema(
        operation_id="redact",
        request=serializers.NewRedactionSerializer,
        responses={200: serializers.RedactionSerializer, 202: serializers.RedactionSerializer},
    )
    def create(self, request: Request, team: str) -> Response:
        """Erases for good. 200 when it is done, 202 if the job goes on, 409 if the preview is out of date."""
        data = self.validated_data(serializers.NewRedactionSerializer)
        deadline = time.monotonic() + data.pop("wait")
        with writing(self.principal.team_id):
            job, preview = request_redaction(self.principal, **data)
        while not job.finished_at and time.monotonic() < deadline:
            time.sleep(_POLL_SECONDS)
            job = access_job(self.principal, job.id)
        if job.error:
            raise Conflict(job.error)
        status = HTTPStatus.OK if job.finished_at else HTTPStatus.ACCEPTED
        return Response(serializers.RedactionSerializer({**asdict(preview), "job": job}).data, status)
