from datetime import datetime
from typing import Any

from drf_spectacular.utils import extend_schema
from rest_framework import serializers as fields

from stoat_server.administration.api.base import AdminView, Given, Shown, endpoint
from stoat_server.administration.recovery import Writer, preview_recovery, recover
from streams.principal import Access, Principal


class Change(Shown):
    slug = fields.CharField()
    title = fields.CharField()
    did = fields.ListField(child=fields.CharField())


class Recovery(Shown):
    to_archive = Change(many=True, help_text="Recorded, revised or restored by it.")
    to_check = Change(many=True, help_text="Changed in ways that archiving would not undo.")
    plans = fields.ListField(
        child=fields.CharField(), help_text="Those that it worked on. They stay as they are."
    )


class Writes(Given):
    token = fields.CharField(default="", help_text="A token's name. It may have been revoked.")
    session = fields.CharField(default="")
    since = fields.DateTimeField()


@extend_schema(tags=["recovery"])
class Recoveries(AdminView):
    @endpoint("preview_recovery", Access.ADMIN, takes=Writes, gives=Recovery())
    def get(self, principal: Principal, token: str, session: str, since: datetime) -> Any:
        """What a token or a session wrote since a time."""
        return preview_recovery(principal, Writer(token, session), since)

    @endpoint("recover", Access.ADMIN, takes=Writes, gives=Recovery())
    def post(self, principal: Principal, token: str, session: str, since: datetime) -> Any:
        """Archives what the preview lists under `to_archive`."""
        return recover(principal, Writer(token, session), since)
