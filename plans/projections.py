"""From a plan's events to its snapshots."""

from typing import Any

from django.db.models import Q

from accounts.events import RepositoryFolded
from plans import events
from plans.format.definition import NodeSpec
from plans.models import Node, Plan
from plans.progress import Claim, Finding, node_stream
from streams.log.payloads import projection
from streams.models import Event
from streams.tenancy.principal import Actor


def _stored(spec: NodeSpec) -> dict[str, Any]:
    return spec.model_dump(mode="json", exclude_defaults=True)


def _update_node(event: Event, **changes: Any) -> None:
    Node.objects.filter(id=event.stream).update(**changes)


def _note_progress(event: Event) -> None:
    unfinished = Node.objects.filter(Q(finding__isnull=True) | ~Q(finding__state="done"))
    done = not unfinished.filter(plan__slug=event.plan).exists()
    Plan.objects.filter(slug=event.plan).update(done=done, updated_at=event.at)


@projection
def saved(event: Event, fact: events.PlanSaved) -> None:
    said = fact.model_dump(include={"version", "title", "description", "source", "repositories"})
    if not Plan.objects.filter(id=event.stream).update(**said):
        Plan.objects.create(
            team_id=event.team_id,
            id=event.stream,
            slug=event.plan,
            author=event.actor,
            created_at=event.at,
            updated_at=event.at,
            **said,
        )
    nodes = Node.objects.filter(plan_id=event.stream)
    gone = [*fact.removed, *fact.replaced]
    nodes.filter(Q(key__in=gone) | Q(asked_from__in=gone)).delete()
    nodes.filter(key__in=fact.reset).update(finding=None, requested_at=None)
    Node.objects.bulk_create(
        [
            Node(
                team_id=event.team_id,
                id=node_stream(event.stream, spec.id),
                plan_id=event.stream,
                key=spec.id,
                position=position,
                spec=_stored(spec),
            )
            for position, spec in enumerate(fact.nodes)
        ],
        update_conflicts=True,
        unique_fields=["id"],
        update_fields=["position", "spec"],
    )
    _note_progress(event)


@projection
def archived_or_restored(event: Event, fact: events.PlanArchived | events.PlanRestored) -> None:
    archived = isinstance(fact, events.PlanArchived)
    Plan.objects.filter(id=event.stream).update(archived=archived, updated_at=event.at)


@projection
def claimed(event: Event, fact: events.NodeClaimed) -> None:
    claim = Claim(
        id=fact.claim,
        holder=Actor.model_validate(event.actor),
        minutes=fact.minutes,
        claimed_at=event.at,
        expires_at=fact.expires_at,
    )
    _update_node(event, claim=claim.model_dump(mode="json"))


@projection
def renewed(event: Event, fact: events.ClaimRenewed | events.NodeReported) -> None:
    if claim := Node.objects.filter(id=event.stream).values_list("claim", flat=True).first():
        _update_node(event, claim={**claim, **fact.model_dump(mode="json", include={"expires_at"})})


@projection
def claim_ended(event: Event, fact: events.NodeReleased | events.ClaimLapsed) -> None:
    _update_node(event, claim=None)


@projection
def attached(event: Event, fact: events.NumberAttached) -> None:
    _update_node(event, attached_number=fact.number, finding=None)
    _note_progress(event)


@projection
def reopened(event: Event, fact: events.NodeReopened) -> None:
    _update_node(event, finding=None, requested_at=None)
    if not fact.keeps_claim:
        _update_node(event, attached_number=None, claim=None)
    _note_progress(event)


@projection
def asked(event: Event, fact: events.QuestionAsked) -> None:
    spec = NodeSpec(id=fact.node, kind="decision", question=fact.question, options=tuple(fact.options))
    Node.objects.create(
        team_id=event.team_id,
        id=event.stream,
        plan=Plan.objects.only("id").get(slug=event.plan),
        key=fact.node,
        position=Node.objects.filter(plan__slug=event.plan, asked_from=fact.asked_from).count(),
        spec=_stored(spec),
        asked_from=fact.asked_from,
    )
    _note_progress(event)


@projection
def requested(event: Event, fact: events.DecisionRequested) -> None:
    _update_node(event, requested_at=event.at)


@projection
def found(
    event: Event,
    fact: events.TaskCompleted
    | events.DecisionAnswered
    | events.NodeObserved
    | events.GateObserved
    | events.GateAsserted,
) -> None:
    finding = Finding(
        state=fact.state,
        reason=fact.reason,
        evidence=fact.evidence,
        origin=fact.origin,
        by=Actor.model_validate(event.actor),
        at=event.at,
    )
    _update_node(event, finding=finding.model_dump(mode="json"))
    _note_progress(event)


@projection
def folded(event: Event, fact: RepositoryFolded) -> None:
    for plan in Plan.objects.filter(repositories__contains=[fact.folded]).only("repositories"):
        plan.repositories = sorted({*plan.repositories, fact.repository} - {fact.folded})
        plan.save(update_fields=["repositories"])
    for node in Node.objects.filter(spec__contains={"repository": fact.folded}):
        node.spec["repository"] = fact.repository
        node.save(update_fields=["spec"])
