"""What `stoat mcp --registered-only` serves outside the team's repositories: no tools and no instructions.

An agent that is told to recall and record would send a private project's matters to the team.
"""

from typing import Any

from mcp import types
from mcp.server import Server

from stoat_common import __version__

# Gemini CLI warns at every start about a server that offers nothing at all.
_STATUS = types.Resource(name="status", uri="stoat://status")
_WHY = "Stoat is off: this is not known to be a registered repository. `stoat doctor` says why."


def dormant_server() -> Server[Any]:
    return Server(
        "stoat",
        version=__version__,
        on_list_tools=_tools,
        on_list_resources=_resources,
        on_read_resource=_read,
    )


async def _tools(*_: object) -> types.ListToolsResult:
    return types.ListToolsResult(tools=[])


async def _resources(*_: object) -> types.ListResourcesResult:
    return types.ListResourcesResult(resources=[_STATUS])


async def _read(*_: object) -> types.ReadResourceResult:
    return types.ReadResourceResult(contents=[types.TextResourceContents(uri=_STATUS.uri, text=_WHY)])
