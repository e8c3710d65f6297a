from notifications import actions, delivery
from streams.jobs import team_task


@team_task(
    "notifications.deliver",
    is_pending=lambda: delivery.due_destinations().exists(),
    inside=None,
    signal=actions.test_requested,
)
def deliver(team_id: int) -> bool:
    return delivery.deliver_next(team_id)
