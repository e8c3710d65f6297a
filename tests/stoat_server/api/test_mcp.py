"""Both transports, with the official client, on the old protocol and the new."""

import json
import subprocess
from contextlib import asynccontextmanager
from subprocess import PIPE

import anyio
import httpx2
import pytest
from mcp import Client, MCPError, StdioServerParameters
from mcp.client.streamable_http import streamable_http_client

from stoat_server.api.catalog import tool_list
from tests.support.checkouts import BIN
from tests.support.teams import API

NOTE = {"title": "Restore needs a clean cache", "body": "Pass --no-http-cache.", "kind": "gotcha"}


@asynccontextmanager
async def over_http(checkout, mode):
    async with httpx2.AsyncClient(headers=checkout.agent.headers, timeout=60) as http:
        transport = streamable_http_client(f"{checkout.agent.url}/mcp", http_client=http)
        async with Client(transport, mode=mode) as client:
            yield client


def over_stdio(checkout, mode):
    command = StdioServerParameters(
        command=str(BIN / "stoat"), args=["mcp"], env=checkout.environment, cwd=checkout.folder
    )
    return Client(command, mode=mode)


def keys_in(schema):
    if isinstance(schema, dict):
        for key, value in schema.items():
            yield key
            yield from keys_in(value)


@pytest.mark.parametrize(("mode", "year"), [("legacy", "2025"), ("auto", "2026")])
@pytest.mark.parametrize("connect", [over_http, over_stdio])
def test_an_agent_lists_and_calls_the_tools(owner, make_checkout, connect, mode, year):
    async def session():
        async with connect(make_checkout(owner), mode) as client:
            assert client.protocol_version.startswith(year)
            assert "recall" in client.instructions[:512]
            tools = (await client.list_tools()).tools
            assert [tool.name for tool in tools] == [tool["name"] for tool in tool_list()]
            listed = [
                tool.model_dump(by_alias=True, exclude_none=True, exclude={"output_schema"}) for tool in tools
            ]
            assert len(json.dumps(listed)) < 14_000

            place = {} if connect is over_stdio else {"scope": "global"}
            recorded = await client.call_tool("record_memory", {**NOTE, "tags": '["a","b"]', **place})
            memory = await client.call_tool("get_memory", {"slug": recorded.structured_content["slug"]})
            assert json.loads(memory.content[0].text) == memory.structured_content
            assert memory.structured_content["tags"] == ["a", "b"]
            assert memory.structured_content.get("repository") == (API if connect is over_stdio else None)

            awaited = await client.call_tool("await_memories", {"after": 0})
            assert [event["type"] for event in awaited.structured_content["events"]] == ["MemoryRecorded"]

            refused = await client.call_tool("record_memory", {**NOTE, "kind": "xyz"})
            assert refused.is_error
            assert "kind: should be 'decision', 'gotcha'" in refused.content[0].text
            with pytest.raises(MCPError) as unknown:
                await client.call_tool("status", {})
            assert unknown.value.code == -32602

    anyio.run(session)


def test_stdio_follows_the_agent_into_another_folder_and_names_its_session(owner, make_checkout):
    elsewhere = make_checkout(owner, remote="https://github.com/acme/web")

    async def session():
        async with over_stdio(make_checkout(owner), "auto") as client:
            return await client.call_tool("record_memory", {**NOTE, "workdir": str(elsewhere.folder)})

    memory = owner.get(anyio.run(session).structured_content["slug"])

    assert memory["repository"] == "github.com/acme/web"
    assert memory["author"]["session"]


def test_stdio_lists_its_tools_with_no_login_and_says_what_is_missing(make_checkout):
    async def session():
        async with over_stdio(make_checkout(None), "auto") as client:
            return (await client.list_tools()).tools, await client.call_tool("get_memory", {"slug": "x"})

    tools, result = anyio.run(session)

    assert [tool.name for tool in tools] == [tool["name"] for tool in tool_list()]
    assert result.is_error
    assert "stoat login" in result.content[0].text


@pytest.mark.parametrize("tool", tool_list(), ids=lambda tool: tool["name"])
def test_a_tools_schemas_are_flat_and_its_hints_explicit(tool):
    assert not {"$ref", "$defs", "anyOf", "oneOf", "allOf"} & set(keys_in(tool))
    of_writes = [] if tool["annotations"]["readOnlyHint"] else ["destructiveHint", "idempotentHint"]
    assert list(tool["annotations"]) == ["readOnlyHint", "openWorldHint", *of_writes]
    for argument in tool["inputSchema"]["properties"].values():
        assert isinstance(argument["type"], str)
        assert argument["type"] != "array" or "items" in argument


@pytest.mark.parametrize("bad", ["a\x00b", "a\ud800b"], ids=["NUL", "surrogate"])
def test_text_that_cannot_be_stored_is_refused_by_field(owner, bad):
    call = {"name": "record_memory", "arguments": {**NOTE, "body": bad}}

    response = owner.request(
        "POST",
        "/mcp",
        content=json.dumps({"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": call}),
        headers={"Accept": "application/json, text/event-stream", "Content-Type": "application/json"},
    )

    assert response.json()["result"]["isError"]
    assert response.json()["result"]["content"][0]["text"].startswith("body: ")


def test_stdio_refuses_a_lone_surrogate_by_field_and_ends_with_its_input(owner, make_checkout):
    hello = {
        "protocolVersion": "2025-06-18",
        "capabilities": {},
        "clientInfo": {"name": "test", "version": "1"},
    }
    call = {"name": "record_memory", "arguments": {**NOTE, "title": "😀 \\ud800", "body": "a\ud800b"}}
    client = make_checkout(owner)

    with subprocess.Popen(
        [BIN / "stoat", "mcp"], env=client.environment, cwd=client.folder, stdin=PIPE, stdout=PIPE, text=True
    ) as relay:
        for method, params in (("initialize", hello), ("tools/call", call)):
            message = {"jsonrpc": "2.0", "id": method, "method": method, "params": params}
            print(json.dumps(message), file=relay.stdin, flush=True)
            answer = json.loads(relay.stdout.readline())

    assert answer["result"]["content"][0]["text"].startswith("body: ")
    assert relay.returncode == 0


def test_http_refuses_another_origin_and_other_methods(owner):
    assert owner.request("POST", "/mcp", json={}, headers={"Origin": "http://127.0.0.1:1"}).status_code == 403
    assert owner.request("GET", "/mcp").status_code == 405


def test_an_agent_reviews_and_settles_over_stdio(owner, make_checkout):
    checkout = make_checkout(owner, {"app.py": "def wait():\n    return 30\n"})
    checkout.call(
        "record_memory", title="It waits 30s", body="No more.", kind="gotcha", anchors=["app.py#wait"]
    )
    checkout.write({"app.py": "def wait():\n    return 60\n"})

    async def session():
        async with over_stdio(checkout, "auto") as client:
            [memory] = (await client.call_tool("review_memories", {"mine": True})).structured_content[
                "memories"
            ]
            item = {"slug": memory["slug"], "expected_version": memory["version"], "action": "revise"}
            settled = await client.call_tool(
                "settle_memories", {"items": [{**item, "title": "It waits 60s"}]}
            )
            return memory, settled.structured_content["outcomes"]

    memory, [outcome] = anyio.run(session)

    assert (memory["doubt_cause"], outcome["status"]) == ("`30` left app.py#wait", "revised")
    assert checkout.call("get_memory", slug=memory["slug"])["trust"] == "trusted"
