from typing import Any

from drf_spectacular.utils import extend_schema
from rest_framework import serializers as fields

from stoat_server.administration.api.base import AdminView, Given, Shown, endpoint
from stoat_server.administration.redaction import preview_redaction, redact
from streams.principal import Access, Principal


class Redaction(Shown):
    tombstone = fields.CharField(help_text="The memory's slug afterwards.")
    events = fields.IntegerField(help_text="How many events lose all their text.")
    cut_from = fields.ListField(child=fields.CharField(), help_text="Where quotes of it are cut out.")
    left_in = fields.ListField(
        child=fields.CharField(), help_text="Memories and plans that share its wording, and keep it."
    )


class Leak(Given):
    slug = fields.CharField()
    secret = fields.CharField(
        default="", help_text="The leaked text, to cut from other memories and plans too."
    )


class NewRedaction(Leak):
    reason = fields.CharField(help_text="Stays on the tombstone.")


@extend_schema(tags=["recovery"])
class RedactionPreview(AdminView):
    @endpoint("preview_redaction", Access.ADMIN, takes=Leak, gives=Redaction())
    def post(self, principal: Principal, slug: str, secret: str) -> Any:
        """Changes nothing. A POST, to keep the secret out of the address."""
        return preview_redaction(principal, slug, secret)


@extend_schema(tags=["recovery"])
class Redactions(AdminView):
    @endpoint("redact", Access.ADMIN, takes=NewRedaction, gives=Redaction(), alone=True)
    def post(self, principal: Principal, slug: str, reason: str, secret: str) -> Any:
        """Erases a memory's text and history for good, and leaves a tombstone."""
        return redact(principal, slug, reason, secret)
