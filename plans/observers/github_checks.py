"""Whether CI ran and passed on a commit, from GitHub's statuses, workflow runs and check runs."""

from collections.abc import Sequence
from datetime import datetime, timedelta
from typing import Any, Literal, TypedDict
from urllib.parse import quote

import httpx2
from django.utils import timezone

from plans.format.definition import NodeSpec
from plans.observers.observations import Observation, PollFailed, unseen
from plans.observers.requests import Service

# A workflow that anything else started, such as a comment or a timer, is no sign that the commit was tested.
_CI_EVENTS = ("push", "pull_request", "merge_group", "workflow_dispatch", "repository_dispatch")
# Just after a push, the quick checks can be green before the slow ones exist.
_SETTLING = timedelta(seconds=60)
_MAX_NAMED = 10

Verdict = Literal["running", "passed", "skipped", "cancelled", "failed"]
_VERDICTS: dict[str, Verdict] = {
    "pending": "running",
    "success": "passed",
    "neutral": "skipped",
    "skipped": "skipped",
    "cancelled": "cancelled",
    "stale": "cancelled",
}


class Check(TypedDict):
    """A status, a workflow run or a check run. A dictionary, since it is stored as JSON with its ETag."""

    id: int
    name: str
    verdict: Verdict
    started: float
    finished: float
    source: int | None  # its workflow, or the app that made it
    suite: int | None  # joins a workflow run to its jobs
    is_ci: bool


def read_checks(github: Service, repository: str, spec: NodeSpec, passed_commit: str | None) -> Observation:
    """Of the ref's tip. Once the gate has passed, of `passed_commit`, in case a check started late."""
    ref = quote(passed_commit or spec.checks)
    pages = list(github.pages(f"{repository}/commits/{ref}/status?per_page=100", _statuses))
    commit = pages[0]["commit"]
    if any(page["commit"] != commit for page in pages):
        return unseen(f"{spec.checks} moved while its checks were being read.")
    runs = _read_workflow_runs(github, repository, commit)
    latest = _latest_of_each_workflow(runs)
    check_runs = _read_check_runs(github, repository, commit)
    checks = [*(status for page in pages for status in page["checks"]), *latest]
    if check_runs is not None:
        checks += _current_check_runs(check_runs, runs, latest)
    elif set(spec.required_checks) - {check["name"] for check in checks}:
        checks += _read_jobs(github, repository, latest)
    if spec.required_checks:
        checks = [check for check in checks if check["name"] in spec.required_checks]
    elif passed_commit:
        checks = [check for check in checks if check["is_ci"]]
    reading = _judge(checks, spec, commit)
    if reading.state == "done" and check_runs is None and not spec.required_checks:
        return unseen(
            "The team's token may not read other apps' checks, as no fine-grained one can. "
            "Give the gate `required_checks`, or have an admin set a classic token."
        )
    return reading


def _judge(checks: Sequence[Check], spec: NodeSpec, commit: str) -> Observation:
    evidence, at = {"ref": spec.checks, "commit": commit}, f"{spec.checks} at {commit[:7]}"
    if failed := _names(checks, "failed", "cancelled")[:_MAX_NAMED]:
        return Observation(
            "failed", f"Checks failed on {at}: {', '.join(failed)}.", {**evidence, "failed": failed}
        )
    settled = (timezone.now() - _SETTLING).timestamp()
    if any(check["verdict"] == "running" or check["finished"] > settled for check in checks):
        return Observation(
            "unknown", f"Checks are running on {at}, or finished in the last minute.", evidence
        )
    passed = _names(checks, "passed")
    if missing := [name for name in spec.required_checks if name not in passed]:
        return Observation(
            "unknown", f"Required checks have not run on {at}: {', '.join(missing)}.", evidence
        )
    if not checks:
        return Observation("unknown", f"No check has started on {at}.", evidence)
    if not (spec.required_checks or any(check["is_ci"] and check["verdict"] == "passed" for check in checks)):
        reason = (
            f"No CI has run on {at}: its checks were skipped, or not started by a push or a pull request. "
            "If one of them is the CI, name it in `required_checks`."
        )
        return Observation("unknown", reason, evidence)
    return Observation(
        "done",
        f"Every {'required ' if spec.required_checks else ''}check is green on {at}.",
        {**evidence, "checks": len(checks), "passed": passed[:_MAX_NAMED]},
        yields_to=("done",),
    )


def _names(checks: Sequence[Check], *verdicts: Verdict) -> list[str]:
    return sorted({check["name"] for check in checks if check["verdict"] in verdicts})


