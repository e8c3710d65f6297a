"""GitHub and GitHub Enterprise Server: issues, pull requests, statuses, workflow runs and check runs."""

from collections.abc import Sequence
from functools import partial
from typing import Any
from urllib.parse import quote, urlsplit

import httpx2
from django.conf import settings

from accounts.events import AuditEvent
from plans.observers.checks import Check, Verdict, judge_checks, timestamp
from plans.observers.observations import Observation, PollFailed, not_visible
from plans.observers.protocol import ChecksQuery, CodeHost
from plans.observers.requests import ApiClient
from stoat_common.remotes import without_host
from streams.log.payloads import stored_as

# A workflow that anything else started, such as a comment or a timer, is no sign that the commit was tested.
_CI_EVENTS = ("push", "pull_request", "merge_group", "workflow_dispatch", "repository_dispatch")
_VERDICTS: dict[str, Verdict] = {
    "pending": "running",
    "success": "passed",
    "neutral": "skipped",
    "skipped": "skipped",
    "cancelled": "cancelled",
    "stale": "cancelled",
}


@stored_as("GitHubTokenSet", version=1)
class GitHubTokenSet(AuditEvent, frozen=True):
    summary = "Set the GitHub token"


@stored_as("GitHubTokenRemoved", version=1)
class GitHubTokenRemoved(AuditEvent, frozen=True):
    summary = "Removed the GitHub token"


class GitHub(CodeHost):
    name = "github"
    label = "GitHub"
    address_setting = "STOAT_GITHUB_API_URL"
    slow_without_token = True  # 60 requests an hour
    token_help = "It must read issues and pull requests. To read checks too, it must be a classic token."
    token_set_event = GitHubTokenSet
    token_removed_event = GitHubTokenRemoved

    @property
    def address(self) -> str:
        return str(settings.GITHUB_API_URL)

    def headers(self, token: str | None) -> dict[str, str]:
        headers = {"Accept": "application/vnd.github+json", "X-GitHub-Api-Version": "2022-11-28"}
        return {**headers, "Authorization": f"Bearer {token}"} if token else headers

    def serves(self, repository: str) -> bool:
        path = without_host(repository)
        return path.count("/") == 1 and repository in (path, f"{repository_host(self.address)}/{path}")

    def read_issue(self, api: ApiClient, repository: str, number: int) -> Observation:
        with self.explained_refusals(api, f"{repository}#{number}"):
            return Observation(*api.get(f"{self._url(api, repository)}/issues/{number}", _issue))

    def read_pull_request(self, api: ApiClient, repository: str, number: int) -> Observation:
        with self.explained_refusals(api, f"{repository}#{number}"):
            return Observation(*api.get(f"{self._url(api, repository)}/pulls/{number}", _pull_request))

    def read_checks(self, api: ApiClient, repository: str, query: ChecksQuery) -> Observation:
        with self.explained_refusals(api, f"{repository}@{query.ref}", needs="Actions and commit statuses"):
            return _read_checks(api, self._url(api, repository), query)

    def _url(self, api: ApiClient, repository: str) -> str:
        return f"{api.base}/repos/{quote(without_host(repository))}"


GITHUB = GitHub()


def repository_host(api_url: str) -> str:
    """Enterprise Server serves its API under /api/v3, and GitHub's own clouds on an `api.` host."""
    try:
        parts = urlsplit(api_url)
    except ValueError:  # polling reports the malformed setting
        return "github.com"
    host = parts.hostname or ""
    if parts.path.endswith("/api/v3"):
        return host
    return host.removeprefix("api.") if host.startswith("api.") else "github.com"


def _evidence(item: dict[str, Any], *names: str) -> dict[str, Any]:
    found = {"url": item.get("html_url"), **{name: item.get(name) for name in names}}
    return {name: value for name, value in found.items() if value}


def _issue(response: httpx2.Response) -> Observation:
    issue = response.json()
    if issue.get("pull_request"):
        return Observation("unknown", "That number is a pull request's. Give the node `kind: pr`.")
    if issue["state"] != "closed":
        return Observation("open", "The issue is open.", _evidence(issue))
    evidence = _evidence(issue, "state_reason", "closed_at")
    # Issues closed before GitHub had reasons have none.
    how = issue.get("state_reason") or "completed"
    if how == "completed":
        return Observation("done", "The issue was closed as completed.", evidence)
    return Observation("failed", f"The issue was closed as {how.replace('_', ' ')}.", evidence)


def _pull_request(response: httpx2.Response) -> Observation:
    pull = response.json()
    if pull.get("merged") or pull.get("merged_at"):
        evidence = _evidence(
            {**pull, "head": pull.get("head", {}).get("sha")}, "merged_at", "head", "merge_commit_sha"
        )
        return Observation("done", "The pull request was merged.", evidence)
    if pull["state"] == "closed":
        return Observation(
            "failed", "The pull request was closed without being merged.", _evidence(pull, "closed_at")
        )
    return Observation("open", "The pull request is open.", _evidence(pull))


class _Check(Check):
    """A status, a workflow run or a check run."""

    id: int
    started: float
    source: int | None  # its workflow, or the app that made it
    suite: int | None  # joins a workflow run to its jobs


