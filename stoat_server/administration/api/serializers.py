from typing import Any

from drf_spectacular.utils import extend_schema_field, extend_schema_serializer
from rest_framework import fields
from rest_framework.serializers import Serializer

from accounts import audit
from accounts.models import Role, TokenAccess
from stoat_server.administration import recovery
from stoat_server.administration.maintenance import progress_of
from streams.models import MaintenanceJob
from streams.refusals import Invalid

_MAX_WAIT_SECONDS = 5


class StringListField(fields.ListField):
    child = fields.CharField()


class StrictSerializer(Serializer[Any]):
    """Refuses a field that it does not know: a misspelt limit must not pass as no limit."""

    def to_internal_value(self, data: Any) -> Any:
        if unknown := sorted(set(data) - set(self.fields)):
            known = ", ".join(self.fields)
            raise Invalid(f"is not a field here. The fields are: {known}.", field=unknown[0][:60])
        return super().to_internal_value(data)


class TeamSerializer(Serializer[Any]):
    slug = fields.CharField(source="team.slug")
    former_slugs = StringListField(source="team.former_slugs", help_text="These still name it.")
    role = fields.ChoiceField(Role.values, help_text="The caller's.")
    created_at = fields.DateTimeField(source="team.created_at")


class TeamNameSerializer(StrictSerializer):
    slug = fields.CharField(help_text="Lower-case letters, digits and hyphens.")


class AccountSerializer(Serializer[Any]):
    email = fields.CharField()
    pending_email = fields.CharField(allow_null=True, help_text="It waits for the code that it was mailed.")


class NewAddressSerializer(StrictSerializer):
    email = fields.CharField()
    password = fields.CharField(default="", trim_whitespace=False, help_text="Unless you have none.")


class CodeSerializer(StrictSerializer):
    code = fields.CharField()


class MemberSerializer(Serializer[Any]):
    email = fields.CharField(source="person.email")
    role = fields.ChoiceField(Role.values)
    joined_at = fields.DateTimeField(source="created_at")


class InvitationSerializer(Serializer[Any]):
    email = fields.CharField()
    role = fields.ChoiceField(Role.values)
    sender = fields.CharField(source="sender.person.email")
    mailed = fields.BooleanField()
    usable = fields.BooleanField(help_text="False once it has expired, or its sender's role is too low.")
    expires_at = fields.DateTimeField()


class SentInvitationSerializer(Serializer[Any]):
    invitation = InvitationSerializer()
    link = fields.CharField(allow_null=True, help_text="Shown once, and only if it did not go by mail.")


class NewRoleSerializer(StrictSerializer):
    role = fields.ChoiceField(Role.values)


class NewInvitationSerializer(StrictSerializer):
    email = fields.CharField()
    role = fields.ChoiceField(Role.values, default=Role.MEMBER.value)
    by_mail = fields.BooleanField(default=True, help_text="Mail the link, if the server has mail.")


class TokenSerializer(Serializer[Any]):
    id = fields.UUIDField()
    name = fields.CharField()
    holder = fields.CharField(source="membership.person.email")
    access = fields.ChoiceField(TokenAccess.values)
    exceeds_role = fields.BooleanField(help_text="Its holder's role gives it less than `access`.")
    repositories = StringListField(allow_null=True, help_text="Null is all.")
    created_at = fields.DateTimeField()
    expires_at = fields.DateTimeField(allow_null=True)
    last_used_at = fields.DateTimeField(allow_null=True, help_text="To the minute.")


class IssuedTokenSerializer(Serializer[Any]):
    token = TokenSerializer()
    secret = fields.CharField(help_text="Shown once.")


class LimitsSerializer(StrictSerializer):
    access = fields.ChoiceField(TokenAccess.values, required=False)
    repositories = StringListField(
        required=False, allow_null=True, allow_empty=False, max_length=200, help_text="Null is all."
    )
    expires_at = fields.DateTimeField(required=False, allow_null=True)


class NewTokenSerializer(LimitsSerializer):
    name = fields.CharField()
    holder = fields.CharField(required=False, help_text="The caller, unless an owner names another member.")


class TeamViewSerializer(Serializer[Any]):
    branch = fields.CharField(allow_blank=True)
    commit = fields.CharField(allow_blank=True)
    reported_at = fields.DateTimeField()
    disputed = fields.BooleanField(source="disputed_by")


class RepositorySerializer(Serializer[Any]):
    name = fields.CharField()
    aliases = StringListField()
    memories = fields.IntegerField()
    team_view = TeamViewSerializer(allow_null=True)


class FoldedSerializer(Serializer[Any]):
    memories_moved = fields.IntegerField()


class CodeHostSerializer(Serializer[Any]):
    api_url = fields.CharField(help_text="The operator's setting, or `none`.")
    has_token = fields.BooleanField()
    set_by = fields.CharField(allow_null=True)
    set_at = fields.DateTimeField(allow_null=True)


class NewAliasSerializer(StrictSerializer):
    repository = fields.CharField()
    alias = fields.CharField()


class FoldSerializer(StrictSerializer):
    repository = fields.CharField(help_text="The one that was registered by accident.")
    into = fields.CharField()


class RenameSerializer(StrictSerializer):
    repository = fields.CharField()
    name = fields.CharField(help_text="Its new remote URL, or host/org/name.")


class RenamedSerializer(Serializer[Any]):
    name = fields.CharField()


class ResetSerializer(StrictSerializer):
    repository = fields.CharField()
    branch = fields.CharField(
        default="", allow_blank=True, max_length=255, help_text="If left out, the next report names it."
    )
    remote = fields.CharField(
        default="", allow_blank=True, help_text="Another remote whose clones may move it."
    )


