"""A local stand-in for Slack, Teams, Discord and a webhook's receiver. Each refuses what its docs refuse.

chat.add(team, "slack")  # a destination, for every topic
...
[message] = chat.deliver(team)
assert "A decision is waiting" in message.text
"""

import base64
import hmac
import json
from http.server import BaseHTTPRequestHandler
from typing import NamedTuple
from urllib.parse import parse_qs, urlsplit
from uuid import uuid4

import pytest
from django.test import override_settings
from django.utils import timezone

from notifications.actions import add_destination
from notifications.models import Destination
from streams.tenancy import in_team
from tests.support.outside import FakeService
from tests.support.waiting import wait_until

CREDENTIAL = "made-up-part-of-the-address"
_KEY = b"made up for the tests, 32 bytes."
SIGNING_SECRET = f"whsec_{base64.b64encode(_KEY).decode()}"
PATHS = {
    "slack": f"/services/T0/B0/{CREDENTIAL}",
    "teams": f"/powerautomate/automations/direct/workflows/1/triggers/manual/paths/invoke"
    f"?api-version=1&sp=%2Ftriggers%2Fmanual%2Frun&sv=1.0&sig={CREDENTIAL}",
    "discord": f"/api/webhooks/1/{CREDENTIAL}?thread_id=2",
    "webhook": f"/stoat/{CREDENTIAL}",
}


class Post(NamedTuple):
    service: str | None
    path: str
    headers: dict
    body: bytes

    @property
    def text(self):
        return self.body.decode()

    @property
    def json(self):
        return json.loads(self.body)


def _slack(post):
    blocks = post.json.get("blocks", [])
    if not post.json.get("text"):
        return 400, b"no_text"
    if len(blocks) > 50 or not all(1 <= len(block["text"]["text"]) <= 3000 for block in blocks):
        return 400, b"invalid_blocks"
    return 200, b"ok"


def _teams(post):
    """A workflow accepts the request before it posts the card, so this is stricter than the real one."""
    [attachment] = post.json["attachments"]
    kinds = (post.json["type"], attachment["contentType"], attachment["content"]["type"])
    if post.path != PATHS["teams"]:
        return 401, b'{"error": {"code": "AuthorizationFailed"}}'
    if kinds != ("message", "application/vnd.microsoft.card.adaptive", "AdaptiveCard"):
        return 400, b'{"error": {"code": "TriggerInputSchemaMismatch"}}'
    return (413 if len(post.body) > 28_000 else 202), b""


def _discord(post):
    lengths = [len(embed["description"]) for embed in post.json.get("embeds", [])]
    if len(post.json.get("content", "")) > 2000 or max(lengths, default=0) > 4096 or sum(lengths) > 6000:
        return 400, b'{"code": 50035, "message": "Invalid Form Body"}'
    waits = parse_qs(urlsplit(post.path).query).get("wait") == ["true"]
    return (200, b'{"id": "3"}') if waits else (204, b"")


def _webhook(post):
    signed = f"{post.headers['webhook-id']}.{post.headers['webhook-timestamp']}.".encode() + post.body
    signature = base64.b64encode(hmac.digest(_KEY, signed, "sha256")).decode()
    return (204 if post.headers["webhook-signature"] == f"v1,{signature}" else 401), b""


_ANSWERS = {"slack": _slack, "teams": _teams, "discord": _discord, "webhook": _webhook}


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        chat = self.server.service
        service = next((name for name, path in PATHS.items() if self.path[:6] == path[:6]), None)
        post = Post(
            service, self.path, dict(self.headers), self.rfile.read(int(self.headers["Content-Length"]))
        )
        chat.requests.append(post)
        chat.before_reply(post)
        status, body, headers = chat.errors.get(service) or (*_ANSWERS[service](post), {})
        if status < 300:
            chat.messages.append(post)
        self.send_response(status)
        for name, value in {"Content-Length": str(len(body)), **headers}.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *arguments):
        pass


class FakeChat(FakeService):
    """`requests` holds every post, and `messages` those that were accepted."""

    def __init__(self):
        super().__init__()
        self._server.RequestHandlerClass = _Handler
        self.messages, self.errors = [], {}
        self.before_reply = lambda post: None

    def fields(self, service):
        """What an admin would enter."""
        secret = {"secret": SIGNING_SECRET} if service == "webhook" else {}
        return {"name": service, "service": service, "url": self.url + PATHS[service], **secret}

    def add(self, team, service="slack", **fields):
        return add_destination(team.operator, **{**self.fields(service), **fields})

    def fail(self, service, status, body=b"", headers=None):
        self.errors[service] = (status, body, headers or {})

    def work(self, team):
        """What the worker does now, to its end. Returns the messages that arrived."""
        before = len(self.messages)
        team.work()
        wait_until(lambda: not any(one.leased_until for one in destinations(team)), "the messages")
        return self.messages[before:]

    def deliver(self, team):
        """`work`, once every wait has run out. It works twice, since one task's events are another's news."""
        messages = []
        for _ in range(2):
            with in_team(team.id):
                Destination.objects.filter(due_at__isnull=False, failures=0).update(due_at=timezone.now())
            messages += self.work(team)
        return messages


def destinations(team):
    with in_team(team.id):
        return list(Destination.objects.order_by("name"))


def unused_destination(team):
    """Its host is listed only while it is added, so nothing is ever sent to it."""
    with override_settings(WEBHOOK_HOSTS=["chat.invalid"]):
        return add_destination(team.operator, "slack", name=uuid4().hex, url="https://chat.invalid/")


@pytest.fixture
def chat(make_service, settings):
    service = make_service(FakeChat)
    settings.WEBHOOK_HOSTS = [service.url]
    return service
