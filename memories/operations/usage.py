from accounts.queries import find_repository
from memories.actions import rating
from memories.schemas import RateArguments, Rated, UsageArguments, UsageReported
from memories.usage.counting import count
from streams.operations.registry import operation
from streams.tenancy.principal import Access, Principal


@operation("POST", "/memories/{slug}/rate", Access.WRITE)
def rate_memory(principal: Principal, arguments: RateArguments) -> Rated:
    """Say how a memory served you. If wrong, give a note: it goes to review."""
    return Rated(slug=rating.rate(principal, arguments).slug)


@operation("POST", "/usage", Access.READ, tool=False, idempotent=False)
def report_usage(principal: Principal, arguments: UsageArguments) -> UsageReported:
    """Say which memories a hook gave to its agent, after calls that it made with `counted: false`."""
    if repository := find_repository(principal, arguments.repository):
        count(
            principal,
            arguments.route,
            arguments.slugs,
            repository,
            answered=arguments.answered,
            query=arguments.query if arguments.route == "failure" else "",
        )
    return UsageReported()
