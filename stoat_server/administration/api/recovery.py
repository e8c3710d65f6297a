from typing import Any

from drf_spectacular.utils import extend_schema
from rest_framework import serializers as fields

from stoat_server.administration.api.base import AdminView, Given, Shown, endpoint
from stoat_server.administration.recovery import PAGE_SIZE, find_writes, preview_recovery, recover
from streams.tenancy.principal import Access, Principal


class Change(Shown):
    slug = fields.CharField()
    title = fields.CharField()
    did = fields.ListField(child=fields.CharField())
    undoes = fields.ListField(
        child=fields.CharField(), help_text="Of wording, kind, tags, anchors, scope, archiving and links."
    )


class Recovery(Shown):
    token = fields.UUIDField(allow_null=True)
    position = fields.IntegerField(help_text="Of the team's log, as this was read.")
    to_archive = Change(many=True, help_text="Recorded by it.")
    to_restore = Change(many=True, help_text="Changed by it. They get back what they had.")
    to_check = Change(many=True, help_text="Someone else has since acted on its words, which are left alone.")
    plans = fields.ListField(
        child=fields.CharField(), help_text="Those that it worked on. They stay as they are."
    )
    next = fields.CharField(allow_null=True, help_text="Send this as `after` for the preview's next page.")


class Writes(Given):
    token = fields.CharField(
        default="",
        help_text="An id, revoked or not. A name means the newest of that name that wrote in that time.",
    )
    session = fields.CharField(default="")
    since = fields.DateTimeField()
    until = fields.DateTimeField(default=None, help_text="Such as when the token was rotated. Default: now.")


class RecoveryQuery(Writes):
    after = fields.CharField(default="")


class NewRecovery(Writes):
    position = fields.IntegerField(
        default=None,
        min_value=0,
        max_value=2**53,
        help_text="The preview's. If one of the memories has changed since, nothing is undone.",
    )
    only = fields.ListField(
        child=fields.CharField(), default=None, max_length=PAGE_SIZE, help_text="Slugs. Default: all."
    )


@extend_schema(tags=["recovery"])
class Recoveries(AdminView):
    @endpoint("preview_recovery", Access.ADMIN, takes=RecoveryQuery, gives=Recovery())
    def get(self, principal: Principal, after: str, **writes: Any) -> Any:
        """What a token or a session changed since a time."""
        return preview_recovery(principal, find_writes(**writes), after)

    @endpoint("recover", Access.ADMIN, takes=NewRecovery, gives=Recovery())
    def post(self, principal: Principal, position: int | None, only: list[str] | None, **writes: Any) -> Any:
        """Undoes what the preview lists under `to_archive` and `to_restore`."""
        return recover(principal, find_writes(**writes), position, only)
