"""Checkouts: taking their reports, and telling them which anchors they have yet to judge."""

import uuid
from collections.abc import Collection, Mapping
from datetime import timedelta
from uuid import UUID

from django.db.models import Exists, F, OuterRef, QuerySet
from django.utils import timezone

from memories.anchors.models import TEAM, Anchor, Checkout, Finding, Verdict
from memories.anchors.schemas import CheckoutReport, CheckoutReported, ReportedFinding, WantedAnchor
from memories.signals import checks_requested
from streams import log, tenancy
from streams.principal import Principal
from streams.viewer import Viewer

IDLE_LIFE = timedelta(days=7)
MAX_CHECKOUTS = 100  # for each token; the one that was idle longest gives way
_WANTED_PAGE = 2000
_HEARTBEAT = timedelta(minutes=1)
_REPORTED_FIELDS = list(ReportedFinding.model_fields)


def checkout_id(owner: str, repository: str, key: str = "") -> UUID:
    """The owner is part of it, so no token can read or overwrite another's checkout by naming its key."""
    return uuid.uuid5(uuid.NAMESPACE_URL, f"{tenancy.current().team_id}\n{owner}\n{repository}\n{key}")


def team_view_id(repository: str) -> UUID:
    return checkout_id(TEAM, repository)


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
    if sent.findings or not sent.after:
        reply.gone = store_findings(principal, checkout, sent.findings, replace_all=not sent.after)
    if checkout.complete_at != head or not sent.after:
        reply.gone += drop_obsolete_findings(checkout, judgeable(principal, repository))
        lacking = unreported(principal, checkout).annotate(slug=F("memory__slug"))
        reply.wanted = [
            WantedAnchor(**row) for row in lacking.values(*WantedAnchor.model_fields)[:_WANTED_PAGE]
        ]
    now = timezone.now()
    changes = sent.model_dump(include={"name", "branch", "commit", "state"})
    changes |= {"complete_at": None if reply.wanted else head}
    if now - checkout.reported_at > _HEARTBEAT or any(
        getattr(checkout, key) != changes[key] for key in changes
    ):
        reporter = principal.actor.model_dump(mode="json")
        Checkout.objects.filter(id=checkout.id).update(**changes, reported_by=reporter, reported_at=now)
    return reply


def judgeable(principal: Principal, repository: str) -> QuerySet[Anchor]:
    return Anchor.objects.filter(Viewer.of(principal).rows("memory"), repository=repository, active=True)


def unreported(principal: Principal, checkout: Checkout) -> QuerySet[Anchor]:
    reported = Finding.objects.filter(checkout=checkout, anchor_id=OuterRef("id")).exclude(state="")
    return judgeable(principal, checkout.repository).exclude(Exists(reported))


def drop_obsolete_findings(checkout: Checkout, current: QuerySet[Anchor]) -> list[UUID]:
    findings = Finding.objects.filter(checkout=checkout)
    obsolete = findings.exclude(Exists(current.filter(id=OuterRef("anchor_id"))))
    ids = list(obsolete.values_list("anchor_id", flat=True))
    findings.filter(anchor_id__in=ids).delete()
    return ids


def store_findings(
    principal: Principal, checkout: Checkout, sent: Mapping[UUID, ReportedFinding], *, replace_all: bool
) -> list[UUID]:
    """Writes those that are news. Returns the ids that name no anchor for this caller to judge."""
    memory_of = dict(
        judgeable(principal, checkout.repository).filter(id__in=sent).values_list("id", "memory_id")
    )
    findings = Finding.objects.filter(checkout=checkout)
    stored = {finding.anchor_id: finding for finding in findings.filter(anchor_id__in=memory_of)}
    news = []
    for anchor_id, memory_id in memory_of.items():
        finding, before = sent[anchor_id], stored.get(anchor_id)
        if before and all(getattr(before, name) == value for name, value in finding):
            continue
        held = checkout.is_team_view and finding.state != "unverified" and not finding.unreached
        news.append(
            Finding(
                team_id=checkout.team_id,
                checkout=checkout,
                anchor_id=anchor_id,
                memory_id=memory_id,
                landed=held or bool(before and before.landed),
                **dict(finding),
            )
        )
    Finding.objects.bulk_create(
        news,
        update_conflicts=True,
        unique_fields=["team", "checkout", "anchor_id"],
        update_fields=[*_REPORTED_FIELDS, "landed"],
    )
    touched = {finding.memory_id for finding in news}
    if replace_all:
        left_out = findings.exclude(anchor_id__in=memory_of).exclude(state="")
        touched.update(left_out.values_list("memory_id", flat=True))
        left_out.update(state="", moved_to="")
    _ask_for_check(checkout, touched)
    return [anchor_id for anchor_id in sent if anchor_id not in memory_of]


def _ask_for_check(checkout: Checkout, memory_ids: Collection[UUID]) -> None:
    if not memory_ids:
        return
    shared = {"team_id": checkout.team_id, "of_team_view": checkout.is_team_view, "since": timezone.now()}
    Verdict.objects.bulk_create(
        [Verdict(checkout=checkout, memory_id=memory_id, **shared) for memory_id in sorted(memory_ids)],
        update_conflicts=True,
        unique_fields=["team", "checkout", "memory"],
        update_fields=["pending"],
    )
    request_check()


def request_check() -> None:
    checks_requested.send(Verdict, team_id=tenancy.current().team_id)


def idle_checkouts() -> QuerySet[Checkout]:
    return Checkout.objects.exclude(owner=TEAM).filter(reported_at__lt=timezone.now() - IDLE_LIFE)


def delete_one_idle() -> bool:
    idle = idle_checkouts().select_for_update(skip_locked=True).first()
    return bool(idle and idle.delete())
