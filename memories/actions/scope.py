"""Choosing where a memory is filed."""

from accounts.actions.repositories import register_repository
from memories.events import Place, Scope
from memories.models import Memory
from memories.queries import require_writable
from streams.refusals import Forbidden, Invalid
from streams.tenancy.principal import Principal
from streams.tenancy.viewer import access_plan_slug


def place_for(principal: Principal, scope: Scope | None, repository: str | None, plan: str | None) -> Place:
    """A place that the caller may write to."""
    if plan and not (scope or repository):
        raise Invalid(
            "must be plan, to file this under the plan. `plan` alone does not choose it.", field="scope"
        )
    if not (scope or repository):
        raise Invalid(
            "say where this belongs: give a repository, or scope global if it is for the whole team.",
            field="scope",
        )
    scope = scope or "repository"
    if scope == "repository" and not repository:
        raise Invalid("is required for repository scope.", field="repository")
    if scope == "plan" and not plan:
        raise Invalid("is required for plan scope.", field="plan")
    if scope == "session" and not principal.session_key:
        raise Invalid(
            "session scope needs a session: send Stoat-Session, or set STOAT_SESSION.", field="scope"
        )
    if scope == "personal" and not principal.owner_id:
        raise Forbidden(
            "personal scope needs a token whose secret nobody else was given. Get one with `stoat login`.",
            field="scope",
        )
    named = {}
    if repository and scope in ("repository", "session"):
        named["repository"] = register_repository(principal, repository)
    if plan and scope == "plan":
        # An import may bring a plan's memories before the plan.
        ahead_of_plan = principal.actor.imported and not principal.limited
        named["plan"] = plan if ahead_of_plan else access_plan_slug(principal, plan)
    if principal.session_key and scope == "session":
        named["session"] = principal.session_key
    place = Place(scope=scope, **named, owner=principal.owner_id if scope == "personal" else 0)
    require_writable(principal, place, field="scope")
    return place


def place_of(memory: Memory) -> Place:
    return Place.model_validate(memory, from_attributes=True)
