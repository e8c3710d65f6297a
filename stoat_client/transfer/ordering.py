"""Which of a file's later steps to send, and in what order. Histories decide both, never clocks."""

import heapq
from collections import Counter
from collections.abc import Iterator, Sequence
from datetime import datetime
from enum import IntEnum

from stoat_client.connection import Json


class Phase(IntEnum):
    """A file does not say how histories interleave. Links that were removed again go before those that
    stand, since one of each may form a cycle that the source never had."""

    FIRST = 0
    REMOVED_SUPERSEDES_LINK = 1
    KEPT_SUPERSEDES_LINK = 2


def with_occurrences(steps: Sequence[Json]) -> list[Json]:
    """A whole history, with steps of one type and time told apart, and withdrawals naming their step."""
    seen: Counter[tuple[str, str]] = Counter()
    result: list[Json] = []
    for step in steps:
        name = (str(step["type"]), str(step.get("at")))
        seen[name] += 1
        step = {**step, "occurrence": seen[name]}
        number = step["arguments"].get("withdraw")
        if isinstance(number, int) and 0 < number <= len(result) and result[number - 1].get("at"):
            step["withdraws"] = {key: result[number - 1][key] for key in ("at", "occurrence")}
        result.append(step)
    return result


def still_to_send(first: Json, later: list[Json], latest: Sequence[Json]) -> list[Json]:
    """The steps after the last one that the memory is known to have. None if the memory is further on."""
    if not latest:
        return later
    steps = [{**first, "type": "MemoryRecorded"}, *later]
    numbers = {_name(step): number for number, step in enumerate(steps) if step.get("at")}
    found = [stored for stored in latest if _name(stored) in numbers]
    if not found:
        return [step for step in later if not step.get("at")]
    includes = max((stored["version"] for stored in found if not stored["imported"]), default=0)
    start = max(numbers[_name(stored)] for stored in found)
    return [{**step, "includes": includes} for step in later[start:]]


def _name(step: Json) -> tuple[str, datetime | None, int]:
    try:
        at = datetime.fromisoformat(step["at"])
    except (TypeError, ValueError):
        at = None  # the server says what is wrong with it
    return str(step["type"]), at, step.get("occurrence", 1)


def phases_of(steps: Sequence[Json]) -> list[Phase]:
    phases = []
    unlinked: set[str] = set()
    for step in reversed(steps):
        target, phase = str(step["arguments"].get("target")), Phase.FIRST
        if step["arguments"].get("relation") == "supersedes":
            if step["type"] == "MemoryUnlinked":
                unlinked.add(target)
            else:
                phase = Phase.REMOVED_SUPERSEDES_LINK if target in unlinked else Phase.KEPT_SUPERSEDES_LINK
        phases.append(phase)
    return phases[::-1]


def interleaved(histories: Sequence[Sequence[Json]]) -> Iterator[tuple[int, Json, Phase]]:
    """Each step with the index of its history. Histories advance side by side, so that steps batch well."""
    phases = [phases_of(steps) for steps in histories]
    waiting = sorted((phases[index][0], 0, index) for index, steps in enumerate(histories) if steps)
    while waiting:
        phase, depth, index = heapq.heappop(waiting)
        yield index, histories[index][depth], phase
        if depth + 1 < len(histories[index]):
            heapq.heappush(waiting, (phases[index][depth + 1], depth + 1, index))
