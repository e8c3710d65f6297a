"""Counting what callers were given. A request only adds to a list in memory, which a thread saves.

A process that is stopped may lose its last few seconds of counts.
"""

import logging
import threading
import time
import uuid
from collections import Counter, defaultdict, deque
from collections.abc import Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from datetime import date

from django.db import InterfaceError, OperationalError, close_old_connections
from django.db.models import F
from django.utils import timezone

from memories.facets.recounting import recount
from memories.models import Memory
from memories.queries import visible_memories
from memories.usage.models import CountedSession, DailyUsage, MemoryUsage, UnansweredQuery
from memories.usage.queries import keeps_unanswered
from stoat_common.secrets.queries import anonymous_query
from streams.models import Tenant
from streams.refusals import Unavailable
from streams.tenancy import current, lock, writing
from streams.tenancy.principal import Principal

logger = logging.getLogger(__name__)

LOCK = "usage"  # held by whatever writes counts, ratings or unanswered queries
_SAVE_SECONDS = 1
# A save costs some milliseconds for each busy team. Resting after it keeps that to a small share of the CPU.
_REST_FACTOR, _LONGEST_REST_SECONDS = 50, 15
_MAX_WAITING = 20_000
_LONGEST_QUERY = 2_000
_MAX_UNANSWERED = 2_000
_SEARCHES = {"recall": "recalls", "failure": "failures"}
_TOTALS = [field.name for field in MemoryUsage._meta.concrete_fields if not field.is_relation]


@dataclass(frozen=True, slots=True)
class _Use:
    principal: Principal
    route: str
    slugs: Sequence[str]
    repository: str
    session: str | None
    answered: bool | None
    query: str


_waiting: deque[_Use] = deque(maxlen=_MAX_WAITING)
_saver = ThreadPoolExecutor(1, thread_name_prefix="usage")
_save_is_scheduled, _saving = threading.Lock(), threading.Lock()


def count(
    principal: Principal,
    route: str,
    slugs: Sequence[str],
    repository: str | None = None,
    *,
    session: str | None = None,
    answered: bool | None = None,
    query: str = "",
) -> None:
    """`route` is how these memories were delivered, or else `opened` or `fixed`.

    `answered` is for a search. Its `query` is kept if it went unanswered and the team keeps those.
    """
    unanswered = "" if answered else query[:_LONGEST_QUERY]
    session = session or principal.actor.session
    _waiting.append(_Use(principal, route, slugs, repository or "", session, answered, unanswered))
    _schedule_save()


def _schedule_save() -> None:
    if _save_is_scheduled.acquire(blocking=False):
        _saver.submit(_save_soon)


def _save_soon() -> None:
    time.sleep(_SAVE_SECONDS)
    _save_is_scheduled.release()
    started = time.thread_time()
    close_old_connections()
    save_counts()
    time.sleep(min(_REST_FACTOR * (time.thread_time() - started), _LONGEST_REST_SECONDS))
    if _waiting and threading.main_thread().is_alive():
        _schedule_save()


def save_counts() -> None:
    """What cannot be saved just now, as during a rebuild, waits for the next time."""
    with _saving:
        by_team = defaultdict(list)
        for _ in range(len(_waiting)):
            use = _waiting.popleft()
            by_team[use.principal.team_id].append(use)
        for team_id, uses in by_team.items():
            try:
                with writing(team_id):
                    if Tenant.objects.filter(id=team_id).exists():
                        _save(uses)
            except (Unavailable, OperationalError, InterfaceError):
                _waiting.extend(uses)
            except Exception:  # nobody waits for the thread's result
                logger.exception("Team %s lost some usage counts.", team_id)


