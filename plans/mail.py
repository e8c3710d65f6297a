"""Telling people by e-mail that a decision waits for them."""

from collections.abc import Sequence
from datetime import timedelta

from django.conf import settings
from django.urls import reverse

from accounts import mail
from accounts.models import Membership, Role, Team
from plans.board import Standing
from plans.events import DecisionRequested
from plans.models import Plan
from plans.queries import waiting_decisions
from stoat_client.rendering import quoted
from stoat_client.text import shortened
from streams import bookmarks
from streams.principal import Principal
from streams.tenancy import reading

_READER = "decision mail"
_BATCH = 1000
_QUOTED = 10
_RETRY_AFTER = timedelta(minutes=5)


class _NothingSent(Exception):
    pass


def is_pending() -> bool:
    return mail.is_set_up() and bookmarks.is_behind(_READER)


def mail_decisions(team_id: int) -> bool:
    """One mail to each person, however many decisions began to wait."""
    with reading(team_id):
        try:
            with bookmarks.unread(_READER, [DecisionRequested.stored_type], _BATCH) as events:
                requested = {(event.plan, event.data["node"]) for event in events}
                waiting = waiting_decisions(Principal.server(team_id)) if requested else []
                if news := [(plan, node) for plan, node in waiting if (plan.slug, node.spec.id) in requested]:
                    _send(Team.objects.get(pk=team_id), news)
        except _NothingSent:
            bookmarks.rest(_READER, _RETRY_AFTER)
            return False
    return len(events) == _BATCH


def _send(team: Team, decisions: Sequence[tuple[Plan, Standing]]) -> None:
    subject = (
        f"A decision is waiting: {shortened(decisions[0][1].spec.question, 100)}"
        if len(decisions) == 1
        else f"{len(decisions)} decisions are waiting"
    )
    questions = [
        f"The plan {plan.slug} asks:\n{quoted(node.spec.question)}" for plan, node in decisions[:_QUOTED]
    ]
    body = "\n\n".join([*questions, f"Answer at {settings.PUBLIC_URL}{reverse('inbox', args=[team.slug])}\n"])
    deciders = Membership.objects.filter(team=team, person__is_active=True).exclude(role=Role.VIEWER)
    addresses = deciders.values_list("person__email", flat=True)
    if not sum(mail.send(f"[{team.slug}] {subject}", body, address) for address in addresses):
        raise _NothingSent
