"""Checkouts: taking their reports, and telling them which anchors they have yet to judge."""

import uuid
from datetime import timedelta
from uuid import UUID

from django.db.models import Exists, F, IntegerField, OuterRef, Q, QuerySet, Subquery, TextField
from django.db.models.fields.json import KT
from django.db.models.functions import Cast, Length
from django.utils import timezone

from memories.anchors import findings
from memories.anchors.models import TEAM, Anchor, AnchorBlobs, AnchorFinding, CachedTrust, Checkout
from memories.anchors.schemas import CheckoutReport, CheckoutReported, WantedAnchor
from memories.facets.recounting import recount
from memories.models import Memory
from streams import log, tenancy
from streams.tenancy.principal import Principal

IDLE_LIFE = timedelta(days=7)
MAX_CHECKOUTS = 100  # for each token; past it, the one that was idle longest is deleted
WANTED_PAGE_SIZE, _WANTED_BYTES = 500, 500_000
HEARTBEAT = timedelta(minutes=1)
_BY_ID = "SELECT * FROM memories_checkout WHERE team_id = %s AND id = ANY(%s::uuid[])"


def checkout_id(owner: str, repository: str, key: str = "") -> UUID:
    """The owner is part of it, so no token can read or overwrite another's checkout by naming its key."""
    return uuid.uuid5(uuid.NAMESPACE_URL, f"{tenancy.current().team_id}\n{owner}\n{repository}\n{key}")


def team_view_id(repository: str) -> UUID:
    return checkout_id(TEAM, repository)


def checkouts_by_id(ids: list[UUID]) -> dict[UUID, Checkout]:
    return {row.id: row for row in Checkout.objects.raw(_BY_ID, [tenancy.current().team_id, ids])}


def locked_checkout(owner: str, repository: str, key: str = "") -> Checkout:
    identity = checkout_id(owner, repository, key)
    tenancy.lock(f"checkout {identity}")
    checkout, created = Checkout.objects.select_for_update(no_key=True).get_or_create(
        id=identity,
        team_id=tenancy.current().team_id,
        defaults={"owner": owner, "repository": repository, "reported_at": timezone.now()},
    )
    if created and owner != TEAM:
        surplus = Checkout.objects.filter(owner=owner).order_by("-reported_at")[MAX_CHECKOUTS:]
        Checkout.objects.filter(id__in=surplus.values("id")).delete()
    return checkout


def report(principal: Principal, repository: str, sent: CheckoutReport) -> CheckoutReported:
    checkout = locked_checkout(principal.key, repository, sent.id)
    if sent.after and checkout.state not in (sent.after, sent.state):
        return CheckoutReported(accepted=False)
    head = log.head(principal.team_id)  # first, so that an anchor added meanwhile is asked for next time
    reply = CheckoutReported()
    deferred: list[UUID] = []
    if sent.findings or not sent.after:
        reply.gone, deferred = findings.store(principal, checkout, sent.findings, replace_all=not sent.after)

    if checkout.complete_at != head or not sent.after or deferred:
        reply.gone += findings.drop_obsolete(checkout, findings.reportable_anchors(principal, repository))
        reply.wanted = wanted(unreported(principal, checkout))
    now = timezone.now()
    changes = sent.model_dump(include={"name", "branch", "commit", "state"})
    changes |= {"complete_at": None if reply.wanted else head, "source": sent.source or sent.repository}
    if now - checkout.reported_at > HEARTBEAT or any(
        getattr(checkout, key) != changes[key] for key in changes
    ):
        reporter = principal.actor.model_dump(mode="json")
        Checkout.objects.filter(id=checkout.id).update(**changes, reported_by=reporter, reported_at=now)
    return reply


def unreported(principal: Principal, checkout: Checkout) -> QuerySet[Anchor]:
    """The anchors with no finding, or with one that was weighed against an earlier version of the memory."""
    version = Subquery(Memory.objects.filter(id=OuterRef("memory_id")).values("version"))
    reported = (
        AnchorFinding.objects.filter(checkout=checkout)
        .alias(weighed=Cast(KT("evidence__version"), IntegerField()))
        .filter(Q(evidence__isnull=True) | Q(weighed__gte=version))
        .exclude(state="")
    )
    return findings.reportable_anchors(principal, checkout.repository).exclude(
        id__in=reported.values("anchor_id")
    )


def wanted(anchors: QuerySet[Anchor]) -> list[WantedAnchor]:
    """One page, which is bounded in bytes as well as in anchors."""
    sizes = anchors.values_list("id", Length(Cast("fingerprints", TextField())))
    page, room = [], _WANTED_BYTES
    for anchor_id, size in sizes[:WANTED_PAGE_SIZE]:
        page.append(anchor_id)
        room -= size or 0
        if room <= 0:
            break
    has_blobs = Exists(AnchorBlobs.objects.filter(anchor_id=OuterRef("id")))
    rows = Anchor.objects.filter(id__in=page).annotate(
        completed=has_blobs, slug=F("memory__slug"), provisional=F("memory__provisional")
    )
    return [WantedAnchor(**row) for row in rows.values(*WantedAnchor.model_fields)]


def delete_checkouts(checkouts: QuerySet[Checkout]) -> None:
    """For any that may be a team view, whose memories are then unverified."""
    cached = CachedTrust.objects.filter(checkout__in=checkouts, of_team_view=True)
    recount(*cached.values_list("memory_id", flat=True))
    checkouts.delete()


def idle_checkouts() -> QuerySet[Checkout]:
    return Checkout.objects.exclude(owner=TEAM).filter(reported_at__lt=timezone.now() - IDLE_LIFE)


def delete_one_idle() -> bool:
    idle = idle_checkouts().select_for_update(skip_locked=True).first()
    return bool(idle and idle.delete())
