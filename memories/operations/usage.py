from accounts.queries import access_repository, find_repository
from memories.actions import rating
from memories.insights import figures
from memories.insights.lists import MemoryLists
from memories.insights.schemas import Insights, InsightsArguments, UsageList, UsageListArguments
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


@operation("GET", "/insights", Access.READ, tool=False)
def get_insights(principal: Principal, arguments: InsightsArguments) -> Insights:
    """The figures of the Insights page, for the team or one repository."""
    repository = arguments.repository and access_repository(principal, arguments.repository)
    return figures.insights(principal, repository, arguments.days)


@operation("GET", "/insights/memories", Access.READ, tool=False)
def list_by_usage(principal: Principal, arguments: UsageListArguments) -> UsageList:
    """Ten memories of one of the Insights page's lists."""
    repository = arguments.repository and access_repository(principal, arguments.repository)
    lists = MemoryLists(principal, repository)
    return UsageList(total=lists.length(arguments.show), memories=lists.page(arguments.show, arguments.page))
