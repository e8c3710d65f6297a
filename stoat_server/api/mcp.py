"""POST /mcp: the tools over stateless streamable HTTP."""

from functools import partial
from typing import Any

from mcp import MCPError, types
from mcp.server import Server, ServerRequestContext
from mcp.server.streamable_http_manager import StreamableHTTPSessionManager
from mcp.server.transport_security import TransportSecuritySettings
from starlette.datastructures import Headers
from starlette.requests import Request
from starlette.types import Message, Receive, Scope, Send

from stoat_common import __version__
from stoat_common.instructions import INSTRUCTIONS
from stoat_common.mcp_messages import offered, parseable, refused, succeeded
from stoat_server.api.callers import admit, identify, require_own_origin
from stoat_server.api.catalog import remote_tool_list, tool_list
from stoat_server.api.problems import asgi_problem
from streams.concurrency.fair_share import metered, require_buffer_space
from streams.concurrency.threads import in_thread
from streams.live.parking import Call
from streams.operations.registry import OPERATIONS, Operation
from streams.refusals import Refusal

_Context = ServerRequestContext[Any, Request]


async def _list_tools(
    context: _Context, params: types.PaginatedRequestParams | None
) -> types.ListToolsResult:
    return types.ListToolsResult(tools=[offered(tool) for tool in remote_tool_list()])


async def _call_tool(context: _Context, params: types.CallToolRequestParams) -> types.CallToolResult:
    operation = OPERATIONS.get(params.name)
    if operation is None or not operation.tool:
        raise MCPError(types.INVALID_PARAMS, "There is no such tool. See tools/list.")
    request = context.request
    assert request is not None
    try:
        call = await in_thread(_start, operation, request, params.arguments or {})
        result = await call.result()
        if operation.waits:
            require_buffer_space()
    except Refusal as refusal:
        return refused(str(refusal))
    with metered():
        return succeeded(params.name, result.model_dump(mode="json"))


def _start(operation: Operation, request: Request, raw: dict[str, Any]) -> Call:
    principal = request.scope["principal"]
    arguments = operation.parse(principal, raw)
    return Call(operation, principal, partial(identify, request.headers), arguments).start()


class McpEndpoint:
    def __init__(self) -> None:
        server: Server[Any] = Server(
            "stoat",
            version=__version__,
            instructions=INSTRUCTIONS,
            get_tool_input_schema={tool["name"]: tool["inputSchema"] for tool in tool_list()}.get,
            on_list_tools=_list_tools,
            on_call_tool=_call_tool,
        )
        self.sessions = StreamableHTTPSessionManager(
            server,
            json_response=True,
            stateless=True,
            json_cancel_on_disconnect=True,
            # Origin is checked below, by the same rule as the event socket's.
            security_settings=TransportSecuritySettings(enable_dns_rebinding_protection=False),
        )

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        headers = Headers(scope=scope)
        try:
            require_own_origin(headers)
            principal = await in_thread(admit, headers)
        except Refusal as refusal:
            await asgi_problem(refusal)(scope, receive, send)
        else:
            await self.sessions.handle_request(
                {**scope, "principal": principal}, partial(_receive_parseable, receive), send
            )


async def _receive_parseable(receive: Receive) -> Message:
    message = await receive()  # a body arrives whole
    with metered():
        return {**message, "body": parseable(message["body"])} if "body" in message else message