def _latest_of_each_workflow(runs: Sequence[Check]) -> list[Check]:
    """A run that was skipped, or that tested nothing, does not replace one that did."""
    ordered = sorted(
        runs, key=lambda run: (run["verdict"] != "skipped", run["is_ci"], run["started"], run["id"])
    )
    return list({run["source"]: run for run in ordered}.values())


def _current_check_runs(
    checks: Sequence[Check], runs: Sequence[Check], latest: Sequence[Check]
) -> list[Check]:
    """GitHub drops repeats only within one suite, so the jobs of a replaced run are still listed."""
    current = {run["suite"]: run for run in latest if run["suite"]}
    replaced = {run["suite"] for run in runs if run["suite"]} - current.keys()
    newest = {(check["source"], check["name"]): check for check in sorted(checks, key=lambda one: one["id"])}
    kept: list[Check] = []
    for check in checks:
        repeated = check["verdict"] == "cancelled" and newest[check["source"], check["name"]] is not check
        if check["suite"] in current:
            kept.append({**check, "is_ci": current[check["suite"]]["is_ci"]})
        elif check["suite"] not in replaced and not repeated:
            kept.append(check)
    return kept


def _read_workflow_runs(github: Service, repository: str, commit: str) -> list[Check]:
    """A workflow that is queued, or that failed to start, has no check runs and shows only here."""
    url = f"{repository}/actions/runs?head_sha={quote(commit, safe='')}&per_page=100"
    try:
        pages = list(github.pages(url, _workflow_runs))
    except PollFailed as unread:
        if unread.status == 404:  # the commit was just read, so this GitHub has no Actions
            return []
        raise
    runs = {run["id"]: run for page in pages for run in page["runs"]}
    if len(runs) < pages[-1]["total"]:  # it lists at most 1,000, and a new run shifts the pages
        raise PollFailed(unseen(f"GitHub did not list all of the workflow runs on {commit[:7]}."))
    return list(runs.values())


def _read_check_runs(github: Service, repository: str, commit: str) -> list[Check] | None:
    """None for a fine-grained token, which cannot be given the permission."""
    url = f"{repository}/commits/{quote(commit, safe='')}/check-runs?per_page=100"
    try:
        return [check for page in github.pages(url, _check_runs) for check in page]
    except PollFailed as unread:
        if unread.status == 403:
            return None
        raise


def _read_jobs(github: Service, repository: str, runs: Sequence[Check]) -> list[Check]:
    urls = [f"{repository}/actions/runs/{run['id']}/jobs?per_page=100" for run in runs]
    return [job for url in urls for page in github.pages(url, _jobs) for job in page]


def _statuses(response: httpx2.Response) -> dict[str, Any]:
    combined = response.json()
    # Its own `state` is pending when there are no statuses at all, so only the list is read.
    checks = [
        _check({"name": status["context"], "completed_at": status.get("updated_at")}, status["state"])
        for status in combined["statuses"]
    ]
    return {"commit": str(combined["sha"]), "checks": checks}


def _workflow_runs(response: httpx2.Response) -> dict[str, Any]:
    listing = response.json()
    runs = [
        {
            **_check(run, _outcome(run)),
            "name": str(run.get("name") or run.get("path")),  # a file that does not parse gives no name
            "started": _timestamp(run.get("run_started_at") or run.get("created_at")),
            "finished": _timestamp(run.get("updated_at")),
            "source": int(run["workflow_id"]),
            "suite": run.get("check_suite_id"),
            "is_ci": run["event"] in _CI_EVENTS,
        }
        for run in listing["workflow_runs"]
    ]
    return {"total": int(listing["total_count"]), "runs": runs}


def _check_runs(response: httpx2.Response) -> list[Check]:
    return [_check(run, _outcome(run)) for run in response.json()["check_runs"]]


def _jobs(response: httpx2.Response) -> list[Check]:
    return [_check(job, _outcome(job)) for job in response.json()["jobs"]]


def _outcome(run: dict[str, Any]) -> str:
    return str(run["conclusion"]) if run["status"] == "completed" else "pending"


def _check(item: dict[str, Any], outcome: str) -> Check:
    return Check(
        id=int(item.get("id", 0)),
        name=str(item.get("name")),
        verdict=_VERDICTS.get(outcome, "failed"),
        started=_timestamp(item.get("started_at")),
        finished=_timestamp(item.get("completed_at")),
        source=(item.get("app") or {}).get("id"),
        suite=(item.get("check_suite") or {}).get("id"),
        is_ci=True,
    )


def _timestamp(moment: str | None) -> float:
    return datetime.fromisoformat(moment).timestamp() if moment else 0
