"""When a claim's lease ends."""

from datetime import datetime, timedelta

from django.db.models import DateTimeField, Exists, OuterRef, QuerySet
from django.db.models.fields.json import KT
from django.db.models.functions import Cast
from django.utils import timezone

from plans.models import UNFINISHED, Node


def lease_end(minutes: float) -> datetime:
    return timezone.now() + timedelta(minutes=minutes)


def lapsed_claims() -> QuerySet[Node]:
    """The nodes whose claim has run out. It does not while its holder waits for a person's answer."""
    open_questions = Node.objects.filter(UNFINISHED, plan_id=OuterRef("plan_id"), asked_from=OuterRef("key"))
    return (
        Node.objects.filter(UNFINISHED, claim__isnull=False)
        .alias(expires_at=Cast(KT("claim__expires_at"), DateTimeField()))
        .filter(~Exists(open_questions), expires_at__lte=timezone.now())
    )
