from django.utils import timezone

from plans import leases, mail, polling, watches
from plans.actions import claims
from streams.jobs import team_task


@team_task(
    "plans.observe_nodes",
    is_pending=lambda: polling.due_watches(timezone.now()).exists(),
    inside=None,
    signal=watches.watches_due,
)
def observe_nodes(team_id: int) -> bool:
    return polling.poll(team_id)


@team_task("plans.end_lapsed_claims", is_pending=lambda: leases.lapsed_claims().exists(), inside=None)
def end_lapsed_claims(team_id: int) -> bool:
    claims.end_lapsed(team_id)
    return False


@team_task("plans.mail_decisions", is_pending=mail.is_pending, inside=None)
def mail_decisions(team_id: int) -> bool:
    return mail.mail_decisions(team_id)
