"""When a claim's lease ends."""

from datetime import datetime, timedelta

from django.db.models import DateTimeField, Exists, OuterRef, Q, QuerySet
from django.db.models.fields.json import KT
from django.db.models.functions import Cast
from django.utils import timezone

from plans.models import UNFINISHED, Node


def lease_end(minutes: float) -> datetime:
    return timezone.now() + timedelta(minutes=minutes)


def lapsed_claims() -> QuerySet[Node]:
    """The nodes whose claim has run out. It does not while its holder waits for a person's answer.

    A claim also ends once its resource has gone to a later one, as while its plan was archived.
    """
    open_questions = Node.objects.filter(UNFINISHED, plan_id=OuterRef("plan_id"), asked_from=OuterRef("key"))
    claims = Node.objects.filter(claim__isnull=False).alias(
        claimed_at=Cast(KT("claim__claimed_at"), DateTimeField()),
        expires_at=Cast(KT("claim__expires_at"), DateTimeField()),
    )
    later_claims = claims.filter(
        claim__resource=OuterRef("claim__resource"), claimed_at__gt=OuterRef("claimed_at")
    )
    has_run_out = Q(~Exists(open_questions), expires_at__lte=timezone.now())
    return claims.filter(UNFINISHED, has_run_out | Q(Exists(later_claims), claim__has_key="resource"))
