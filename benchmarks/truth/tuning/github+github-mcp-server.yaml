repository: github/github-mcp-server
old: 2621dbefd9c16da9e3f3e7e97922f941acabcc6c
latest: 64a49f34d076b6f5917dae1424521d43c7bcae84
memories:
- title: Refresh tool schema snapshots with UPDATE_TOOLSNAPS=true
  body: Run the tests with `UPDATE_TOOLSNAPS=true` after you change a tool's definition on purpose, and commit the rewritten
    snapshots. Otherwise its test fails because the schema has changed unexpectedly.
  kind: how-to
  anchors:
  - internal/toolsnaps/toolsnaps.go#Test contains "UPDATE_TOOLSNAPS"
  still_true: true
  reason: toolsnaps.Test still rewrites snapshots when UPDATE_TOOLSNAPS is true.
- title: The stdio server exits at start without GITHUB_PERSONAL_ACCESS_TOKEN
  body: Export a token before you start it, even to list tools. With none it stops with `GITHUB_PERSONAL_ACCESS_TOKEN not
    set`.
  kind: gotcha
  anchors:
  - cmd/github-mcp-server/main.go#stdioCmd contains GITHUB_PERSONAL_ACCESS_TOKEN not set
  still_true: false
  reason: GitHub App and OAuth login now start it without a token, and the error text is different.
- title: Every toolset is enabled by default
  body: With no --toolsets flag the server enables `all`. Pass a comma-separated list to cut down the tools that a model sees.
  kind: reference
  anchors:
  - pkg/github/tools.go#DefaultTools
  still_true: false
  reason: With no flag only the toolsets marked Default are enabled.
- title: Toolsets are read with viper.UnmarshalKey, not GetStringSlice
  body: Keep UnmarshalKey for the toolsets setting. viper's GetStringSlice does not split a comma-separated environment variable,
    so GITHUB_TOOLSETS=repos,issues would arrive as one name.
  kind: decision
  anchors:
  - cmd/github-mcp-server/main.go#stdioCmd contains UnmarshalKey("toolsets"
  still_true: true
  reason: The toolsets setting is still read with UnmarshalKey, for the same reason.
- title: --gh-host needs a scheme
  body: Give the host as `https://github.example.com`. A bare hostname fails with `host must have a scheme (http or https)`.
  kind: gotcha
  anchors:
  - internal/ghmcp/server.go#parseAPIHost contains must have a scheme
  still_true: true
  reason: The check and its message moved to pkg/utils/api.go.
- title: A port in a GitHub Enterprise Server host is dropped
  body: The GHES API URLs are built from the scheme and hostname alone, so `https://ghes.local:8443` is called on the default
    port. Put a proxy on the standard port in front of a development instance.
  kind: gotcha
  anchors:
  - internal/ghmcp/server.go#newGHESHost contains api/v3/ ... Hostname()
  still_true: false
  reason: newGHESHost now keeps the port in the API URLs.
- title: Paginated tools return 30 results a page by default
  body: When the caller leaves out `perPage`, it is 30. Tests that mock a list request must expect per_page=30.
  kind: reference
  anchors:
  - pkg/github/server.go#OptionalPaginationParams contains "perPage", 30
  still_true: true
  reason: Moved to params.go, still 30.
- title: RequiredParam treats false, 0 and the empty string as missing
  body: Do not use it for a parameter whose zero value is legitimate, such as a boolean. It answers `missing required parameter`
    although the caller sent the value.
  kind: gotcha
  anchors:
  - pkg/github/server.go#RequiredParam contains == zero
  still_true: true
  reason: Moved to params.go, and still reports a zero value as missing.
- title: get_job_logs returns the last 500 lines by default
  body: Pass `tail_lines` for more when the cause of a failure is earlier in the job's log.
  kind: reference
  anchors:
  - pkg/github/actions.go#GetJobLogs contains tailLines = 500
  still_true: true
  reason: get_job_logs still defaults to 500 lines.
- title: Registering a read tool without ReadOnlyHint true panics
  body: Set the ReadOnlyHint annotation to true on any tool that you pass to AddReadTools. Otherwise the server panics at
    start with `tool (NAME) must be annotated as read-only`.
  kind: gotcha
  anchors:
  - pkg/toolsets/toolsets.go#Toolset.AddReadTools contains must be annotated as read-only
  still_true: false
  reason: AddReadTools and its panic are gone; being read-only is derived from the annotation.
- title: Override a tool description with a GITHUB_MCP_ environment variable
  body: Set GITHUB_MCP_ plus the description's key in upper case, for example GITHUB_MCP_TOOL_GET_WORKFLOW_RUN_DESCRIPTION.
    No rebuild is needed.
  kind: how-to
  anchors:
  - pkg/translations/translations.go#TranslationHelper contains "GITHUB_MCP_"
  still_true: true
  reason: 'Close call: the override works as stated, though the tool used as the example is gone.'
- title: The server is built on mark3labs/mcp-go
  body: Write tools against github.com/mark3labs/mcp-go, and look there for the tool, request and result types.
  kind: convention
  anchors:
  - go.mod contains github.com/mark3labs/mcp-go
  still_true: false
  reason: It now uses modelcontextprotocol/go-sdk.
- title: The e2e tests need the e2e build tag and GITHUB_MCP_SERVER_E2E_TOKEN
  body: Run `GITHUB_MCP_SERVER_E2E_TOKEN=... go test -tags e2e ./e2e`. A plain `go test ./...` leaves them out, and without
    the token they fail at once.
  kind: how-to
  anchors:
  - e2e/e2e_test.go#getE2EToken contains "GITHUB_MCP_SERVER_E2E_TOKEN"
  - e2e/e2e_test.go contains go:build e2e
  still_true: true
  reason: The build tag and the variable are both unchanged.
