"""Which repositories and plans a caller may know about."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass

from django.db.models import Q

from streams.refusals import NotFound
from streams.tenancy.principal import Principal

PlanRepositories = Mapping[str, frozenset[str]]

_plan_resolvers: list[Callable[[], PlanRepositories]] = []


def resolves_plans(resolver: Callable[[], PlanRepositories]) -> Callable[[], PlanRepositories]:
    """Registers the function that gives the repositories of each of the current team's plans, by slug."""
    _plan_resolvers.append(resolver)
    return resolver


def plan_repositories() -> PlanRepositories:
    return {slug: repositories for resolver in _plan_resolvers for slug, repositories in resolver().items()}


@dataclass(frozen=True, slots=True)
class Viewer:
    """A limited token sees a plan only if it covers all the plan's repositories."""

    principal: Principal
    plans: PlanRepositories

    @classmethod
    def of(cls, principal: Principal) -> "Viewer":
        return cls(principal, plan_repositories() if principal.limited else {})

    def sees(self, repository: str = "", plan: str = "") -> bool:
        if not self.principal.limited:
            return True
        if plan and not (plan in self.plans and all(map(self.principal.covers, self.plans[plan]))):
            return False
        return not repository or self.principal.covers(repository)

    def rows(self, through: str = "") -> Q:
        """`sees` as a filter on rows with `repository` and `plan` columns, or on a relation to such rows."""
        if self.principal.repositories is None:
            return Q()
        prefix = f"{through}__" if through else ""
        plans = [slug for slug in self.plans if self.sees(plan=slug)]
        return Q(
            (f"{prefix}repository__in", ["", *self.principal.repositories]),
            (f"{prefix}plan__in", ["", *plans]),
        )


def access_plan_slug(principal: Principal, slug: str) -> str:
    """`slug`, if it names a plan that the caller sees."""
    plans = plan_repositories()
    if slug in plans and Viewer(principal, plans).sees(plan=slug):
        return slug
    raise NotFound(f"there is no plan '{slug}'.", field="plan", see="list_plans")
