"""`stoat mcp`: relays the server's tools over stdio, adding what only this machine knows."""

import json
import sys
import uuid
from contextlib import suppress
from importlib.resources import files
from pathlib import Path
from typing import Any

from anyio import AsyncFile, move_on_after, to_thread
from mcp import MCPError, types
from mcp.server import Server as McpServer
from mcp.server import ServerRequestContext
from mcp.server.stdio import stdio_server

from stoat_client.connection import Json, Server, session_from_environment
from stoat_client.errors import StoatError
from stoat_client.git import find_checkout
from stoat_client.logins import usable_logins
from stoat_client.mcp_dormant import dormant_server
from stoat_client.tools import LOCAL_TOOLS, call_from
from stoat_client.unregistered import find_unregistered
from stoat_common import __version__
from stoat_common.instructions import INSTRUCTIONS
from stoat_common.mcp_messages import offered, parseable, refused, succeeded

_LISTING_SECONDS = 3
_WORKDIR = {"type": "string"}  # INSTRUCTIONS explain it once, to keep the tool list short


class Relay:
    def __init__(self, start: Path, registered_only: bool = False) -> None:
        self.start, self.registered_only = start, registered_only
        self.session = session_from_environment() or uuid.uuid4().hex[:12]
        self.in_several_teams = False  # then every tool needs the folder
        # An agent does not restart a server that failed, so this list is used until the server replies.
        self.tools: list[Json] = json.loads(files("stoat_client").joinpath("tools.json").read_bytes())

    async def list_tools(
        self, context: ServerRequestContext[Any], params: types.PaginatedRequestParams | None
    ) -> types.ListToolsResult:
        await to_thread.run_sync(self._refresh_tools)
        return types.ListToolsResult(
            tools=[_with_workdir(tool, self.in_several_teams) for tool in self.tools]
        )

    async def call_tool(
        self, context: ServerRequestContext[Any], params: types.CallToolRequestParams
    ) -> types.CallToolResult:
        try:
            result = await to_thread.run_sync(
                self._call, params.name, params.arguments or {}, abandon_on_cancel=True
            )
        except StoatError as error:
            return refused(str(error))
        return succeeded(params.name, result)

    def _refresh_tools(self) -> None:
        with suppress(StoatError):
            self.in_several_teams = len(usable_logins()) > 1
            server = Server.of(find_checkout(self.start), self.session, ask="never")
            self.tools = server.call("list_tools", timeout=_LISTING_SECONDS)["tools"]

    def _call(self, name: str, arguments: Json) -> Json:
        if not self._offers(name):
            self._refresh_tools()
        if not self._offers(name):
            raise MCPError(types.INVALID_PARAMS, "There is no such tool. See tools/list.")
        if self.registered_only and not _is_registered(self.start / str(arguments.get("workdir") or "")):
            raise StoatError(
                "That folder is in no repository that the team has registered. Nothing was sent."
            )
        # The login is read on each call, so logging in needs no restart.
        return call_from(self.start, name, arguments, self.session)

    def _offers(self, name: str) -> bool:
        return any(tool["name"] == name for tool in self.tools)


def _is_registered(folder: Path) -> bool:
    with suppress(StoatError):
        checkout = find_checkout(folder)
        if checkout and checkout.repository:
            return not find_unregistered(Server.of(checkout), checkout, offline_too=True)
    return False


def _with_workdir(tool: Json, every_tool_is_local: bool) -> types.Tool:
    schema = tool["inputSchema"]
    if every_tool_is_local or tool["name"] in LOCAL_TOOLS:
        schema = {**schema, "properties": {**schema["properties"], "workdir": _WORKDIR}}
    return offered({**tool, "inputSchema": schema})


class _StdinLines(AsyncFile[str]):
    async def readline(self, size: int = -1) -> str:
        line = await to_thread.run_sync(sys.stdin.buffer.readline, abandon_on_cancel=True)
        return parseable(line).decode(errors="replace")


async def _starts_in_registered(start: Path) -> bool:
    with move_on_after(_LISTING_SECONDS):
        return await to_thread.run_sync(_is_registered, start, abandon_on_cancel=True)
    return False


async def _mcp_server(start: Path, registered_only: bool) -> McpServer[Any]:
    if registered_only and not await _starts_in_registered(start):
        return dormant_server()
    relay = Relay(start, registered_only)
    return McpServer(
        "stoat",
        version=__version__,
        instructions=INSTRUCTIONS,
        on_list_tools=relay.list_tools,
        on_call_tool=relay.call_tool,
    )


async def serve(start: Path, registered_only: bool = False) -> None:
    server = await _mcp_server(start, registered_only)
    async with stdio_server(_StdinLines(sys.stdin)) as (incoming, outgoing):
        await server.run(incoming, outgoing, server.create_initialization_options())
