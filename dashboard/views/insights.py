from datetime import timedelta

from django.core.paginator import Paginator
from django.http import HttpResponse
from django.shortcuts import render
from django.template.defaultfilters import pluralize

from accounts.queries import repositories
from accounts.views.access import TeamRequest, team_page
from dashboard.views.chart import Chart, Series, bar_chart
from memories.insights import figures, lists
from memories.insights.schemas import Insights, ListName
from memories.views.bulk import BulkForm
from stoat_common.limits import UNANSWERED_DAYS
from streams.refusals import NotFound
from streams.tenancy.principal import Access, Principal

_PERIODS = {"7": "7 days", "30": "30 days", "91": "3 months", "364": "1 year"}  # the long ones in whole weeks
_LIST_TITLES: dict[ListName, str] = {
    "useful": "Most useful",
    "fixed": "Failed, then passed",
    "irrelevant": "Often irrelevant",
    "undelivered": "Never delivered",
}
_CHARTS = {
    "sessions": [
        Series("sessions_given", "given a memory", "info"),
        Series("sessions_not_given", "given none", "plain"),
    ],
    "helped": [Series("first_helped_other", "memories", "good")],
    "fixed": [Series("fixed", "commands", "violet")],
    **{
        searches: [
            Series(f"{searches}_unanswered", "found nothing", "warn"),
            Series(f"{searches}_answered", "found a memory", "plain"),
        ]
        for searches in ("recalls", "failures")
    },
}
_TIME_TO_SETTLE = [
    Series("day", "within a day", "good"),
    Series("week", "within a week", "warn faint"),
    Series("longer", "later", "bad striped"),
]
_UNITS = {"day": timedelta(days=1), "hour": timedelta(hours=1), "minute": timedelta(minutes=1)}


@team_page(Access.READ)
def insights(request: TeamRequest, principal: Principal) -> HttpResponse:
    known = repositories(principal)
    repository = _chosen_repository(request.GET.get("repository"), known)
    days = next((days for days in _PERIODS if days == request.GET.get("days")), "30")
    shown: ListName = next((name for name in _LIST_TITLES if name == request.GET.get("show")), "useful")
    found = figures.insights(principal, repository, int(days))
    page = Paginator(range(found.lists[shown]), lists.PAGE_SIZE).get_page(request.GET.get("page"))
    totals = found.totals
    context = {
        "insights": found,
        "repositories": known,
        "periods": _PERIODS,
        "days": days,
        "shares": {
            "sessions": _share(totals.sessions_given, totals.sessions),
            "recalls": _share(totals.recalls_unanswered, totals.recalls),
            "failures": _share(totals.failures_unanswered, totals.failures),
        },
        "median": _duration(found.staleness.median_seconds),
        "charts": _charts(found),
        "tabs": [(name, _LIST_TITLES[name], length) for name, length in found.lists.items()],
        "shown": shown,
        "page": page,
        "memories": lists.MemoryLists(principal, repository).page(shown, page.number),
        "bulk": BulkForm(principal),
        "grace_days": lists.GRACE.days,
        "most_ranked": lists.MOST_RANKED,
        "most_unanswered": figures.MOST_UNANSWERED,
        "unanswered_days": UNANSWERED_DAYS,
    }
    return render(request, "dashboard/insights/page.html", context)


def _chosen_repository(given: str | None, known: dict[str, list[str]]) -> str | None:
    for name, aliases in known.items():
        if given in (name, *aliases):
            return name
    if given:
        raise NotFound("The team has no such repository.")
    return None


def _share(part: int, whole: int) -> str | None:
    """Never rounded to none or to all."""
    if not whole:
        return None
    percent = round(100 * part / whole)
    return f"{min(max(percent, 1), 99) if 0 < part < whole else min(percent, 100)}%"


def _duration(seconds: int | None) -> str | None:
    if seconds is None:
        return None
    for unit, length in _UNITS.items():
        if (count := seconds / length.total_seconds()) >= 1:
            number = f"{round(count, 1):g}"
            return f"{number} {unit}{pluralize(number)}"
    return "Under a minute"


def _charts(found: Insights) -> dict[str, Chart | None]:
    period = found.first_day, found.last_day
    by_day = {
        day: {
            **dict(counts),
            # A session can be given its first memory on the day after it was counted.
            "sessions_not_given": max(counts.sessions - counts.sessions_given, 0),
            "recalls_answered": counts.recalls - counts.recalls_unanswered,
            "failures_answered": counts.failures - counts.failures_unanswered,
        }
        for day, counts in found.by_day.items()
    }
    return {
        **{name: bar_chart(series, by_day, *period) for name, series in _CHARTS.items()},
        "stale": bar_chart(_TIME_TO_SETTLE, found.staleness.by_day, *period),
    }
