"""The fixed cast: a team with an owner and a teammate, and an outsider in another team."""

import json
import uuid
from functools import cached_property

import httpx2
import pytest

from accounts.actions.teams import add_member, create_team
from accounts.actions.tokens import create_token
from accounts.authentication import token_principal
from accounts.models import Membership, Role, TokenAccess
from memories.search.embedder import embedder, is_configured
from memories.usage.counting import save_counts
from streams.concurrency import fair_share
from streams.log.replay import rebuild, snapshot_models
from streams.tasks import pending_tasks
from streams.tenancy import in_team
from streams.tenancy.principal import Principal
from tests.support.search_index import INDEX_MODELS, index_contents
from tests.support.waiting import wait_until

API = "github.com/acme/api"
WEB = "github.com/acme/web"


class Refused(Exception):
    def __init__(self, problem):
        super().__init__(problem)
        self.problem = problem


class Agent:
    """A token's holder, calling over HTTP."""

    def __init__(self, http, name, email, token, session):
        self.http, self.name, self.email, self.token, self.session = http, name, email, token, session
        self.url = str(http.base_url).rstrip("/")
        self.headers = {"Authorization": f"Bearer {token}", **({"Stoat-Session": session} if session else {})}

    @property
    def principal(self):
        return token_principal(self.token, self.session)

    def in_session(self, session):
        return Agent(self.http, self.name, self.email, self.token, session)

    def request(self, method, path, **options):
        return self.http.request(
            method, path, headers={**self.headers, **options.pop("headers", {})}, **options
        )

    def call(self, operation, /, **arguments):
        response = self.request("POST", f"/api/v1/call/{operation}", content=json.dumps(arguments))
        assert response.status_code < 500, response.text
        if response.status_code != 200:
            raise Refused(response.json())
        return response.json()

    def refusal(self, operation, /, **arguments):
        """The problem document of a call that must be refused."""
        with pytest.raises(Refused) as raised:
            self.call(operation, **arguments)
        return raised.value.problem

    def record(self, title="Restore needs a clean cache", **arguments):
        """Returns the slug. It is for the whole team unless a scope or a repository is given."""
        if not arguments.get("repository"):
            arguments.setdefault("scope", "global")
        return self.call("record_memory", **{"title": title, "body": title, "kind": "gotcha", **arguments})[
            "slug"
        ]

    def get(self, slug, **arguments):
        return self.call("get_memory", slug=slug, **arguments)

    def events(self, **arguments):
        return self.call("events", **{"limit": 1000, **arguments})["events"]


class ScratchTeam:
    def __init__(self, http):
        self.http = http
        self.slug = f"team-{uuid.uuid4().hex[:10]}"
        self.id = create_team(self.slug, self.email("owner")).pk
        self.operator = Principal.server(self.id)

    def email(self, who):
        return f"{who}@{self.slug}.example.com"

    def member(self, role):
        """The team's one member in this role, added on first use."""
        existing = Membership.objects.filter(team_id=self.id, person__email=self.email(role)).first()
        return existing or add_member(self.operator, self.email(role), Role(role))

    def agent(self, role="member", access="write", repositories=(), session=None, name=None, expires_at=None):
        name = name or f"agent-{uuid.uuid4().hex[:8]}"
        _, token = create_token(
            self.operator, self.member(role), name, TokenAccess(access), repositories, expires_at
        )
        return Agent(self.http, name, self.email(role), token, session)

    @cached_property
    def owner(self):
        return self.agent("owner", name="owner-agent")

    @cached_property
    def teammate(self):
        return self.agent("member", name="teammate-agent")

    def work(self):
        """Runs here and now the tasks that the sweep would queue for this team."""
        wait_until(lambda: not is_configured() or embedder())
        save_counts()
        for task in pending_tasks(self.id):
            while task.apply([self.id], throw=True).get():
                pass

    def snapshots(self):
        return snapshots_of(self.id)


def snapshots_of(team_id):
    """Every row that projections wrote, without the serial numbers that a replay hands out anew."""
    with in_team(team_id):
        models = [model for model in snapshot_models() if model not in INDEX_MODELS]
        return {"index": index_contents(), **{model.__name__: _rows(model) for model in models}}


def _rows(model):
    columns = [field.attname for field in model._meta.concrete_fields if not field.db_returning]
    return sorted(json.dumps(row, sort_keys=True, default=str) for row in model.objects.values(*columns))


@pytest.fixture(scope="session")
def http(server_url):
    with httpx2.Client(base_url=server_url, timeout=120, trust_env=False) as client:
        yield client


@pytest.fixture
def make_team(http, monkeypatch):
    """Whatever a test did to its teams, replaying their logs must give the state that it left."""
    monkeypatch.setattr(fair_share, "scheduler", fair_share.Scheduler())  # no earlier test's team competes
    teams = []
    yield lambda: teams.append(ScratchTeam(http)) or teams[-1]
    # A count that was saved in between would make the two states differ.
    monkeypatch.setattr("memories.usage.counting.save_counts", lambda: None)
    save_counts()
    for team in teams:
        stored = team.snapshots()
        rebuild(team.id)
        assert team.snapshots() == stored


@pytest.fixture
def team(make_team):
    return make_team()


@pytest.fixture
def owner(team):
    return team.owner


@pytest.fixture
def teammate(team):
    return team.teammate


@pytest.fixture
def outsider(make_team):
    return make_team().owner
