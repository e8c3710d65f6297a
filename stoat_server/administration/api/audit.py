from typing import Any

from drf_spectacular.utils import extend_schema
from rest_framework import serializers as fields

from accounts.audit import PAGE_SIZE, audit_log
from stoat_server.administration.api.base import AdminView, Given, Shown, endpoint
from streams.tenancy.principal import Access, Principal


class Actor(Shown):
    person = fields.CharField(allow_null=True, help_text="Null for the server and its operator.")
    agent = fields.CharField(allow_null=True, help_text="The name of the token that was used.")


class AuditEntry(Shown):
    position = fields.IntegerField()
    at = fields.DateTimeField()
    type = fields.CharField()
    actor = Actor()
    summary = fields.CharField()
    details = fields.DictField(source="data")


class AuditPage(Shown):
    entries = AuditEntry(many=True)
    before = fields.IntegerField(allow_null=True, help_text="Send this for the next page.")


class AuditQuery(Given):
    before = fields.IntegerField(required=False, min_value=1, max_value=2**53)
    limit = fields.IntegerField(default=PAGE_SIZE, min_value=1, max_value=500)


@extend_schema(tags=["audit"])
class Audit(AdminView):
    @endpoint("read_audit_log", Access.ADMIN, takes=AuditQuery, gives=AuditPage())
    def get(self, principal: Principal, limit: int, before: int | None = None) -> Any:
        """Newest first."""
        return audit_log(principal, before, limit)
