"""Whether CI passed on a commit, given its checks. The rule is the same on every code host."""

from collections.abc import Sequence
from datetime import datetime, timedelta
from typing import Literal, TypedDict

from django.utils import timezone

from plans.observers.observations import Observation
from plans.observers.protocol import ChecksQuery

# Just after a push, the quick checks can be green before the slow ones exist.
_QUIET_PERIOD = timedelta(seconds=60)
_MAX_NAMED = 10

Verdict = Literal["running", "manual", "passed", "skipped", "cancelled", "failed"]


class Check(TypedDict):
    """A dictionary, because it is cached as JSON with its ETag."""

    name: str
    verdict: Verdict
    finished: float  # a timestamp, or 0
    is_ci: bool  # false if something such as a comment or a timer started it


def judge_checks(checks: Sequence[Check], query: ChecksQuery, commit: str) -> Observation:
    if query.required:
        checks = [check for check in checks if check["name"] in query.required]
    elif query.passed_commit:
        checks = [check for check in checks if check["is_ci"]]
    evidence, at = {"ref": query.ref, "commit": commit}, f"{query.ref} at {commit[:7]}"
    if failed := _names(checks, "failed", "cancelled")[:_MAX_NAMED]:
        return Observation(
            "failed", f"Checks failed on {at}: {', '.join(failed)}.", {**evidence, "failed": failed}
        )
    if manual := ", ".join(_names(checks, "manual")[:_MAX_NAMED]):
        return Observation("unknown", f"Checks on {at} wait for someone to start them: {manual}.", evidence)
    quiet_since = (timezone.now() - _QUIET_PERIOD).timestamp()
    if any(check["verdict"] == "running" or check["finished"] > quiet_since for check in checks):
        return Observation(
            "unknown", f"Checks are running on {at}, or finished in the last minute.", evidence
        )
    passed = _names(checks, "passed")
    if missing := [name for name in query.required if name not in passed]:
        return Observation(
            "unknown", f"Required checks have not run on {at}: {', '.join(missing)}.", evidence
        )
    if not checks:
        return Observation("unknown", f"No check has started on {at}.", evidence)
    if not (query.required or any(check["is_ci"] and check["verdict"] == "passed" for check in checks)):
        reason = (
            f"No CI has run on {at}: its checks were skipped, or not started by a push or a pull request. "
            "If one of them is the CI, name it in `required_checks`."
        )
        return Observation("unknown", reason, evidence)
    return Observation(
        "done",
        f"Every {'required ' if query.required else ''}check is green on {at}.",
        {**evidence, "checks": len(checks), "passed": passed[:_MAX_NAMED]},
        yields_to=("done",),
    )


def timestamp(moment: str | None) -> float:
    return datetime.fromisoformat(moment).timestamp() if moment else 0


def _names(checks: Sequence[Check], *verdicts: Verdict) -> list[str]:
    return sorted({check["name"] for check in checks if check["verdict"] in verdicts})
