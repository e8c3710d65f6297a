"""Who may open each page. `test_page_access` walks them all."""

from collections.abc import Callable
from typing import NamedTuple
from urllib.parse import urlencode

from accounts.actions.logins import request_login
from accounts.actions.tokens import create_token
from plans.observers.catalog import CODE_HOSTS
from tests.support.chat import unused_destination
from tests.support.teams import API

ROLES = ["viewer", "member", "admin", "owner"]


class Page(NamedTuple):
    """The least role for each method that the route has, and what fills its path."""

    get: str | None = None
    post: str | None = None
    patch: str | None = None
    put: str | None = None
    delete: str | None = None
    path: Callable = lambda world: {}  # `world.caller` is the member who is about to ask


def own_token(world):
    return {"token_id": create_token(world.team.operator, world.caller, world.name())[0].id}


def waiting_login(world):
    return {"code": request_login("laptop", "")[0].code}


def a_memory(world):
    return {"slug": world.memory()}


def a_node(world):
    return {"slug": world.plan()["plan"], "key": "task"}


def a_destination(world):
    return {"destination_id": unused_destination(world.team).id}


def a_session(world):
    return {"token": world.team.owner.principal.actor.token, "query": urlencode(world.session())}


_TEAM = "t/<slug:team>/"
_MEMORY, _PLAN, _SETTINGS = (_TEAM + part for part in ("memories/<slug>/", "plans/<slug>/", "settings/"))

TEAM_PAGES = {
    _TEAM: Page("viewer"),
    _TEAM + "memories/": Page("viewer"),
    _TEAM + "memories/-/new/": Page("member", "member"),
    _TEAM + "memories/-/bulk/": Page(post="member"),
    _TEAM + "memories/-/preview/": Page(post="member"),
    _MEMORY: Page("viewer", path=a_memory),
    _MEMORY + "supersede/": Page("member", "member", path=a_memory),
    _MEMORY + "history/": Page("viewer", path=a_memory),
    _MEMORY + "edit/": Page("member", "member", path=a_memory),
    _MEMORY + "refile/": Page("member", "member", path=a_memory),
    _MEMORY + "link/": Page("member", "member", path=a_memory),
    _MEMORY + "unlink/": Page(post="member", path=a_memory),
    _MEMORY + "archive/": Page("member", "member", path=a_memory),
    _MEMORY + "restore/": Page(post="member", path=a_memory),
    _MEMORY + "drop-change/": Page(post="member", path=a_memory),
    _MEMORY + "apply-change/": Page(post="member", path=a_memory),
    _MEMORY + "rate/": Page("member", "member", path=a_memory),
    _MEMORY + "dismiss-reports/": Page(post="member", path=a_memory),
    _MEMORY + "vouch/": Page(post="member", path=a_memory),
    _MEMORY + "withdraw-vouch/": Page(post="member", path=a_memory),
    _TEAM + "review/": Page("viewer"),
    _TEAM + "review/<slug>/differs-from/<older>/": Page(post="member", path=a_memory),
    _TEAM + "insights/": Page("viewer"),
    _TEAM + "inbox/": Page("viewer"),
    _TEAM + "plans/": Page("viewer"),
    _TEAM + "plans/-/new/": Page("member", "member"),
    _PLAN: Page("viewer", path=a_node),
    _PLAN + "edit/": Page("member", "member", path=a_node),
    _PLAN + "archive/": Page(post="member", path=a_node),
    _PLAN + "restore/": Page(post="member", path=a_node),
    _PLAN + "nodes/<key>/answer/": Page("member", "member", path=a_node),
    _PLAN + "nodes/<key>/end-claim/": Page(post="member", path=a_node),
    _PLAN + "nodes/<key>/reopen/": Page(post="member", path=a_node),
    _TEAM + "sessions/": Page("viewer"),
    _TEAM + "sessions/<uuid:token>/": Page("viewer", path=a_session),
    _SETTINGS: Page("viewer"),
    _SETTINGS + "team/": Page("owner", "owner"),
    _SETTINGS + "members/": Page("viewer"),
    _SETTINGS + "members/role/": Page(post="admin"),
    _SETTINGS + "members/remove/": Page(post="viewer"),  # anyone may leave
    _SETTINGS + "members/withdraw/": Page(post="admin"),
    _SETTINGS + "tokens/": Page("viewer", "viewer"),
    _SETTINGS + "tokens/<uuid:token_id>/": Page("viewer", "viewer", path=own_token),
    _SETTINGS + "tokens/<uuid:token_id>/rotate/": Page(post="viewer", path=own_token),
    _SETTINGS + "tokens/<uuid:token_id>/revoke/": Page(post="viewer", path=own_token),
    _SETTINGS + "tokens/approve/<slug:code>/": Page("viewer", "viewer", path=waiting_login),
    _SETTINGS + "audit/": Page("admin"),
    _SETTINGS + "repositories/": Page("viewer"),
    _SETTINGS + "repositories/<path:name>/": Page("admin", "admin", path=lambda world: {"name": API}),
    **{f"{_SETTINGS}{host.name}/": Page("admin", "admin") for host in CODE_HOSTS},
    _SETTINGS + "queries/": Page("admin", "admin"),
    _SETTINGS + "notifications/": Page("admin", "admin"),
    _SETTINGS + "notifications/<uuid:destination_id>/": Page("admin", "admin", path=a_destination),
    _SETTINGS + "notifications/<uuid:destination_id>/test/": Page(post="admin", path=a_destination),
    _SETTINGS + "notifications/<uuid:destination_id>/remove/": Page(post="admin", path=a_destination),
    _SETTINGS + "recovery/": Page("admin", "admin"),
    _SETTINGS + "redact/": Page("admin", "admin"),
    _SETTINGS + "jobs/": Page("admin"),
}

# For anyone who is signed in, whatever their teams.
PERSONAL_PAGES = [
    "",
    "account/",
    "account/address/",
    "account/address/confirm/",
    "account/client/",
    "account/password/change/",
    "account/password/set/",
    "account/providers/",
    "account/reauthenticate/",
    "account/teams/new/",
    "account/two-factor/",
    "account/two-factor/reauthenticate/",
    "account/two-factor/recovery-codes/",
    "account/two-factor/recovery-codes/download/",
    "account/two-factor/recovery-codes/generate/",
    "account/two-factor/totp/activate/",
    "account/two-factor/totp/deactivate/",
    "account/welcome/",
]

# What a GET by nobody is answered.
OPEN_PAGES = {
    "account/<slug:provider_id>/callback/": 404,
    "account/<slug:provider_id>/login/": 404,
    "account/client/poll": 405,
    "account/client/start": 405,
    "account/github/callback/": 404,
    "account/github/login/": 404,
    "account/gitlab/callback/": 404,
    "account/gitlab/login/": 404,
    "account/inactive/": 200,
    "account/invitation/": 200,
    "account/invitation/accept/": 404,
    "account/link/": 200,
    "account/login/": 200,
    "account/logout/": 302,
    "account/password/reset/": 200,
    "account/password/reset/done/": 200,
    "account/providers/cancelled/": 200,
    "account/two-factor/authenticate/": 302,
    "api/admin/account/": 401,
    "api/admin/docs/": 200,
    "api/admin/schema/": 200,
    "api/admin/teams/": 401,
}
