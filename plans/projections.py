"""From a plan's events to its snapshots."""

from typing import Any

from django.db.models import Q

from accounts.events import MemberAddressChanged, RepositoryFolded
from accounts.projections import rename_person
from plans import events
from plans.kinds import NodeSpec, question_spec
from plans.models import UNFINISHED, Node, Plan
from plans.progress import Claim, NodeOutcome, node_stream
from streams.log.payloads import projection
from streams.models import Event
from streams.tenancy.principal import Actor


def _stored(spec: NodeSpec) -> dict[str, Any]:
    return spec.model_dump(mode="json", exclude_defaults=True)


def _update_node(event: Event, **changes: Any) -> None:
    Node.objects.filter(id=event.stream).update(**changes)


def _update_plan_progress(event: Event) -> None:
    done = not Node.objects.filter(UNFINISHED, plan__slug=event.plan).exists()
    Plan.objects.filter(slug=event.plan).update(done=done, updated_at=event.at)


@projection
def saved(event: Event, payload: events.PlanSaved) -> None:
    fields = payload.model_dump(include={"version", "title", "description", "source", "repositories"})
    if not Plan.objects.filter(id=event.stream).update(**fields):
        Plan.objects.create(
            team_id=event.team_id,
            id=event.stream,
            slug=event.plan,
            author=event.actor,
            created_at=event.at,
            updated_at=event.at,
            **fields,
        )
    nodes = Node.objects.filter(plan_id=event.stream)
    gone = [*payload.removed, *payload.replaced]
    nodes.filter(Q(key__in=gone) | Q(asked_from__in=gone)).delete()
    nodes.filter(key__in=payload.reset).update(finding=None, requested_at=None)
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
            for position, spec in enumerate(payload.nodes)
        ],
        update_conflicts=True,
        unique_fields=["id"],
        update_fields=["position", "spec"],
    )
    _update_plan_progress(event)


@projection
def archived_or_restored(event: Event, payload: events.PlanArchived | events.PlanRestored) -> None:
    archived = isinstance(payload, events.PlanArchived)
    Plan.objects.filter(id=event.stream).update(archived=archived, updated_at=event.at)


@projection
def claimed(event: Event, payload: events.NodeClaimed) -> None:
    claim = Claim(
        id=payload.claim,
        holder=Actor.model_validate(event.actor),
        minutes=payload.minutes,
        claimed_at=event.at,
        expires_at=payload.expires_at,
        resource=payload.resource or "",
    )
    _update_node(event, claim=claim.model_dump(mode="json"))


@projection
def renewed(event: Event, payload: events.ClaimRenewed | events.NodeReported) -> None:
    if claim := Node.objects.filter(id=event.stream).values_list("claim", flat=True).first():
        _update_node(event, claim={**claim, **payload.model_dump(mode="json", include={"expires_at"})})


@projection
def claim_ended(event: Event, payload: events.NodeReleased | events.ClaimLapsed) -> None:
    _update_node(event, claim=None)


@projection
def attached(event: Event, payload: events.NumberAttached) -> None:
    _update_node(event, attached_number=payload.number, finding=None)
    _update_plan_progress(event)


@projection
def reopened(event: Event, payload: events.NodeReopened) -> None:
    _update_node(event, finding=None, requested_at=None)
    if not payload.keeps_claim:
        _update_node(event, attached_number=None, claim=None)
    _update_plan_progress(event)


@projection
def asked(event: Event, payload: events.QuestionAsked) -> None:
    spec = question_spec(payload.node, payload.question, payload.options, payload.why)
    Node.objects.create(
        team_id=event.team_id,
        id=event.stream,
        plan=Plan.objects.only("id").get(slug=event.plan),
        key=payload.node,
        position=Node.objects.filter(plan__slug=event.plan, asked_from=payload.asked_from).count(),
        spec=_stored(spec),
        asked_from=payload.asked_from,
    )
    _update_plan_progress(event)


@projection
def requested(event: Event, payload: events.DecisionRequested) -> None:
    _update_node(event, requested_at=event.at)


@projection
def outcome_recorded(
    event: Event,
    payload: events.TaskCompleted
    | events.DecisionAnswered
    | events.NodeObserved
    | events.GateObserved
    | events.GateAsserted,
) -> None:
    outcome = NodeOutcome(
        state=payload.state,
        reason=payload.reason,
        evidence=payload.evidence,
        origin=payload.origin,
        by=Actor.model_validate(event.actor),
        at=event.at,
    )
    _update_node(event, finding=outcome.model_dump(mode="json"))
    _update_plan_progress(event)


@projection
def folded(event: Event, payload: RepositoryFolded) -> None:
    for plan in Plan.objects.filter(repositories__contains=[payload.folded]).only("repositories"):
        plan.repositories = sorted({*plan.repositories, payload.repository} - {payload.folded})
        plan.save(update_fields=["repositories"])
    for node in Node.objects.filter(spec__contains={"repository": payload.folded}):
        node.spec["repository"] = payload.repository
        node.save(update_fields=["spec"])


@projection
def address_changed(event: Event, payload: MemberAddressChanged) -> None:
    rename_person(Plan.objects.all(), "author", payload)
