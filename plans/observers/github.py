"""Issues, pull requests and checks."""

from typing import Any
from urllib.parse import quote, urlsplit

import httpx2

from plans.format.definition import NodeSpec
from plans.observers.github_checks import read_checks
from plans.observers.observations import Observation, PollFailed, unseen
from plans.observers.requests import Service
from stoat_common.remotes import without_host

HEADERS = {"Accept": "application/vnd.github+json", "X-GitHub-Api-Version": "2022-11-28"}


def repository_host(api_url: str) -> str:
    """Enterprise Server serves its API under /api/v3, and GitHub's own clouds on an `api.` host."""
    parts = urlsplit(api_url)
    host = parts.hostname or ""
    if parts.path.endswith("/api/v3"):
        return host
    return host.removeprefix("api.") if host.startswith("api.") else "github.com"


def read(github: Service, spec: NodeSpec, *, with_token: bool, passed_commit: str | None) -> Observation:
    path, host = without_host(spec.repository), repository_host(github.base)
    if spec.repository not in (path, f"{host}/{path}") or path.count("/") != 1:
        return unseen(f"{spec.repository} is not a repository on {host}, the GitHub that this server reads.")
    repository = f"{github.base}/repos/{quote(path)}"
    try:
        if spec.checks:
            return read_checks(github, repository, spec, passed_commit)
        if spec.kind == "pr":
            return Observation(*github.get(f"{repository}/pulls/{spec.number}", _pull_request))
        return Observation(*github.get(f"{repository}/issues/{spec.number}", _issue))
    except PollFailed as unread:
        if reason := _why_refused(unread.status, spec, with_token):
            unread.reading = unseen(reason)
        raise


def _why_refused(status: int | None, spec: NodeSpec, with_token: bool) -> str | None:
    subject = f"{spec.repository}@{spec.checks}" if spec.checks else f"{spec.repository}#{spec.number}"
    hidden = f"GitHub does not show {subject} (HTTP {status})"
    if status in (401, 403, 404) and not with_token:
        return f"{hidden}. If it is private, an admin must set the team's GitHub token."
    if status == 401:
        return "GitHub rejects the team's token (HTTP 401). An admin must set a new one."
    if status == 403 and spec.checks:
        return f"{hidden}: the team's token needs to read Actions and commit statuses."
    if status == 410:
        return f"{hidden}: it was deleted, or the repository has turned issues off."
    return f"{hidden}: it does not exist, or the team's token has no access." if status else None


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
    if (how := issue.get("state_reason") or "completed") == "completed":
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
