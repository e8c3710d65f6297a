repository: modelcontextprotocol/python-sdk
old: d1ac8d68eb2d7ed139bdc2608b8b4e2ec4265be5
latest: 57394b0548d1e2dc2dce8d67d84985769df3b8bb
memories:
- title: The latest protocol version is 2025-06-18
  body: Clients offer it in initialize. A new version must also be in SUPPORTED_PROTOCOL_VERSIONS.
  kind: reference
  anchors:
  - src/mcp/types.py#LATEST_PROTOCOL_VERSION contains "2025-06-18"
  still_true: false
  reason: The latest is now 2026-07-28.
- title: Any warning fails the tests
  body: pytest turns warnings into errors. Mend the cause, or add a narrow ignore to filterwarnings.
  kind: gotcha
  anchors:
  - pyproject.toml#tool.pytest.ini_options.filterwarnings contains "error"
  still_true: true
  reason: Warnings are still errors.
- title: pytest runs in parallel by default
  body: addopts turns xdist on, so pass -n0 to use pdb or see prints.
  kind: gotcha
  anchors:
  - pyproject.toml#tool.pytest.ini_options.addopts contains --numprocesses auto
  still_true: false
  reason: addopts no longer turns xdist on.
- title: pyright runs in strict mode, on the tests too
  body: Annotate fixtures and helpers fully.
  kind: convention
  anchors:
  - pyproject.toml#tool.pyright.typeCheckingMode
  - pyproject.toml#tool.pyright.include contains "tests"
  still_true: true
  reason: It is still strict, and covers the tests.
- title: Lines may be 120 characters long
  body: ruff enforces it, so do not wrap at 88.
  kind: convention
  anchors:
  - pyproject.toml#tool.ruff.line-length
  still_true: true
  reason: The length is the same.
- title: The HTTP client's event streams are parsed with httpx-sse
  body: It is a required dependency. Do not write another parser.
  kind: decision
  anchors:
  - pyproject.toml#httpx-sse contains httpx-sse
  still_true: false
  reason: httpx-sse is no longer a dependency.
- title: Make HTTP clients with create_mcp_http_client
  body: It follows redirects, which a bare client does not, and has a 30 second timeout by default.
  kind: convention
  anchors:
  - 'src/mcp/shared/_httpx_utils.py#create_mcp_http_client contains "follow_redirects": True'
  - src/mcp/shared/_httpx_utils.py#create_mcp_http_client contains Timeout(30.0)
  still_true: false
  reason: Reads now time out after 300 seconds by default.
- title: TransportSecurityMiddleware checks no hosts when it is given no settings
  body: The settings class turns DNS rebinding protection on by default, but the middleware's fallback turns it off.
  kind: gotcha
  anchors:
  - src/mcp/server/transport_security.py#TransportSecurityMiddleware.__init__ contains enable_dns_rebinding_protection=False
  still_true: true
  reason: The fallback is the same.
- title: A rejected Host is 421 and a rejected Origin is 400
  body: '"Invalid Host header" behind a proxy means that the public name is not in allowed_hosts.'
  kind: gotcha
  anchors:
  - src/mcp/server/transport_security.py#TransportSecurityMiddleware.validate_request contains "Invalid Host header", status_code=421
  - src/mcp/server/transport_security.py#TransportSecurityMiddleware.validate_request contains "Invalid Origin header", status_code=400
  still_true: false
  reason: A rejected Origin is now 403.
- title: Registering a tool name twice keeps the first
  body: add_tool only logs "Tool already exists" and returns the old tool.
  kind: gotcha
  anchors:
  - src/mcp/server/fastmcp/tools/tool_manager.py#ToolManager.add_tool contains return existing
  still_true: true
  reason: It does the same, in a renamed package.
- title: A stdio server inherits almost no environment
  body: Only a short list such as HOME and PATH is passed on. Put API keys in StdioServerParameters.env.
  kind: gotcha
  anchors:
  - src/mcp/client/stdio/__init__.py#get_default_environment contains in DEFAULT_INHERITED_ENV_VARS
  still_true: true
  reason: It does the same, in stdio.py.
- title: A stdio server gets two seconds to exit
  body: On leaving stdio_client its stdin is closed, and after that wait its whole process tree is terminated.
  kind: reference
  anchors:
  - src/mcp/client/stdio/__init__.py#PROCESS_TERMINATION_TIMEOUT
  - src/mcp/client/stdio/__init__.py#stdio_client contains _terminate_process_tree(
  still_true: true
  reason: The wait and the termination are the same, in a helper.
- title: Set host and port on the FastMCP constructor
  body: They default to 127.0.0.1 and 8000, so pass host="0.0.0.0" in a container.
  kind: how-to
  anchors:
  - 'src/mcp/server/fastmcp/server.py#FastMCP.__init__ contains host: str = "127.0.0.1"'
  - 'src/mcp/server/fastmcp/server.py#FastMCP.__init__ contains port: int = 8000'
  still_true: false
  reason: Host and port are now given when the server is run.
- title: A request that times out raises McpError with code 408
  body: It is not a TimeoutError, so catch McpError and look at the code.
  kind: gotcha
  anchors:
  - src/mcp/shared/session.py#BaseSession.send_request contains code=httpx.codes.REQUEST_TIMEOUT
  still_true: false
  reason: The code is now -32001, and the class is MCPError.
- title: 'Accept: */* is not enough for the streamable HTTP server'
  body: Wildcards are not understood. Name application/json and text/event-stream, as when testing with curl.
  kind: gotcha
  anchors:
  - src/mcp/server/streamable_http.py#StreamableHTTPServerTransport._check_accept_headers
  still_true: false
  reason: Wildcards are now understood.
- title: Creating a FastMCP server configures logging
  body: The constructor calls configure_logging, so set up your own handlers first.
  kind: reference
  anchors:
  - src/mcp/server/fastmcp/server.py#FastMCP.__init__ contains configure_logging(
  still_true: false
  reason: There is no FastMCP class now, though MCPServer does the same.
