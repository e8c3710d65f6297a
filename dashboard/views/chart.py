"""Stacked bars over time, for `parts/chart.html`. Lengths are percentages of the chart."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import date, timedelta
from math import ceil
from typing import NamedTuple

_BAR_SHARE = 0.75  # of the width that its days have
_MOST_DAILY_BARS = 45


class Series(NamedTuple):
    key: str
    label: str
    look: str  # CSS classes: a tone, and `faint` or `striped` so that it differs by more than colour


class Segment(NamedTuple):
    series: Series
    number: int
    y: float
    height: float


class Bar(NamedTuple):
    label: str
    x: float
    segments: list[Segment]


@dataclass(frozen=True)
class Chart:
    series: Sequence[Series]
    bars: list[Bar]
    first_day: date
    unit: str
    tallest: int
    bar_width: float


def bar_chart(
    series: Sequence[Series], counts_by_day: Mapping[date, Mapping[str, int]], first_day: date, today: date
) -> Chart | None:
    """A bar for each day, or in a long period each week. `series` go from the bottom up. None if all is 0."""
    days = (today - first_day).days + 1
    unit, span = ("day", 1) if days <= _MOST_DAILY_BARS else ("week", 7)
    slots: dict[int, Counter[str]] = defaultdict(Counter)
    for day, counts in counts_by_day.items():
        slots[(day - first_day).days // span].update({one.key: counts.get(one.key, 0) for one in series})
    tallest = max((counts.total() for counts in slots.values()), default=0)
    if not tallest:
        return None
    width, bars = 100 / ceil(days / span), []
    for slot, counts in sorted(slots.items()):
        top, segments = 100.0, []
        for one in series:
            height = 100 * counts[one.key] / tallest
            top -= height
            segments.append(Segment(one, counts[one.key], top, height))
        start = first_day + timedelta(days=slot * span)
        bars.append(Bar(f"{start.day} {start:%b}", width * (slot + (1 - _BAR_SHARE) / 2), segments))
    return Chart(series, bars, first_day, unit, tallest, width * _BAR_SHARE)
