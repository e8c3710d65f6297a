"""Local stand-ins for GitHub and the package registries."""

import hashlib
import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import NamedTuple

import pytest
from django.utils import timezone

from plans.models import ServicePause, Watch
from streams.tenancy import writing


class Request(NamedTuple):
    path: str
    headers: dict
    status: int


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        service = self.server.service
        status, headers, body = service.answer(self.path, self.headers)
        etag = f'"{hashlib.sha256(body).hexdigest()[:16]}"'
        if status == 200 and self.headers["If-None-Match"] == etag:
            status, body = 304, b""
        service.requests.append(Request(self.path, dict(self.headers), status))
        service.while_answering()
        self.send_response(status)
        for name, value in {"Content-Type": "application/json", "ETag": etag, **headers}.items():
            self.send_header(name, value)
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *arguments):
        pass


class FakeService:
    """Answers what it was told to, with ETags, and 404 to the rest."""

    def __init__(self):
        self.answers, self.requests = {}, []
        self.while_answering = lambda: None
        self._server = ThreadingHTTPServer(("127.0.0.1", 0), _Handler)
        self._server.service = self
        self.url = f"http://127.0.0.1:{self._server.server_port}"
        threading.Thread(target=self._server.serve_forever, args=(0.01,), daemon=True).start()

    def answer(self, path, headers):
        answer = self.answers.get(path) or self.answers.get(path.partition("?")[0])
        return answer or (404, {}, b'{"message": "Not Found"}')

    def serve(self, path, body=None, status=200, headers=None):
        content = body if isinstance(body, bytes) else json.dumps(body).encode()
        self.answers[path] = (status, headers or {}, content)

    def stop(self):
        self._server.shutdown()
        self._server.server_close()


class FakeGitHub(FakeService):
    ISSUE = "/repos/acme/core/issues/41"

    def issue(self, state="open", reason=None, **more):
        self.serve(self.ISSUE, {"state": state, "state_reason": reason, "html_url": f"{self.url}/41", **more})

    def pull(self, number=44, state="open", merged=False, at=None):
        pull = {"state": state, "merged": merged, "head": {"sha": "b" * 40}, "merge_commit_sha": "c" * 40}
        merged_at = (at or timezone.now()).isoformat() if merged else None
        self.serve(f"/repos/acme/core/pulls/{number}", {**pull, "merged_at": merged_at})


class FakeNuGet(FakeService):
    def __init__(self):
        super().__init__()
        resources = {"PackageBaseAddress/3.0.0": "flat", "RegistrationsBaseUrl/3.6.0": "registration"}
        listed = [{"@type": kind, "@id": f"{self.url}/{folder}/"} for kind, folder in resources.items()]
        self.serve("/v3/index.json", {"resources": listed})

    def publish(self, *versions, listed=True):
        leaves = [{"catalogEntry": {"version": version, "listed": listed}} for version in versions]
        self.serve("/flat/acme.core/index.json", {"versions": [version.lower() for version in versions]})
        self.serve("/registration/acme.core/index.json", {"items": [{"@id": "inlined", "items": leaves}]})


def look_again(team):
    """What the worker does once every wait has run out."""
    with writing(team.id):
        ServicePause.objects.all().delete()
        Watch.objects.update(due_at=timezone.now())
    team.work()


@pytest.fixture
def make_service():
    services = []
    yield lambda kind=FakeService: services.append(kind()) or services[-1]
    for service in services:
        service.stop()


@pytest.fixture
def github(make_service, settings):
    service = make_service(FakeGitHub)
    settings.GITHUB_API_URL = service.url
    return service


@pytest.fixture
def nuget(make_service, settings):
    service = make_service(FakeNuGet)
    settings.REGISTRY_URLS = {**settings.REGISTRY_URLS, "nuget": f"{service.url}/v3/index.json"}
    return service
