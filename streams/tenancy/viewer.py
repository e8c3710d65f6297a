"""Which repositories, plans and personal things a caller may know about."""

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
    """A limited token sees a plan only if it covers all the plan's repositories.

    What has an `owner` is seen by that person alone, whatever anyone's role, and by Stoat's own jobs.
    """

    principal: Principal
    plans: PlanRepositories

    @classmethod
    def of(cls, principal: Principal) -> "Viewer":
        return cls(principal, plan_repositories() if principal.limited else {})

    def sees(self, repository: str = "", plan: str = "", owner: int = 0) -> bool:
        if owner and self.principal.person_id and owner != self.principal.owner_id:
            return False
        if not self.principal.limited:
            return True
        if plan and not (plan in self.plans and all(map(self.principal.covers, self.plans[plan]))):
            return False
        return not repository or self.principal.covers(repository)

    def rows(self, through: str = "") -> Q:
        """`sees` as a filter on rows with `repository`, `plan` and `owner`, or on a relation to such rows."""
        prefix = f"{through}__" if through else ""
        if not self.principal.person_id:
            return self.places(prefix)
        return Q((f"{prefix}owner__in", [0, self.principal.owner_id])) & self.places(prefix)

    def places(self, prefix: str = "") -> Q:
        """`rows`, for those that cannot have an owner."""
        if self.principal.repositories is None:
            return Q()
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
