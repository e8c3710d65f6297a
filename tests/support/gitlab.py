"""A local stand-in for a self-managed GitLab under a path prefix, as its REST API is documented."""

import json
from itertools import count
from urllib.parse import parse_qsl, urlencode, urlsplit

import pytest
from django.utils import timezone

from tests.support.outside import FakeService

PROJECT = "127.0.0.1/acme/apps/console"  # as its SSH remote spells it
TIP = "a" * 40
LONG_AGO = "2024-05-01T10:00:00.000Z"


class FakeGitLab(FakeService):
    """One project. Its lists are filtered, newest first, and paged with `Link` headers."""

    API = "/gitlab/api/v4/projects/acme%2Fapps%2Fconsole"

    def __init__(self):
        super().__init__()
        self.lists = {"pipelines": [], "merge_requests": []}
        self.token = None  # once set, the project is private
        self._ids = count(1)
        self.commit("main", TIP)

    def answer(self, path, headers):
        sent = headers["Authorization"]
        if self.token and not sent:
            return 404, {}, b'{"message": "404 Project Not Found"}'
        if self.token and sent != f"Bearer {self.token}":
            return 401, {}, b'{"message": "401 Unauthorized"}'
        url = urlsplit(path)
        items = self.lists.get(url.path.removeprefix(f"{self.API}/"))
        if items is None or url.path in self.answers:
            return super().answer(path, headers)
        query = dict(parse_qsl(url.query))
        filters = {name: query[name] for name in ("sha", "ref", "source_branch", "state") if name in query}
        items = [item for item in reversed(items) if filters.items() <= item.items()]
        page, size = int(query.get("page", 1)), min(int(query.get("per_page", 20)), 100)
        link = f'<{self.url}{url.path}?{urlencode({**query, "page": page + 1})}>; rel="next"'
        body = json.dumps(items[(page - 1) * size : page * size]).encode()
        return 200, {"Link": link} if len(items) > page * size else {}, body

    def issue(self, state="opened", duplicate_of=None, **more):
        closed_at = timezone.now().isoformat() if state == "closed" else None
        issue = {"state": state, "closed_at": closed_at, "moved_to_id": None, "web_url": f"{self.url}/41"}
        self.serve(
            f"{self.API}/issues/41", {**issue, "_links": {"closed_as_duplicate_of": duplicate_of}, **more}
        )

    def merge_request(self, state="opened", number=12, **more):
        request = {
            "iid": number,
            "state": state,
            "merged_at": timezone.now().isoformat() if state == "merged" else None,
            "sha": TIP,
            "merge_commit_sha": None,
            "squash_commit_sha": None,
            "source_branch": "fix/cache",
            "source_project_id": 7,
            "target_project_id": 7,
            **more,
        }
        self.serve(f"{self.API}/merge_requests/{number}", request)
        others = [other for other in self.lists["merge_requests"] if other["iid"] != number]
        self.lists["merge_requests"] = [*others, request]
        self.lists.setdefault(f"merge_requests/{number}/pipelines", [])

    def commit(self, ref, commit, parents=()):
        for name in (ref.replace("/", "%2F"), commit):
            self.serve(f"{self.API}/repository/commits/{name}", {"id": commit, "parent_ids": list(parents)})
        self.lists.setdefault(f"repository/commits/{commit}/statuses", [])

    def pipeline(self, status, *jobs, source="push", ref="main", sha=TIP, project=7):
        pipeline = {"id": next(self._ids), "project_id": project, "sha": sha, "ref": ref, "status": status}
        pipeline |= {"source": source, "updated_at": LONG_AGO}
        if project != 7:
            return pipeline
        jobs = [{"id": next(self._ids), **job} for job in jobs]
        path = f"pipelines/{pipeline['id']}"
        self.lists[f"{path}/jobs"] = [job for job in jobs if "downstream_pipeline" not in job]
        self.lists[f"{path}/bridges"] = [job for job in jobs if "downstream_pipeline" in job]
        if source != "parent_pipeline":
            self.lists["pipelines"].append(pipeline)
        if source == "merge_request_event":
            self.lists[f"merge_requests/{ref.split('/')[2]}/pipelines"].append(pipeline)
        return pipeline


def job(name, status="success", **more):
    finished_at = LONG_AGO if status in ("success", "failed", "canceled") else None
    return {"name": name, "status": status, "allow_failure": False, "finished_at": finished_at, **more}


@pytest.fixture
def gitlab(make_service, settings):
    service = make_service(FakeGitLab)
    settings.GITLAB_URL = f"{service.url}/gitlab"
    return service
