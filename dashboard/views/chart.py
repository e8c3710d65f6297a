"""Trust over time, as a stacked bar for each day. Lengths are percentages of the chart."""

from collections.abc import Mapping
from dataclasses import dataclass
from datetime import date, timedelta
from typing import NamedTuple

DAYS = 30
TRUSTS = ("trusted", "unverified", "stale")  # from the bottom up
_BAR_SHARE = 0.75  # of a day's width


class Segment(NamedTuple):
    trust: str
    number: int
    y: float
    height: float


class Bar(NamedTuple):
    day: date
    x: float
    segments: list[Segment]


@dataclass(frozen=True)
class Chart:
    bars: list[Bar]
    first_day: date
    bar_width: float = 100 / DAYS * _BAR_SHARE


def trust_chart(counts_by_day: Mapping[date, Mapping[str, int]], today: date) -> Chart | None:
    """None if no memory had anchors on any of the days."""
    first_day = today - timedelta(days=DAYS - 1)
    tallest = max(sum(counts.get(trust, 0) for trust in TRUSTS) for counts in counts_by_day.values())
    if not tallest:
        return None
    bars = []
    for day, counts in sorted(counts_by_day.items()):
        top, segments = 100.0, []
        for trust in TRUSTS:
            height = 100 * counts.get(trust, 0) / tallest
            top -= height
            segments.append(Segment(trust, counts.get(trust, 0), top, height))
        bars.append(Bar(day, 100 * (day - first_day).days / DAYS, segments))
    return Chart(bars, first_day)
