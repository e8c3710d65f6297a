"""Walks every page and admin route as each role, an outsider, an agent's token, an admin token and nobody."""

import re

import pytest
from django.test import Client

from streams import log
from tests.stoat_server.access_table import MARK, World
from tests.stoat_server.admin_table import ADMIN_ROUTES
from tests.stoat_server.page_table import OPEN_PAGES, PERSONAL_PAGES, ROLES, TEAM_PAGES, own_token
from tests.support.people import signed_in

METHODS = ("get", "post", "patch", "put", "delete")
REFUSED = (401, 403, 404, 405)


def address(route, query="", **values):
    path = re.sub(r"<(?:\w+:)?(\w+)>", lambda found: str(values.get(found[1], "x")), route)
    return f"/{path}?{query}" if query else f"/{path}"


def bearer(agent=None):
    return Client(HTTP_HOST="localhost", headers=agent and agent.headers)


def is_sent_to_sign_in(response):
    return response.status_code == 302 and response.url.startswith("/account/login/")


def outcome(response):
    if is_sent_to_sign_in(response):
        return 401
    return (
        response.status_code if response.status_code in REFUSED or response.status_code >= 500 else "served"
    )


def callers(team, outside, *, api):
    """(client, whose role it has, its refusal whatever the route)"""
    yield signed_in(outside.member("owner").person), "owner", 404
    yield bearer(outside.agent("owner", access="admin")), "owner", 404 if api else 401
    yield bearer(team.owner), "owner", 401
    yield bearer(), "owner", 401
    yield bearer(team.agent("admin", access="admin")), "admin", None if api else 401
    for role in ROLES:
        yield signed_in(team.member(role).person), role, None


@pytest.mark.parametrize("table", [TEAM_PAGES, ADMIN_ROUTES], ids=["pages", "administration API"])
def test_a_teams_routes_serve_only_those_who_may_use_them(team, make_team, table):
    world = World(team)
    world.memory()
    everyone = list(callers(team, make_team(), api=table is ADMIN_ROUTES))
    uses = [
        (route, page, method) for route, page in table.items() for method in METHODS if getattr(page, method)
    ]
    for route, page, method in uses:
        before = None
        for client, role, refusal in everyone:
            allowed = ROLES.index(role) >= ROLES.index(getattr(page, method))
            expected = refusal or ("served" if allowed else 403)
            if log.head(team.id) != before or page.path is own_token:  # the last caller may have used it up
                world.caller = team.member(role)
                url = address(route, team=team.slug, **page.path(world))
            before = log.head(team.id)

            response = client.generic(method.upper(), url)

            assert outcome(response) == expected, (method, route, role, response.text[:300])
            if expected != "served":
                assert (log.head(team.id), MARK in response.text) == (before, False), (method, route, role)


def test_the_table_lists_every_method_of_the_administration_api(http):
    described = http.get("/api/admin/schema/").json()["paths"]
    del described["/api/admin/teams/"], described["/api/admin/account/"]  # these are in no team

    assert {path: set(methods) for path, methods in described.items()} == {
        "/" + re.sub(r"<\w+:(\w+)>", r"{\1}", route): {method for method in METHODS if getattr(page, method)}
        for route, page in ADMIN_ROUTES.items()
    }


def test_a_persons_own_pages_need_a_login(team, sign_in):
    viewer = sign_in("viewer")
    without_login = [bearer(team.owner), bearer(team.agent("owner", access="admin")), bearer()]
    for route in PERSONAL_PAGES:
        assert all(is_sent_to_sign_in(client.get(address(route))) for client in without_login), route
        response = viewer.get(address(route))
        assert response.status_code < 500, route
        assert not is_sent_to_sign_in(response), route


def test_open_pages_need_no_login_and_show_no_team(team, http):
    for route, status in OPEN_PAGES.items():
        response = http.get(address(route))
        assert response.status_code == status, route
        assert team.slug not in response.text
