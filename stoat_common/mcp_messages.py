"""What both MCP transports do with a tool, its call and its result."""

import json
import re
from typing import Any

from mcp import types

from stoat_common.short_replies import short_reply, short_reply_schema

_ESCAPE = re.compile(rb"\\ud[89ab]..\\ud[c-f]..|(?P<lone>\\ud[89a-f]..)|\\.", re.IGNORECASE)


def parseable(message: bytes) -> bytes:
    """Half an emoji makes the SDK reject a whole message. As a NUL, it is refused by its field's name."""
    return _ESCAPE.sub(lambda escape: rb"\u0000" if escape["lone"] else escape[0], message)


def offered(tool: dict[str, Any]) -> types.Tool:
    if "outputSchema" in tool:  # the list that the client ships with has none
        tool = {**tool, "outputSchema": short_reply_schema(tool["name"], tool["outputSchema"])}
    return types.Tool.model_validate(tool)


def succeeded(tool: str, reply: dict[str, Any]) -> types.CallToolResult:
    """Some agents read the text and some the structure, so each is complete."""
    result = short_reply(tool, reply)
    text = json.dumps(result, ensure_ascii=False, separators=(",", ":"))
    return types.CallToolResult(content=[types.TextContent(text=text)], structured_content=result)


def refused(reason: str) -> types.CallToolResult:
    return types.CallToolResult(content=[types.TextContent(text=reason)], is_error=True)
