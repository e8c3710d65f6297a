from typing import Any
from uuid import UUID

from drf_spectacular.utils import extend_schema
from rest_framework import serializers as fields

from accounts import queries
from accounts.actions import tokens
from accounts.models import TokenAccess
from stoat_server.administration.api.base import AdminView, Given, Shown, endpoint
from streams.tenancy.principal import Access, Principal


class Token(Shown):
    id = fields.UUIDField()
    name = fields.CharField()
    holder = fields.CharField(source="membership.person.email")
    access = fields.ChoiceField(TokenAccess.values)
    repositories = fields.ListField(child=fields.CharField(), allow_null=True, help_text="Null is all.")
    created_at = fields.DateTimeField()
    expires_at = fields.DateTimeField(allow_null=True)
    last_used_at = fields.DateTimeField(allow_null=True, help_text="To the minute.")


class IssuedToken(Shown):
    token = Token()
    secret = fields.CharField(help_text="Shown once.")


class Limits(Given):
    access = fields.ChoiceField(TokenAccess.values, required=False)
    repositories = fields.ListField(
        child=fields.CharField(),
        required=False,
        allow_null=True,
        allow_empty=False,
        max_length=200,
        help_text="Null is all.",
    )
    expires_at = fields.DateTimeField(required=False, allow_null=True)


class NewToken(Limits):
    name = fields.CharField()
    holder = fields.CharField(required=False, help_text="The caller, unless an owner names another member.")


def _changed(grant: tokens.Grant, limits: dict[str, Any]) -> tokens.Grant:
    access, repositories, expires_at = grant._replace(**limits)
    return tokens.Grant(TokenAccess(access), repositories or (), expires_at)


@extend_schema(tags=["tokens"])
class Tokens(AdminView):
    @endpoint("list_tokens", Access.READ, gives=Token(many=True))
    def get(self, principal: Principal) -> Any:
        """One's own or, for an admin, everyone's."""
        return queries.live_tokens(principal)

    @endpoint("create_token", Access.READ, takes=NewToken, gives=IssuedToken(), creates=True)
    def post(self, principal: Principal, name: str, holder: str = "", **limits: Any) -> Any:
        """With no limits, it may write in every repository and never expires."""
        member = queries.access_member(principal, holder) if holder else queries.own_membership(principal)
        token, secret = tokens.create_token(principal, member, name, *_changed(tokens.Grant(), limits))
        return {"token": token, "secret": secret}


@extend_schema(tags=["tokens"])
class OneToken(AdminView):
    @endpoint("get_token", Access.READ, gives=Token())
    def get(self, principal: Principal, token_id: UUID) -> Any:
        return queries.access_token(principal, token_id)

    @endpoint("limit_token", Access.READ, takes=Limits, gives=Token())
    def patch(self, principal: Principal, token_id: UUID, **limits: Any) -> Any:
        """What is left out stays as it is."""
        token = queries.access_token(principal, token_id)
        now = tokens.Grant(TokenAccess(token.access), token.repositories or (), token.expires_at)
        return tokens.limit_token(principal, token.name, _changed(now, limits))

    @endpoint("revoke_token", Access.READ)
    def delete(self, principal: Principal, token_id: UUID) -> None:
        tokens.revoke_token(principal, queries.access_token(principal, token_id).name)


@extend_schema(tags=["tokens"])
class Rotation(AdminView):
    @endpoint("rotate_token", Access.READ, gives=IssuedToken())
    def post(self, principal: Principal, token_id: UUID) -> Any:
        """Gives it a new secret and ends the old one at once. For its holder or an owner."""
        token, secret = tokens.rotate_token(principal, queries.access_token(principal, token_id).name)
        return {"token": token, "secret": secret}
