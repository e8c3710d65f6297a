"""How long each kind of row is kept. A memory's totals stay for as long as it does."""

from datetime import timedelta
from typing import Any

from django.db.models import QuerySet
from django.utils import timezone

from memories.usage.counting import LOCK
from memories.usage.models import CountedSession, DailyUsage, Rating, StaleSpell, UnansweredQuery
from memories.usage.votes import tally_votes
from stoat_common.limits import UNANSWERED_DAYS
from streams.tenancy import lock

HISTORY = timedelta(days=400)
_RATINGS = timedelta(days=90)
_SESSIONS = timedelta(days=7)
_BATCH = 500


def _expired() -> list[QuerySet[Any]]:
    today = timezone.localdate()
    return [
        DailyUsage.objects.filter(day__lte=today - HISTORY),
        StaleSpell.objects.filter(ended_at__lte=timezone.now() - HISTORY),
        CountedSession.objects.filter(day__lte=today - _SESSIONS),
        UnansweredQuery.objects.filter(day__lte=today - timedelta(days=UNANSWERED_DAYS)),
    ]


def _expired_ratings() -> QuerySet[Rating]:
    return Rating.objects.filter(at__lte=timezone.now() - _RATINGS)


def is_due() -> bool:
    return any(rows.exists() for rows in (*_expired(), _expired_ratings()))


def delete_expired() -> bool:
    """Returns whether more remain."""
    lock(LOCK)
    for rows in _expired():
        rows.delete()
    ratings = dict(_expired_ratings().values_list("id", "memory_id")[:_BATCH])
    Rating.objects.filter(id__in=ratings).delete()
    tally_votes(set(ratings.values()))
    return len(ratings) == _BATCH
