"""The tool list, as MCP defines it."""

from copy import deepcopy
from functools import cache
from typing import Any

from stoat_server.api.schemas import tool_input_schema, tool_output_schema
from streams.operations.registry import OPERATIONS, Operation
from streams.tenancy.principal import Access

_CHECKOUT = {
    "type": "object",
    "description": "As POST /api/v1/file-hashes returned it.",
    "properties": {"repository": {"type": "string"}, "id": {"type": "string"}},
}


@cache
def tool_list() -> list[dict[str, Any]]:
    return [
        {
            "name": operation.name,
            "description": operation.description,
            "inputSchema": tool_input_schema(operation.arguments),
            "outputSchema": tool_output_schema(operation.result),
            "annotations": _annotations(operation),
        }
        for _, operation in sorted(OPERATIONS.items())
        if operation.tool
    ]


def _annotations(operation: Operation) -> dict[str, bool]:
    """Left out, these default to destructive and open-world, and agents then ask before each call."""
    hints = {"readOnlyHint": operation.access is Access.READ, "openWorldHint": False}
    if not hints["readOnlyHint"]:  # MCP gives these a meaning only for a tool that writes
        hints |= {"destructiveHint": False, "idempotentHint": operation.idempotent}
    return hints


@cache
def remote_tool_list() -> list[dict[str, Any]]:
    """For /mcp, where an agent has no client to name its checkout."""
    tools = deepcopy(tool_list())
    for tool in tools:
        if tool["name"] in ("recall", "get_memory"):
            tool["inputSchema"]["properties"]["checkout"] = _CHECKOUT
    return tools
