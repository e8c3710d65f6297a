from memories.review.backlog import backlog
from memories.review.schemas import Review, ReviewArguments, SettleArguments, Settled
from memories.review.settling import settle
from streams.operations.registry import operation
from streams.tenancy.principal import Access, Principal


@operation("POST", "/review", Access.READ)
def review_memories(principal: Principal, arguments: ReviewArguments) -> Review:
    """List stale or wrong memories with diffs, most doubtful first. Pass `next` as `after` for more."""
    return backlog(principal, arguments)


@operation("POST", "/settle", Access.WRITE)
def settle_memories(principal: Principal, arguments: SettleArguments) -> Settled:
    """Confirm, revise or archive up to 50 reviewed memories. A revision also takes a new baseline."""
    return Settled(outcomes=settle(principal, arguments.items))
