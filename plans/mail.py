"""Telling people by e-mail that a decision waits for them."""

from collections.abc import Sequence
from datetime import timedelta

from django.conf import settings
from django.db.models import QuerySet
from django.urls import reverse
from django.utils import timezone

from accounts import mail
from accounts.models import Membership, Role, Team
from plans.board import NodeState
from plans.events import DecisionRequested
from plans.models import PendingMail, Plan
from plans.progress import node_stream
from plans.queries import waiting_decisions
from stoat_common.text import quoted, shortened
from streams.log import cursors
from streams.tenancy import in_team
from streams.tenancy.principal import Principal

_READER = "decision mail"
_BATCH = 1000
_MAX_QUESTIONS = 10
_RETRY_AFTER = timedelta(minutes=5)


def is_pending() -> bool:
    return mail.is_set_up() and (cursors.is_behind(_READER) or _due_mail().exists())


def mail_decisions(team_id: int) -> bool:
    """Sends one person one mail, however many decisions began to wait.

    No transaction is open meanwhile, so a slow mail server cannot undo the record of what was sent.
    """
    with in_team(team_id):
        _queue_mail(team_id)
        pending = _take_due_mail()
        if pending is None:
            return cursors.is_behind(_READER)
        recipient = _deciders(team_id).filter(person_id=pending.person_id).first()
        decisions = _still_waiting(pending)
    failed = False
    if recipient and decisions:
        subject, body = _compose(recipient.team, decisions)
        failed = mail.deliver(subject, body, recipient.person.email) is mail.Delivery.FAILED
    if not failed:
        with in_team(team_id):
            pending.delete()
    return True


def _deciders(team_id: int) -> QuerySet[Membership]:
    members = Membership.objects.filter(team_id=team_id, person__is_active=True)
    return members.exclude(role=Role.VIEWER).select_related("team", "person")


def _queue_mail(team_id: int) -> None:
    with cursors.unread(_READER, [DecisionRequested.stored_type], _BATCH) as events:
        if not events:
            return
        streams, now = [event.stream for event in events], timezone.now()
        PendingMail.objects.bulk_create(
            PendingMail(team_id=team_id, person_id=member.person_id, decisions=streams, due_at=now)
            for member in _deciders(team_id)
        )


def _due_mail() -> QuerySet[PendingMail]:
    return PendingMail.objects.filter(due_at__lte=timezone.now())


def _take_due_mail() -> PendingMail | None:
    """Postpones the mail that it returns, which keeps other workers off it and schedules its retry."""
    pending = _due_mail().select_for_update(skip_locked=True).order_by("due_at", "id").first()
    if pending:
        pending.due_at = timezone.now() + _RETRY_AFTER
        pending.save(update_fields=["due_at"])
    return pending


def _still_waiting(pending: PendingMail) -> list[tuple[Plan, NodeState]]:
    streams = set(pending.decisions)
    waiting = waiting_decisions(Principal.server(pending.team_id))
    return [(plan, node) for plan, node in waiting if node_stream(plan.id, node.spec.id) in streams]


def _compose(team: Team, decisions: Sequence[tuple[Plan, NodeState]]) -> tuple[str, str]:
    subject = (
        f"A decision is waiting: {shortened(decisions[0][1].spec.question, 100)}"
        if len(decisions) == 1
        else f"{len(decisions)} decisions are waiting"
    )
    questions = [
        f"The plan {plan.slug} asks:\n{quoted(node.spec.question)}"
        for plan, node in decisions[:_MAX_QUESTIONS]
    ]
    body = "\n\n".join([*questions, f"Answer at {settings.PUBLIC_URL}{reverse('inbox', args=[team.slug])}\n"])
    return f"[{team.slug}] {subject}", body
