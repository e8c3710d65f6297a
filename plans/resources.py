"""Shared resources, such as a test emulator, which one claim in the team holds at a time."""

from collections.abc import Collection
from typing import NamedTuple

from plans.leases import lapsed_claims
from plans.models import UNFINISHED, Node
from plans.progress import Claim
from streams.tenancy.principal import Actor, Principal


class ResourceHolder(NamedTuple):
    plan: str
    node: str
    holder: Actor
    repositories: list[str]  # of its plan

    def is_seen_by(self, principal: Principal) -> bool:
        return all(map(principal.covers, self.repositories))

    def __str__(self) -> str:
        return f"{self.holder}, for {self.plan}/{self.node}"


def resource_holders(resources: Collection[str]) -> dict[str, ResourceHolder]:
    """By resource. It is the claim that holds one, so editing a claimed node neither takes nor frees it."""
    if not resources:
        return {}
    nodes = Node.objects.filter(
        UNFINISHED, claim__isnull=False, claim__resource__in=list(resources), plan__archived=False
    ).exclude(id__in=lapsed_claims().values("id"))
    holders = {}
    for stored, plan, key, repositories in nodes.values_list(
        "claim", "plan__slug", "key", "plan__repositories"
    ):
        claim = Claim.model_validate(stored)
        holders[claim.resource] = ResourceHolder(plan, key, claim.holder, repositories)
    return holders
