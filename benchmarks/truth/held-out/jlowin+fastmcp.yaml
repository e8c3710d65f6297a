repository: jlowin/fastmcp
old: 80c328b3dc0b949f010456ee0e85cc5c90e3305f
latest: b14b137fddc3145d6b4abd0b3a3f1a11dfc370b0
memories:
- title: The tool decorator must be called with parentheses
  body: 'Write `@mcp.tool()`. The bare form raises a TypeError: "The @tool decorator was used incorrectly."'
  kind: gotcha
  anchors:
  - src/fastmcp/server.py#FastMCP.tool contains used incorrectly
  still_true: false
  reason: The bare @mcp.tool form is now supported, and the README uses it.
- title: Server settings can be set by FASTMCP_ environment variables
  body: Prefix the name of the setting with `FASTMCP_`. A `.env` file is read too, so look there when a setting surprises
    you.
  kind: reference
  anchors:
  - src/fastmcp/server.py#Settings contains "FASTMCP_"
  - src/fastmcp/server.py#Settings contains ".env"
  still_true: true
  reason: Settings moved to settings.py, with the same prefix and .env as the default file.
- title: The HTTP server listens on all interfaces by default
  body: 'Set the host to a loopback address for local work: the default is 0.0.0.0.'
  kind: gotcha
  anchors:
  - src/fastmcp/server.py#Settings contains host ... "0.0.0.0"
  still_true: false
  reason: The default host is now 127.0.0.1.
- title: Registering a second tool under the same name keeps the first
  body: Give each tool its own name. A duplicate does not replace the earlier tool and raises nothing; at most it logs "Tool
    already exists".
  kind: gotcha
  anchors:
  - src/fastmcp/tools/tool_manager.py#ToolManager.add_tool
  still_true: false
  reason: By default a duplicate now warns and replaces the earlier tool.
- title: A lambda needs an explicit name to be a tool
  body: Pass `name=`, or registration fails with "You must provide a name for lambda functions".
  kind: gotcha
  anchors:
  - src/fastmcp/tools/base.py#Tool.from_function contains name for lambda functions
  still_true: true
  reason: The same check and message are in tools/function_tool.py.
- title: Code must run on Python 3.10
  body: The package supports Python 3.10 and later, so avoid syntax and standard library features that came after it.
  kind: convention
  anchors:
  - pyproject.toml#project.requires-python
  still_true: true
  reason: requires-python is still >=3.10.
- title: Async tests need no asyncio marker
  body: 'Just write `async def test_...`: pytest-asyncio runs in auto mode.'
  kind: convention
  anchors:
  - pyproject.toml#tool.pytest.ini_options.asyncio_mode
  still_true: true
  reason: asyncio_mode is still auto.
- title: The package version comes from git tags
  body: Do not add a version number to pyproject.toml. The version is dynamic and is worked out from version control at build
    time.
  kind: decision
  anchors:
  - pyproject.toml#project.dynamic contains "version"
  still_true: true
  reason: The version is still dynamic and from git, now by uv-dynamic-versioning.
- title: Logs go to stderr because stdout carries the protocol
  body: Keep log handlers on stderr. With the stdio transport, anything else written to stdout corrupts the messages.
  kind: decision
  anchors:
  - src/fastmcp/utilities/logging.py#configure_logging contains stderr=True
  still_true: true
  reason: The log handlers still use a stderr console.
- title: The CLI finds a server named mcp, server or app
  body: Name the module-level server one of these, and the file can be run without naming the object.
  kind: how-to
  anchors:
  - src/fastmcp/cli/cli.py#_import_server contains "mcp", "server", "app"
  still_true: true
  reason: The same three names are tried, now in the filesystem source.
- title: Resource template placeholders must match the parameters of the function
  body: Use the same names in the URI and the signature, or the decorator raises "Mismatch between URI parameters".
  kind: gotcha
  anchors:
  - src/fastmcp/server.py#FastMCP.resource contains Mismatch between URI parameters
  still_true: false
  reason: The quoted error is gone, and optional parameters need no longer be in the URI.
- title: An exception in a tool is re-raised as ToolError
  body: In tests, expect ToolError and not the exception that the tool function raised. The original is its cause.
  kind: reference
  anchors:
  - src/fastmcp/tools/base.py#Tool.run contains raise ToolError
  still_true: true
  reason: 'Close call: the wrapping moved from Tool.run to FastMCP.call_tool, which still raises ToolError from the original.'
