"""Earlier versions of a plan's text."""

from django.db.models import QuerySet

from plans.events import PlanSaved
from plans.models import Plan
from streams.models import Event
from streams.tenancy.principal import Actor


def source_at(plan: Plan, version: int) -> str:
    """Empty if there is no such version."""
    return _saves(plan).filter(data__version=version).values_list("text__source", flat=True).first() or ""


def editors_since(plan: Plan, version: int) -> list[Actor]:
    later = _saves(plan).filter(data__version__gt=version)
    return [Actor.model_validate(actor) for actor in later.values_list("actor", flat=True)]


def _saves(plan: Plan) -> QuerySet[Event]:
    return Event.objects.filter(stream=plan.id, type=PlanSaved.stored_type).order_by("version")
