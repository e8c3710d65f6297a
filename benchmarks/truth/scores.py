"""The three shares that the benchmark reports, and their targets."""

from collections.abc import Iterator
from typing import NamedTuple

from benchmarks.truth.replay import METHODS, STOAT, Verdict

TARGETS = {"False memories flagged": 0.9, "Flagged that are false": 0.7, "High doubt that are false": 0.8}


class Share(NamedTuple):
    part: int
    whole: int

    def __str__(self) -> str:
        return f"{self.part} of {self.whole}" + (f" ({self.part / self.whole:.0%})" if self.whole else "")


def shares(verdicts: list[Verdict], method: str) -> list[Share]:
    """In the order of TARGETS."""
    own = [verdict for verdict in verdicts if verdict.method == method]
    false = [verdict for verdict in own if not verdict.memory.still_true]
    caught = sum(verdict.is_flagged for verdict in false)
    return [
        Share(caught, len(false)),
        Share(caught, sum(verdict.is_flagged for verdict in own)),
        Share(sum(map(_is_doubted, false)), sum(map(_is_doubted, own))),
    ]


def _is_doubted(verdict: Verdict) -> bool:
    return verdict.result.get("doubt") == "high"


def meets_targets(verdicts: list[Verdict]) -> bool:
    pairs = zip(shares(verdicts, STOAT), TARGETS.values(), strict=True)
    return all(share.whole and share.part / share.whole >= target for share, target in pairs)


def table(verdicts: list[Verdict]) -> Iterator[str]:
    yield f"| Anchors | {' | '.join(TARGETS)} |"
    yield "|---" * (1 + len(TARGETS)) + "|"
    for method in METHODS:
        yield f"| {method} | {' | '.join(map(str, shares(verdicts, method)))} |"


def faults(verdicts: list[Verdict]) -> Iterator[str]:
    for verdict in verdicts:
        method, memory, result = verdict
        if method == STOAT and verdict.is_flagged == memory.still_true:
            yield f"{'False alarm' if memory.still_true else 'Missed'}: {memory.title}. {memory.reason}"
            states = ", ".join(anchor["state"] for anchor in result["anchors"])
            yield f"    {states}; doubt {result.get('doubt')}: {result.get('doubt_cause')}"
