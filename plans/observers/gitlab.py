"""GitLab, hosted or self-managed: issues, merge requests and pipelines."""

from collections.abc import Iterator
from functools import partial
from typing import Any
from urllib.parse import quote, urlencode

import httpx2
from django.conf import settings

from accounts.events import AuditEvent
from accounts.gitlab import gitlab_project
from plans.observers.checks import Check, Verdict, judge_checks, timestamp
from plans.observers.observations import Observation, PollFailed, not_visible
from plans.observers.protocol import ChecksQuery, CodeHost
from plans.observers.requests import ApiClient, Extract
from streams.log.payloads import stored_as

_CI_SOURCES = (
    "push",
    "merge_request_event",
    "web",
    "api",
    "trigger",
    "external",
    "external_pull_request_event",
)
# These can fail a ref, but are no sign that it was tested. GitLab leaves the rest out of a ref's status.
_OTHER_SOURCES = ("schedule", "pipeline", "chat", "unknown")
_VERDICTS: dict[str, Verdict] = {  # with any other status, it has yet to finish
    "success": "passed",
    "failed": "failed",
    "canceling": "cancelled",
    "canceled": "cancelled",
    "skipped": "skipped",
    "manual": "manual",
}
_CHILD_LEVELS = 2  # GitLab's own limit
_SHORTEST_COMMIT = 7

Json = dict[str, Any]


@stored_as("GitLabTokenSet", version=1)
class GitLabTokenSet(AuditEvent, frozen=True):
    summary = "Set the GitLab token"


@stored_as("GitLabTokenRemoved", version=1)
class GitLabTokenRemoved(AuditEvent, frozen=True):
    summary = "Removed the GitLab token"


class GitLab(CodeHost):
    name = "gitlab"
    label = "GitLab"
    address_setting = "STOAT_GITLAB_URL"
    pull_request_sign = "!"
    token_help = "A group, project or personal access token, with the read_api scope and the Reporter role."
    token_set_event = GitLabTokenSet
    token_removed_event = GitLabTokenRemoved

    @property
    def address(self) -> str:
        return str(settings.GITLAB_URL)

    def headers(self, token: str | None) -> dict[str, str]:
        headers = {"Accept": "application/json"}
        return {**headers, "Authorization": f"Bearer {token}"} if token else headers

    def serves(self, repository: str) -> bool:
        return gitlab_project(repository) is not None

    def read_issue(self, api: ApiClient, repository: str, number: int) -> Observation:
        with self.explained_refusals(api, f"{repository}#{number}", needs=_needs("issues")):
            return Observation(*_Project(api, repository).get(f"issues/{number}", _issue))

    def read_pull_request(self, api: ApiClient, repository: str, number: int) -> Observation:
        with self.explained_refusals(api, f"{repository}!{number}", needs=_needs("merge requests")):
            return Observation(*_Project(api, repository).get(f"merge_requests/{number}", _merge_request))

    def read_checks(self, api: ApiClient, repository: str, query: ChecksQuery) -> Observation:
        with self.explained_refusals(api, f"{repository}@{query.ref}", needs=_needs("code and pipelines")):
            observation = _read_checks(_Project(api, repository), query)
        if query.passed_commit and observation.state == "unknown":
            # Only a failure undoes a pass. Someone may have started an optional job, or merged the branch.
            return not_visible(observation.reason)
        return observation


GITLAB = GitLab()


def _needs(what: str) -> str:
    return f"{what}, with the read_api scope and the Reporter role"


class _Project:
    def __init__(self, api: ApiClient, repository: str) -> None:
        self.api = api
        self.url = f"{api.base}/api/v4/projects/{quote(gitlab_project(repository) or '', safe='')}"

    def get(self, path: str, extract: Extract) -> Any:
        return self.api.get(f"{self.url}/{path}", extract)

    def listing(self, path: str, extract: Extract, **filters: str) -> list[Json]:
        pages = self.api.pages(f"{self.url}/{path}?{urlencode({**filters, 'per_page': 100})}", extract)
        return [item for page in pages for item in page]

    def commit(self, ref: str) -> Json:
        commit: Json = self.get(f"repository/commits/{quote(ref, safe='')}?stats=false", _commit)
        return commit


def _evidence(item: Json, *names: str, **more: Any) -> Json:
    found = {"url": item.get("web_url"), **{name: item.get(name) for name in names}, **more}
    return {name: value for name, value in found.items() if value}


def _issue(response: httpx2.Response) -> Observation:
    issue = response.json()
    if issue["state"] != "closed":
        return Observation("open", "The issue is open.", _evidence(issue))
    evidence = _evidence(issue, "closed_at")
    if issue.get("moved_to_id"):  # an id by which only GitLab's administrators can look it up
        reason = "The issue was moved. Give the node its new `repository` and `number`."
        return Observation("failed", reason, evidence)
    if (issue.get("_links") or {}).get("closed_as_duplicate_of"):
        return Observation("failed", "The issue was closed as duplicate.", evidence)
    return Observation("done", "The issue was closed.", evidence)


def _merge_request(response: httpx2.Response) -> Observation:
    request = response.json()
    if request["state"] == "merged":
        head = request.get("sha")
        # A fast-forward makes no merge commit.
        merged_as = request.get("merge_commit_sha") or request.get("squash_commit_sha") or head
        evidence = _evidence(request, "merged_at", head=head, merge_commit_sha=merged_as)
        return Observation("done", "The merge request was merged.", evidence)
    if request["state"] == "closed":
        reason = "The merge request was closed without being merged."
        return Observation("failed", reason, _evidence(request, "closed_at"))
    return Observation("open", "The merge request is open.", _evidence(request))


