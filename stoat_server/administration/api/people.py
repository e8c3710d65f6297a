"""Teams, members and invitations."""

from typing import Any

from drf_spectacular.utils import extend_schema
from rest_framework import serializers as fields
from rest_framework.request import Request
from rest_framework.response import Response

from accounts import queries
from accounts.actions import invitations, teams
from accounts.models import Person, Role
from stoat_server.administration.api.base import AdminView, Given, Shown, answers, endpoint
from streams.operations.registry import database_or_refusal
from streams.tenancy.principal import Access, Principal


class Team(Shown):
    slug = fields.CharField(source="team.slug")
    role = fields.ChoiceField(Role.values, help_text="The caller's.")
    created_at = fields.DateTimeField(source="team.created_at")


class Member(Shown):
    email = fields.CharField(source="person.email")
    role = fields.ChoiceField(Role.values)
    joined_at = fields.DateTimeField(source="created_at")


class Invitation(Shown):
    email = fields.CharField()
    role = fields.ChoiceField(Role.values)
    sender = fields.CharField(source="sender.person.email")
    mailed = fields.BooleanField()
    expires_at = fields.DateTimeField()


class SentInvitation(Shown):
    invitation = Invitation()
    link = fields.CharField(allow_null=True, help_text="Shown once, and only if it did not go by mail.")


class NewRole(Given):
    role = fields.ChoiceField(Role.values)


class NewInvitation(Given):
    email = fields.CharField()
    role = fields.ChoiceField(Role.values, default=Role.MEMBER.value)
    by_mail = fields.BooleanField(default=True, help_text="Mail the link, if the server has mail.")


@extend_schema(tags=["teams"])
class Teams(AdminView):
    @extend_schema(operation_id="list_teams", responses=answers(Team(many=True)))
    def get(self, request: Request) -> Response:
        """The teams of the person who is signed in, or the one team of an admin token."""
        with database_or_refusal():
            if isinstance(request.auth, Principal):
                return Response(Team([queries.own_membership(request.auth)], many=True).data)
            assert isinstance(request.user, Person)
            return Response(Team(queries.memberships_of(request.user), many=True).data)


@extend_schema(tags=["teams"])
class OneTeam(AdminView):
    @endpoint("get_team", Access.READ, gives=Team())
    def get(self, principal: Principal) -> Any:
        return queries.own_membership(principal)


@extend_schema(tags=["members"])
class Members(AdminView):
    @endpoint("list_members", Access.READ, gives=Member(many=True))
    def get(self, principal: Principal) -> Any:
        return queries.members(principal)


@extend_schema(tags=["members"])
class OneMember(AdminView):
    @endpoint("change_role", Access.ADMIN, takes=NewRole, gives=Member())
    def patch(self, principal: Principal, email: str, role: str) -> Any:
        """Only an owner makes or unmakes an owner, and a team keeps at least one."""
        return teams.change_role(principal, email, Role(role))

    @endpoint("remove_member", Access.READ)
    def delete(self, principal: Principal, email: str) -> None:
        """Ends their tokens and sockets too. Anyone may leave; removing another needs an admin."""
        teams.remove_member(principal, email)


@extend_schema(tags=["members"])
class Invitations(AdminView):
    @endpoint("list_invitations", Access.ADMIN, gives=Invitation(many=True))
    def get(self, principal: Principal) -> Any:
        return queries.invitations(principal)

    @endpoint("invite", Access.ADMIN, takes=NewInvitation, gives=SentInvitation(), creates=True)
    def post(self, principal: Principal, email: str, role: str, by_mail: bool) -> Any:
        """Replaces any earlier invitation to this address."""
        invitation, link = invitations.invite(principal, email, Role(role), by_mail=by_mail)
        return {"invitation": invitation, "link": link}


@extend_schema(tags=["members"])
class OneInvitation(AdminView):
    @endpoint("withdraw_invitation", Access.ADMIN)
    def delete(self, principal: Principal, email: str) -> None:
        invitations.withdraw_invitation(principal, email)
