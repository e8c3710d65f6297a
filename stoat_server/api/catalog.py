"""The tool list, as MCP defines it."""

from functools import cache
from typing import Any

from stoat_server.api.schemas import tool_input_schema, tool_output_schema
from streams.operations.registry import OPERATIONS
from streams.tenancy.principal import Access


@cache
def tool_list() -> list[dict[str, Any]]:
    return [
        {
            "name": operation.name,
            "description": operation.description,
            "inputSchema": tool_input_schema(operation.arguments),
            "outputSchema": tool_output_schema(operation.result),
            # Left out, these default to destructive and open-world, and agents then ask before each call.
            "annotations": {
                "readOnlyHint": operation.access is Access.READ,
                "destructiveHint": False,
                "idempotentHint": operation.idempotent,
                "openWorldHint": False,
            },
        }
        for _, operation in sorted(OPERATIONS.items())
        if operation.tool
    ]