class _Check(Check):
    """A job, or a pipeline as a whole, which can fail without having any job."""

    id: int
    place: tuple[str, ...]  # the same in each pipeline that runs it again


def _read_checks(project: _Project, query: ChecksQuery) -> Observation:
    commit = project.commit(query.passed_commit or query.ref)["id"]
    ref = query.ref.removeprefix("refs/heads/").removeprefix("refs/tags/")
    # Another branch at the same commit may run other jobs, so its pipelines say nothing of this one.
    on_ref = {} if len(ref) >= _SHORTEST_COMMIT and commit.startswith(ref.lower()) else {"ref": ref}
    pipelines = project.listing("pipelines", _pipelines, sha=commit, **on_ref)
    if on_ref:
        pipelines += _merge_request_pipelines(project, ref, commit)
    latest = {(one["ref"], one["source"]): one for one in sorted(pipelines, key=lambda one: one["id"])}
    checks = [
        check
        for pipeline in latest.values()
        if pipeline["source"] in _CI_SOURCES + _OTHER_SOURCES
        for check in _pipeline_checks(project, pipeline, (pipeline["ref"],), query.required)
    ]
    missing = set(query.required) - {check["name"] for check in checks}
    if missing and project.api.has_token:
        # What an outside CI reports counts in the pipeline's status, but is not listed among its jobs.
        statuses = project.listing(f"repository/commits/{quote(commit, safe='')}/statuses", _jobs, **on_ref)
        checks += [_check(status, (), is_ci=True) for status in statuses if status["name"] in missing]
    # A job that was skipped, or that a timer started, does not replace one that tested the commit.
    checks.sort(key=lambda check: (check["verdict"] != "skipped", check["is_ci"], check["id"]))
    return judge_checks(list({check["place"]: check for check in checks}.values()), query, commit)


def _merge_request_pipelines(project: _Project, branch: str, commit: str) -> Iterator[Json]:
    """These run on refs of their own, and for a merged result on a commit of their own too."""
    try:
        requests = project.listing("merge_requests", _own_requests, source_branch=branch, state="opened")
    except PollFailed as failure:
        if failure.status == 403:  # the project has turned merge requests off
            return
        raise
    for request in requests:
        listed = project.listing(f"merge_requests/{request['iid']}/pipelines", _pipelines)
        own = [pipeline for pipeline in listed if pipeline["source"] == "merge_request_event"]
        latest = max(own, key=lambda pipeline: pipeline["id"], default=None)
        if latest and (latest["sha"] == commit or _is_merged_result(project, latest, commit)):
            yield latest


def _is_merged_result(project: _Project, pipeline: Json, commit: str) -> bool:
    return not pipeline["ref"].endswith("/head") and commit in project.commit(pipeline["sha"])["parents"][1:]


def _pipeline_checks(
    project: _Project,
    pipeline: Json,
    place: tuple[str, ...],
    required: tuple[str, ...],
    *,
    may_fail: bool = False,
) -> Iterator[_Check]:
    """The pipeline and its jobs, without retried ones, and likewise its children."""
    check = partial(_check, place=place, is_ci=pipeline["source"] in _CI_SOURCES)
    status = "pending" if pipeline["status"] == "manual" else pipeline["status"]  # a job says what waits
    yield check({**pipeline, "name": "the pipeline", "status": status}, may_fail=may_fail)
    path = f"pipelines/{pipeline['id']}"
    # `bridges` are trigger jobs. Only GitLab 19.2 and later also lists them as `trigger_jobs`.
    for job in project.listing(f"{path}/jobs", _jobs) + project.listing(f"{path}/bridges", _jobs):
        is_optional = (may_fail or job["allow_failure"]) and job["name"] not in required
        yield check(job, may_fail=is_optional)
        # By default a trigger job passes as soon as its child exists, whatever becomes of the child.
        child = job["downstream"]
        if child and child["project_id"] == pipeline["project_id"] and len(place) <= _CHILD_LEVELS:
            child = {**child, "source": pipeline["source"]}
            yield from _pipeline_checks(project, child, (*place, job["name"]), required, may_fail=is_optional)


def _check(item: Json, place: tuple[str, ...], *, is_ci: bool, may_fail: bool = False) -> _Check:
    verdict = _VERDICTS.get(item["status"], "running")
    return _Check(
        id=item["id"],
        name=item["name"],
        place=(*place, item["name"]),
        verdict="skipped" if may_fail and verdict != "passed" else verdict,
        finished=item["finished"],
        is_ci=is_ci,
    )


def _commit(response: httpx2.Response) -> Json:
    commit = response.json()
    return {"id": str(commit["id"]), "parents": list(commit["parent_ids"])}


def _own_requests(response: httpx2.Response) -> list[Json]:
    """A fork can have a branch of the same name."""
    own = (one for one in response.json() if one["source_project_id"] == one["target_project_id"])
    return [{"iid": int(request["iid"])} for request in own]


def _pipelines(response: httpx2.Response) -> list[Json]:
    return [_pipeline(pipeline) for pipeline in response.json()]


def _pipeline(pipeline: Json) -> Json:
    return {
        **{name: str(pipeline[name]) for name in ("sha", "ref", "status")},
        "id": int(pipeline["id"]),
        "project_id": pipeline.get("project_id"),
        "source": pipeline.get("source") or "unknown",
        "finished": timestamp(pipeline.get("updated_at")),
    }


def _jobs(response: httpx2.Response) -> list[Json]:
    return [
        {
            **{name: str(job[name]) for name in ("name", "status")},
            "id": int(job["id"]),
            "allow_failure": bool(job.get("allow_failure")),
            "finished": timestamp(job.get("finished_at")),
            "downstream": job.get("downstream_pipeline") and _pipeline(job["downstream_pipeline"]),
        }
        for job in response.json()
    ]
