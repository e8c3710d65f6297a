repository: modelcontextprotocol/java-sdk
old: 713ee1add0e29d184224aabdf06d024ef30a2754
latest: 305e4cbd03a5f938933bb7c475fcd6c4659730ff
memories:
- title: The SDK targets Java 17
  body: Use no language feature or JDK API newer than 17, such as virtual threads or pattern matching in switch.
  kind: convention
  anchors:
  - pom.xml#maven.compiler.target contains 17
  still_true: true
  reason: The target is still 17.
- title: The Maven build fails on code that is not in Spring Java Format
  body: Run `./mvnw spring-javaformat:apply` before you build. The format is validated before anything compiles.
  kind: gotcha
  anchors:
  - pom.xml contains <artifactId>spring-javaformat-maven-plugin ... <goal>validate
  still_true: true
  reason: The plugin still validates in the validate phase.
- title: The Spring WebFlux and WebMVC transports are modules under mcp-spring
  body: 'When you change a transport interface, update mcp-spring/mcp-spring-webflux and mcp-spring/mcp-spring-webmvc too:
    they are built in the same reactor.'
  kind: reference
  anchors:
  - pom.xml contains mcp-spring/mcp-spring-webflux
  - pom.xml contains mcp-spring/mcp-spring-webmvc
  still_true: false
  reason: The mcp-spring modules are no longer in this build.
- title: Sync client requests time out after 20 seconds by default
  body: Set requestTimeout on the client builder before calling a tool that runs for longer.
  kind: reference
  anchors:
  - mcp/src/main/java/io/modelcontextprotocol/client/McpClient.java#McpClient.SyncSpec.requestTimeout contains ofSeconds(20)
  still_true: true
  reason: Moved to mcp-core, still 20 seconds.
- title: The async server's default request timeout is 10 hours, the sync server's 10 seconds
  body: Set requestTimeout on the server builder yourself. A sampling request that the client never answers seems to hang
    on an async server, while a slow one times out on a sync server.
  kind: gotcha
  anchors:
  - mcp/src/main/java/io/modelcontextprotocol/server/McpServer.java#McpServer.AsyncSpecification contains ofHours(10)
  - mcp/src/main/java/io/modelcontextprotocol/server/McpServer.java#McpServer.SyncSpecification contains ofSeconds(10)
  still_true: true
  reason: Moved to mcp-core, still 10 hours and 10 seconds.
- title: Sync tool handlers run on boundedElastic, so thread-locals are lost
  body: Build the server with `immediateExecution(true)` if a handler needs the caller's thread-locals, such as a security
    context. By default it is moved to Reactor's boundedElastic scheduler.
  kind: gotcha
  anchors:
  - mcp/src/main/java/io/modelcontextprotocol/server/McpServerFeatures.java#McpServerFeatures.AsyncToolSpecification.fromSync
    contains boundedElastic
  still_true: true
  reason: Moved to mcp-core; handlers still go to boundedElastic unless execution is immediate.
- title: addTool on a running server fails if the name is taken
  body: Remove the old tool first to replace one. Adding a duplicate gives `Tool with name 'NAME' already exists`.
  kind: gotcha
  anchors:
  - mcp/src/main/java/io/modelcontextprotocol/server/McpAsyncServer.java#McpAsyncServer.addTool contains already exists
  still_true: false
  reason: addTool now replaces the existing tool and logs a warning.
- title: Adding a tool at runtime needs the tools capability
  body: Declare tools in the server's capabilities when you build it, even if it starts with none. Otherwise adding one fails
    with `Server must be configured with tool capabilities`.
  kind: gotcha
  anchors:
  - mcp/src/main/java/io/modelcontextprotocol/server/McpAsyncServer.java#McpAsyncServer.addTool contains configured with tool
    capabilities
  still_true: true
  reason: Moved to mcp-core, with the same check and message.
- title: A tool with an outputSchema must return structuredContent
  body: Put the result in structuredContent. With text alone the server replaces it by the error `Response missing structured
    content which is expected when calling tool with non-empty outputSchema`.
  kind: gotcha
  anchors:
  - mcp/src/main/java/io/modelcontextprotocol/server/McpAsyncServer.java#McpAsyncServer.StructuredOutputCallToolHandler.apply
    contains missing structured content
  still_true: true
  reason: Moved to mcp-core, with the same error; only results that are already errors skip it.
- title: listTools() without a cursor fetches every page
  body: The client follows nextCursor by itself and returns one merged list. Use the overload that takes a cursor to get a
    single page.
  kind: reference
  anchors:
  - mcp/src/main/java/io/modelcontextprotocol/client/McpAsyncClient.java#McpAsyncClient.listTools contains expand( ... nextCursor
  still_true: true
  reason: Moved to mcp-core, and still follows nextCursor.
- title: The SSE client rejects an absolute message endpoint outside its base URL
  body: Have the server announce a relative endpoint, or use the same scheme, host and port as the client's base URI. Behind
    a proxy a mismatch shows as `Absolute endpoint URL does not match the base URL.`
  kind: gotcha
  anchors:
  - mcp/src/main/java/io/modelcontextprotocol/util/Utils.java#Utils.resolveUri contains does not match the base URL
  still_true: false
  reason: 'Close call: still rejected, but a scheme, host or port mismatch now fails earlier, in a validator with another
    message.'
- title: The Streamable HTTP client speaks protocol versions 2024-11-05 and 2025-03-26 only
  body: A server that insists on any other revision cannot be initialized through HttpClientStreamableHttpTransport. Add the
    version to the transport's list to support it.
  kind: reference
  anchors:
  - mcp/src/main/java/io/modelcontextprotocol/client/transport/HttpClientStreamableHttpTransport.java#HttpClientStreamableHttpTransport.protocolVersions
  still_true: false
  reason: It now also supports 2025-06-18 and 2025-11-25.
- title: Debug log notifications are dropped until the client lowers the level
  body: Have the client send logging/setLevel first. A server session starts with a minimum level of INFO and silently filters
    anything lower.
  kind: gotcha
  anchors:
  - mcp/src/main/java/io/modelcontextprotocol/spec/McpServerSession.java#McpServerSession.minLoggingLevel contains INFO
  still_true: true
  reason: Moved to mcp-core, still INFO.