class HostTokenSerializer(StrictSerializer):
    token = fields.CharField()


class QueriesSerializer(StrictSerializer):
    keep_unanswered = fields.BooleanField(help_text="Whether to keep the queries that find nothing.")


class ActorSerializer(Serializer[Any]):
    person = fields.CharField(allow_null=True, help_text="Null for the server and its operator.")
    agent = fields.CharField(allow_null=True, help_text="The name of the token that was used.")


class AuditChangeSerializer(Serializer[Any]):
    field = fields.CharField()
    before = fields.CharField(allow_null=True, help_text="Null if it is new, or was not recorded.")
    after = fields.CharField()


class AuditEntrySerializer(Serializer[Any]):
    position = fields.IntegerField()
    at = fields.DateTimeField()
    type = fields.CharField()
    actor = ActorSerializer()
    summary = fields.CharField()
    changes = AuditChangeSerializer(many=True)
    details = fields.DictField(source="data")


class AuditPageSerializer(Serializer[Any]):
    entries = AuditEntrySerializer(many=True)
    before = fields.IntegerField(allow_null=True, help_text="Send this for the next page.")


class AuditQuerySerializer(StrictSerializer):
    before = fields.IntegerField(required=False, min_value=1, max_value=2**53)
    limit = fields.IntegerField(default=audit.PAGE_SIZE, min_value=1, max_value=500)
    person = fields.CharField(
        required=False, help_text="An address: what they did, and what was done to them."
    )
    kind = fields.ChoiceField(
        [kind for kind, _ in audit.kinds()], required=False, help_text="An entry's `type`."
    )
    day = fields.DateField(required=False, help_text="In UTC.")


class ProgressSerializer(Serializer[Any]):
    stage = fields.CharField()
    done = fields.IntegerField()
    total = fields.IntegerField(help_text="0 if the stage has no count.")


class JobSerializer(Serializer[Any]):
    id = fields.UUIDField()
    kind = fields.CharField(help_text="rebuild or redaction.")
    state = fields.CharField(help_text="queued, running, done or failed. A job that fails changes nothing.")
    progress = fields.SerializerMethodField()
    result = fields.DictField()
    error = fields.CharField()
    requested_by = fields.CharField(help_text="Empty for the server's operator.")
    created_at = fields.DateTimeField()
    finished_at = fields.DateTimeField(allow_null=True)

    @extend_schema_field(ProgressSerializer(allow_null=True))
    def get_progress(self, job: MaintenanceJob) -> dict[str, Any] | None:
        progress = progress_of(job)
        return progress._asdict() if progress else None


@extend_schema_serializer(many=False)
class JobListSerializer(Serializer[Any]):
    jobs = JobSerializer(many=True)


class ChangeSerializer(Serializer[Any]):
    slug = fields.CharField()
    title = fields.CharField()
    did = StringListField()
    undoes = StringListField(help_text="Of wording, kind, tags, anchors, scope, archiving and links.")


class RecoverySerializer(Serializer[Any]):
    token = fields.UUIDField(allow_null=True)
    position = fields.IntegerField(help_text="Of the team's log, as this was read.")
    to_archive = ChangeSerializer(many=True, help_text="Recorded by it.")
    to_restore = ChangeSerializer(many=True, help_text="Changed by it. They get back what they had.")
    to_check = ChangeSerializer(
        many=True, help_text="Someone else has since acted on its words, which are left alone."
    )
    plans = StringListField(help_text="Those that it worked on, up to 1,000. They stay as they are.")
    next = fields.CharField(allow_null=True, help_text="Send this as `after` for the preview's next page.")


class WritesSerializer(StrictSerializer):
    token = fields.CharField(
        default="",
        help_text="An id, revoked or not. A name means the newest of that name that wrote in that time.",
    )
    session = fields.CharField(default="")
    since = fields.DateTimeField()
    until = fields.DateTimeField(default=None, help_text="Such as when the token was rotated. Default: now.")


class RecoveryQuerySerializer(WritesSerializer):
    after = fields.CharField(default="")


class NewRecoverySerializer(WritesSerializer):
    position = fields.IntegerField(
        default=None,
        min_value=0,
        max_value=2**53,
        help_text="The preview's. If one of the memories has changed since, nothing is undone.",
    )
    only = StringListField(default=None, max_length=recovery.PAGE_SIZE, help_text="Slugs. Default: all.")


class ReachSerializer(Serializer[Any]):
    tombstone = fields.CharField(allow_null=True, help_text="The memory's slug afterwards.")
    events = fields.IntegerField(help_text="How many events lose all their text.")
    cut_from = StringListField(help_text="Where text is cut out.")
    left_in = StringListField(help_text="Memories and plans that share its wording, and keep it.")
    unlisted = fields.IntegerField(help_text="How many more events may lose text.")
    renames = fields.BooleanField(help_text="A name holds the text, so the team is rebuilt.")


class RedactionPreviewSerializer(ReachSerializer):
    receipt = fields.CharField(help_text="Send this with the redaction.")


class RedactionSerializer(ReachSerializer):
    job = JobSerializer()


class LeakSerializer(StrictSerializer):
    slug = fields.CharField(default="", allow_blank=True, help_text="A memory to erase whole.")
    secret = fields.CharField(
        default="", allow_blank=True, help_text="Text to cut wherever it is in the team."
    )


class NewRedactionSerializer(LeakSerializer):
    reason = fields.CharField(help_text="Stays in the audit log.")
    receipt = fields.CharField(required=False, help_text="The preview's. Needed if no memory is named.")
    wait = fields.IntegerField(
        default=_MAX_WAIT_SECONDS,
        min_value=0,
        max_value=_MAX_WAIT_SECONDS,
        help_text="Seconds, for the worker.",
    )
