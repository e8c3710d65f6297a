"""Walks every route and tool as each role, an outsider and nobody."""

import json
import re
from contextlib import suppress

import pytest
from django.urls import URLResolver, get_resolver
from websockets.exceptions import InvalidStatus

from accounts.actions.tokens import revoke_token
from stoat_server.router import async_routes
from streams import log
from streams.operations import registry
from tests.stoat_server.access_table import MARK, OPERATIONS, PUBLIC, World
from tests.stoat_server.admin_table import ADMIN_ROUTES
from tests.stoat_server.page_table import OPEN_PAGES, PERSONAL_PAGES, TEAM_PAGES
from tests.support.sockets import events_socket, next_event
from tests.support.teams import API, WEB, Agent


def by_route(agent, operation, arguments):
    path = "/api/v1" + operation.path.format(**arguments)
    rest = {name: value for name, value in arguments.items() if name not in operation.path_fields}
    response = agent.request(
        operation.method, path, **{"params" if operation.method == "GET" else "json": rest}
    )
    return response.status_code, response.text


def by_name(agent, operation, arguments):
    response = agent.request("POST", f"/api/v1/call/{operation.name}", json=arguments)
    return response.status_code, response.text


def by_mcp(agent, operation, arguments):
    message = {"jsonrpc": "2.0", "id": 1, "method": "tools/call"}
    response = agent.request(
        "POST",
        "/mcp",
        json={**message, "params": {"name": operation.name, "arguments": arguments}},
        headers={"Accept": "application/json, text/event-stream"},
    )
    if response.status_code == 200 and response.json()["result"].get("isError"):
        return "refused", response.text
    return response.status_code, response.text


def callers(team, outsider, use):
    """(who, agent, the status they must get)"""
    reader = 200 if use.needs == "read" else 403
    revoked = team.agent()
    revoke_token(team.operator, revoked.name)
    nobody = Agent(team.http, "", "", "", None)
    nobody.headers = {}
    return [
        *((role, team.agent(role), 200) for role in ("owner", "admin", "member")),
        ("viewer", team.agent("viewer"), reader),
        ("read token", team.agent("owner", access="read"), reader),
        ("limited to it", team.agent(repositories=[API]), use.limited),
        ("elsewhere", team.agent(repositories=[WEB]), use.elsewhere),
        ("outsider", outsider, use.outsider),
        ("revoked", revoked, 401),
        ("nobody", nobody, 401),
    ]


@pytest.mark.parametrize("name", OPERATIONS)
def test_an_operation_serves_only_those_who_may_use_it(team, outsider, name):
    operation, use, world = registry.OPERATIONS[name], OPERATIONS[name], World(team)
    world.memory()
    for who, agent, expected in callers(team, outsider, use):
        world.caller = agent
        for way in (by_route, by_name, by_mcp) if operation.tool else (by_route, by_name):
            arguments = use.arguments(world)
            before = log.head(team.id)

            status, text = way(agent, operation, arguments)

            assert status == ("refused" if way is by_mcp and expected in (403, 404) else expected), (
                who,
                text,
            )
            if expected != 200 or who == "outsider":
                assert log.head(team.id) == before, who
            if expected != 200 or who in ("outsider", "elsewhere"):
                assert MARK not in text, who
                assert API not in text or API in json.dumps(arguments), who


def test_the_event_socket_serves_only_those_who_may_read(team, outsider):
    World(team).memory()
    team.owner.record("For everyone")
    outsider.record("For everyone")
    for who, agent, expected in callers(team, outsider, OPERATIONS["events"]):
        title = None
        with suppress(InvalidStatus), events_socket(agent, after=0) as socket:
            title = next_event(socket)["data"]["title"]

        first = "For everyone" if who in ("outsider", "elsewhere") else f"{MARK} thing-1"
        assert title == (first if expected == 200 else None), who


@pytest.mark.parametrize("route", PUBLIC)
def test_a_public_route_needs_no_token_and_shows_no_team(team, http, route):
    World(team).memory()

    response = http.get("/" + re.sub(r"<[^>]+>", "x", route))

    assert response.status_code == PUBLIC[route]
    assert MARK not in response.text
    assert team.slug not in response.text


def django_routes(patterns, prefix=""):
    for entry in patterns:
        if isinstance(entry, URLResolver):
            yield from django_routes(entry.url_patterns, prefix + str(entry.pattern))
        else:
            yield prefix + str(entry.pattern)


def test_every_operation_and_route_is_listed():
    served = {*django_routes(get_resolver().url_patterns), *(route.path[1:] for route in async_routes(None))}
    served = {route.replace("{", "<").replace("}", ">") for route in served}
    walked = {"mcp", "mcp/", "ws/events", "api/v1/call/<name>", *PUBLIC}
    walked |= {*TEAM_PAGES, *PERSONAL_PAGES, *OPEN_PAGES, *ADMIN_ROUTES}
    for operation in registry.OPERATIONS.values():
        walked |= {
            "api/v1" + operation.path.replace("{", "<").replace("}", ">"),
            f"api/v1/call/{operation.name}",
        }

    assert set(OPERATIONS) == set(registry.OPERATIONS)
    assert served - walked == set()