def _read_checks(api: ApiClient, repository_url: str, query: ChecksQuery) -> Observation:
    ref = quote(query.passed_commit or query.ref)
    pages = list(api.pages(f"{repository_url}/commits/{ref}/status?per_page=100", _statuses))
    commit = pages[0]["commit"]
    if any(page["commit"] != commit for page in pages):
        return not_visible(f"{query.ref} moved while its checks were being read.")
    runs = _read_workflow_runs(api, repository_url, commit)
    latest = _latest_of_each_workflow(runs)
    check_runs = _read_check_runs(api, repository_url, commit)
    checks = [status for page in pages for status in page["checks"]] + latest
    if check_runs is not None:
        checks += _current_check_runs(check_runs, runs, latest)
    elif set(query.required) - {check["name"] for check in checks}:
        checks += _read_jobs(api, repository_url, latest)
    observation = judge_checks(checks, query, commit)
    if observation.state == "done" and check_runs is None and not query.required:
        return not_visible(
            "The team's token may not read other apps' checks, as no fine-grained one can. "
            "Give the gate `required_checks`, or have an admin set a classic token."
        )
    return observation


def _latest_of_each_workflow(runs: Sequence[_Check]) -> list[_Check]:
    """A run that was skipped, or that tested nothing, does not replace one that did."""
    ordered = sorted(
        runs, key=lambda run: (run["verdict"] != "skipped", run["is_ci"], run["started"], run["id"])
    )
    return list({run["source"]: run for run in ordered}.values())


def _current_check_runs(
    checks: Sequence[_Check], runs: Sequence[_Check], latest: Sequence[_Check]
) -> list[_Check]:
    """GitHub drops repeats only within one suite, so the jobs of a replaced run are still listed."""
    current = {run["suite"]: run for run in latest if run["suite"]}
    replaced = {run["suite"] for run in runs if run["suite"]} - current.keys()
    newest = {(check["source"], check["name"]): check for check in sorted(checks, key=lambda one: one["id"])}
    kept: list[_Check] = []
    for check in checks:
        repeated = check["verdict"] == "cancelled" and newest[check["source"], check["name"]] is not check
        if check["suite"] in current:
            kept.append({**check, "is_ci": current[check["suite"]]["is_ci"]})
        elif check["suite"] not in replaced and not repeated:
            kept.append(check)
    return kept


def _read_workflow_runs(api: ApiClient, repository_url: str, commit: str) -> list[_Check]:
    """A workflow that is queued, or that failed to start, has no check runs and shows only here."""
    url = f"{repository_url}/actions/runs?head_sha={quote(commit, safe='')}&per_page=100"
    try:
        pages = list(api.pages(url, _workflow_runs))
    except PollFailed as failure:
        if failure.status == 404:  # the commit was just read, so this GitHub has no Actions
            return []
        raise
    runs = {run["id"]: run for page in pages for run in page["runs"]}
    if len(runs) < pages[-1]["total"]:  # it lists at most 1,000, and a new run shifts the pages
        raise PollFailed(not_visible(f"GitHub did not list all of the workflow runs on {commit[:7]}."))
    return list(runs.values())


def _read_check_runs(api: ApiClient, repository_url: str, commit: str) -> list[_Check] | None:
    """None for a fine-grained token, which cannot be given the permission."""
    url = f"{repository_url}/commits/{quote(commit, safe='')}/check-runs?per_page=100"
    try:
        return [check for page in api.pages(url, partial(_listed_checks, "check_runs")) for check in page]
    except PollFailed as failure:
        if failure.status == 403:
            return None
        raise


def _read_jobs(api: ApiClient, repository_url: str, runs: Sequence[_Check]) -> list[_Check]:
    urls = [f"{repository_url}/actions/runs/{run['id']}/jobs?per_page=100" for run in runs]
    return [job for url in urls for page in api.pages(url, partial(_listed_checks, "jobs")) for job in page]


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
            "started": timestamp(run.get("run_started_at") or run.get("created_at")),
            "finished": timestamp(run.get("updated_at")),
            "source": int(run["workflow_id"]),
            "suite": run.get("check_suite_id"),
            "is_ci": run["event"] in _CI_EVENTS,
        }
        for run in listing["workflow_runs"]
    ]
    return {"total": int(listing["total_count"]), "runs": runs}


def _listed_checks(key: str, response: httpx2.Response) -> list[_Check]:
    return [_check(run, _outcome(run)) for run in response.json()[key]]


def _outcome(run: dict[str, Any]) -> str:
    return str(run["conclusion"]) if run["status"] == "completed" else "pending"


def _check(item: dict[str, Any], outcome: str) -> _Check:
    return _Check(
        id=int(item.get("id", 0)),
        name=str(item.get("name")),
        verdict=_VERDICTS.get(outcome, "failed"),
        started=timestamp(item.get("started_at")),
        finished=timestamp(item.get("completed_at")),
        source=(item.get("app") or {}).get("id"),
        suite=(item.get("check_suite") or {}).get("id"),
        is_ci=True,
    )
