repository: modelcontextprotocol/typescript-sdk
old: abb2f0aa14f94f61be2e1f72711aa35284068f5b
latest: 3924de99df834302d89f5997a1b64ca268282284
memories:
- title: npm test needs the network, because it downloads the spec types first
  body: The test script runs `fetch:spec-types` before jest. Offline, run `npx jest` directly.
  kind: gotcha
  anchors:
  - package.json#scripts.test contains fetch:spec-types ... jest
  still_true: false
  reason: The root test script is gone, and packages run vitest with no download.
- title: The SDK is on zod 3
  body: Write schemas against the zod 3 API.
  kind: reference
  anchors:
  - package.json#dependencies.zod contains 3.*
  still_true: false
  reason: The workspace catalog has zod ^4.2.0.
- title: The newest protocol version that the SDK speaks is 2025-06-18
  body: Check behaviour against that revision of the MCP specification.
  kind: reference
  anchors:
  - src/types.ts#LATEST_PROTOCOL_VERSION contains 2025-06-18
  still_true: false
  reason: LATEST_PROTOCOL_VERSION is now 2025-11-25.
- title: Requests time out after 60 seconds by default
  body: Pass `timeout` in the request options for slow tools.
  kind: gotcha
  anchors:
  - src/shared/protocol.ts#DEFAULT_REQUEST_TIMEOUT_MSEC contains 60000
  still_true: true
  reason: Moved to packages/core-internal and spelt 60_000; the same value.
- title: Progress notifications do not extend a request's timeout by default
  body: 'Set `resetTimeoutOnProgress: true` in the request options for long calls that report progress.'
  kind: gotcha
  anchors:
  - src/shared/protocol.ts#Protocol.request contains resetTimeoutOnProgress ?? false
  still_true: true
  reason: Moved; resetTimeoutOnProgress still defaults to false.
- title: A stdio server inherits only a few environment variables from the client
  body: Pass API keys and the like in the transport's `env`. On Unix only HOME, LOGNAME, PATH, SHELL, TERM and USER are inherited.
  kind: gotcha
  anchors:
  - src/client/stdio.ts#DEFAULT_INHERITED_ENV_VARS
  still_true: true
  reason: Moved to packages/client; the same six variables on Unix.
- title: POSTs to a Streamable HTTP server must accept both JSON and event streams
  body: 'Send `Accept: application/json, text/event-stream`, with curl too. Otherwise: "Not Acceptable: Client must accept
    both application/json and text/event-stream".'
  kind: gotcha
  anchors:
  - src/server/streamableHttp.ts#StreamableHTTPServerTransport.handlePostRequest contains must accept both
  still_true: true
  reason: Moved to packages/server; the same check and message.
- title: The Streamable HTTP server transport caps request bodies at 4 MB
  body: For larger messages, parse the body yourself and hand it to the transport.
  kind: reference
  anchors:
  - src/server/streamableHttp.ts#MAXIMUM_MESSAGE_SIZE contains 4mb
  still_true: false
  reason: The transport now calls req.json() with no cap; only the legacy SSE transport keeps 4mb.
- title: The Streamable HTTP client retries a dropped stream twice by default
  body: Raise `maxRetries` in the reconnection options on unreliable networks.
  kind: reference
  anchors:
  - 'src/client/streamableHttp.ts#DEFAULT_STREAMABLE_HTTP_RECONNECTION_OPTIONS contains maxRetries: 2'
  still_true: true
  reason: Moved to packages/client; maxRetries is still 2.
- title: A tool with an outputSchema must return structuredContent
  body: Return `structuredContent` as well as `content`, or the call fails with "has an output schema but no structured content
    was provided".
  kind: gotcha
  anchors:
  - src/server/mcp.ts#McpServer contains no structured content
  still_true: true
  reason: Still required; the message gained a prefix but keeps the quoted words.
- title: requireBearerAuth rejects tokens that have no expiresAt
  body: Have the verifier return a numeric `expiresAt`. Without one the request is refused with "Token has no expiration time".
  kind: gotcha
  anchors:
  - src/server/auth/middleware/bearerAuth.ts#requireBearerAuth contains no expiration time
  still_true: true
  reason: Moved; a token without expiresAt is refused with the same message.
- title: Server capabilities must be registered before connect
  body: Register them first. Afterwards it throws "Cannot register capabilities after connecting to transport".
  kind: gotcha
  anchors:
  - src/server/index.ts#Server.registerCapabilities contains capabilities after connecting
  still_true: true
  reason: Moved; it throws the same message, now as an SdkError.