def _save(uses: list[_Use]) -> None:
    lock(LOCK)
    memories = _memories_named(uses)
    totals = totals_of(memory.id for memory in memories.values())
    daily: Counter[tuple[str, str]] = Counter()
    sessions = {}
    for use in uses:
        named = [memories[key] for slug in set(use.slugs) if (key := (use.principal.key, slug)) in memories]
        shared = [memory for memory in named if not memory.owner]
        for memory in named:
            _add_use(totals[memory.id], use.route)
        if use.route == "opened":
            daily.update((memory.repository, "opened") for memory in shared)
        elif use.route == "fixed":
            daily[use.repository, "fixed"] += bool(shared)
        else:
            daily[use.repository, f"delivered_{use.route}"] += len(shared)
            counters = ["sessions", "sessions_given"] if shared else ["sessions"]
            for counter in counters if use.session else []:
                name = f"{counter} {use.repository} {use.principal.key} {use.session}"
                sessions[digest(name)] = (use.repository, counter)
        if use.answered is not None and (searches := _SEARCHES.get(use.route)):
            daily[use.repository, searches] += 1
            daily[use.repository, f"{searches}_unanswered"] += not use.answered
    daily.update(sessions[key] for key in _first_seen(set(sessions)))
    save_totals(totals.values())
    add_to_day(timezone.localdate(), daily)
    _keep_unanswered([use for use in uses if use.query])


def _memories_named(uses: list[_Use]) -> dict[tuple[str, str], Memory]:
    """By caller and slug, since a slug may name a personal memory, or one that a token may not see."""
    principals = {use.principal.key: use.principal for use in uses}
    slugs: dict[str, set[str]] = defaultdict(set)
    for use in uses:
        slugs[use.principal.key].update(use.slugs)
    return {
        (key, memory.slug): memory
        for key, principal in principals.items()
        for memory in visible_memories(principal)
        .filter(slug__in=slugs[key])
        .only("slug", "owner", "repository")
    }


def _add_use(totals: MemoryUsage, route: str) -> None:
    if route == "opened":
        totals.opened += 1
    elif route == "fixed":
        totals.fixed += 1
    else:
        if not totals.delivered:
            recount(totals.memory_id)
        totals.delivered += 1
        totals.routes[route] = totals.routes.get(route, 0) + 1
        totals.last_delivered_at = timezone.now()


def digest(text: str) -> uuid.UUID:
    return uuid.uuid5(uuid.NAMESPACE_OID, text)


def _first_seen(keys: set[uuid.UUID]) -> set[uuid.UUID]:
    new = keys.difference(CountedSession.objects.filter(key__in=keys).values_list("key", flat=True))
    CountedSession.objects.bulk_create(
        CountedSession(team_id=current().team_id, key=key, day=timezone.localdate()) for key in new
    )
    return new


def totals_of(memory_ids: Iterable[uuid.UUID]) -> dict[uuid.UUID, MemoryUsage]:
    """To change and pass to `save_totals`, while `LOCK` is held."""
    new = {one: MemoryUsage(team_id=current().team_id, memory_id=one) for one in memory_ids}
    return new | {totals.memory_id: totals for totals in MemoryUsage.objects.filter(memory_id__in=new)}


def save_totals(totals: Iterable[MemoryUsage]) -> None:
    MemoryUsage.objects.bulk_create(
        totals, update_conflicts=True, unique_fields=["team", "memory"], update_fields=_TOTALS
    )


def add_to_day(day: date, amounts: Counter[tuple[str, str]]) -> None:
    """Amounts are by repository and counter. `LOCK` must be held."""
    rows = DailyUsage.objects.filter(day=day, repository__in={repository for repository, _ in amounts})
    before = {(row.repository, row.counter): row.count for row in rows}
    changed = [
        DailyUsage(
            team_id=current().team_id,
            day=day,
            repository=repository,
            counter=counter,
            count=before.get((repository, counter), 0) + amount,
        )
        for (repository, counter), amount in amounts.items()
        if amount
    ]
    key = ["team", "day", "repository", "counter"]
    DailyUsage.objects.bulk_create(changed, update_conflicts=True, unique_fields=key, update_fields=["count"])


def _keep_unanswered(uses: list[_Use]) -> None:
    if not (uses and keeps_unanswered()):
        return
    kept = UnansweredQuery.objects.all()
    for (repository, text), times in Counter(
        (use.repository, anonymous_query(use.query)) for use in uses
    ).items():
        if text:
            row, _ = kept.get_or_create(
                team_id=current().team_id, day=timezone.localdate(), repository=repository, text=text
            )
            kept.filter(id=row.id).update(count=F("count") + times)
    kept.filter(id__in=kept.order_by("-id").values("id")[_MAX_UNANSWERED:]).delete()
