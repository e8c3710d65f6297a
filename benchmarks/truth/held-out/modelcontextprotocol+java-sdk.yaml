repository: modelcontextprotocol/java-sdk
old: 713ee1add0e29d184224aabdf06d024ef30a2754
latest: 305e4cbd03a5f938933bb7c475fcd6c4659730ff
memories:
- title: The SDK targets Java 17
  body: Use no language feature or JDK API newer than 17, such as virtual threads or pattern matching in switch.
  kind: convention
  anchors:
  - pom.xml#maven.compiler.target contains 17
- title: The Maven build fails on code that is not in Spring Java Format
  body: Run `./mvnw spring-javaformat:apply` before you build. The format is validated before anything compiles.
  kind: gotcha
  anchors:
  - pom.xml contains <artifactId>spring-javaformat-maven-plugin ... <goal>validate
- title: The Spring WebFlux and WebMVC transports are modules under mcp-spring
  body: 'When you change a transport interface, update mcp-spring/mcp-spring-webflux and mcp-spring/mcp-spring-webmvc too:
    they are built in the same reactor.'
  kind: reference
  anchors:
  - pom.xml contains mcp-spring/mcp-spring-webflux
  - pom.xml contains mcp-spring/mcp-spring-webmvc
- title: Sync client requests time out after 20 seconds by default
  body: Set requestTimeout on the client builder before calling a tool that runs for longer.
  kind: reference
  anchors:
  - mcp/src/main/java/io/modelcontextprotocol/client/McpClient.java#McpClient.SyncSpec.requestTimeout contains ofSeconds(20)
- title: The async server's default request timeout is 10 hours, the sync server's 10 seconds
  body: Set requestTimeout on the server builder yourself. A sampling request that the client never answers seems to hang
    on an async server, while a slow one times out on a sync server.
  kind: gotcha
  anchors:
  - mcp/src/main/java/io/modelcontextprotocol/server/McpServer.java#McpServer.AsyncSpecification contains ofHours(10)
  - mcp/src/main/java/io/modelcontextprotocol/server/McpServer.java#McpServer.SyncSpecification contains ofSeconds(10)
- title: Sync tool handlers run on boundedElastic, so thread-locals are lost
  body: Build the server with `immediateExecution(true)` if a handler needs the caller's thread-locals, such as a security
    context. By default it is moved to Reactor's boundedElastic scheduler.
  kind: gotcha
  anchors:
  - mcp/src/main/java/io/modelcontextprotocol/server/McpServerFeatures.java#McpServerFeatures.AsyncToolSpecification.fromSync
    contains boundedElastic
- title: addTool on a running server fails if the name is taken
  body: Remove the old tool first to replace one. Adding a duplicate gives `Tool with name 'NAME' already exists`.
  kind: gotcha
  anchors:
  - mcp/src/main/java/io/modelcontextprotocol/server/McpAsyncServer.java#McpAsyncServer.addTool contains already exists
- title: Adding a tool at runtime needs the tools capability
  body: Declare tools in the server's capabilities when you build it, even if it starts with none. Otherwise adding one fails
    with `Server must be configured with tool capabilities`.
  kind: gotcha
  anchors:
  - mcp/src/main/java/io/modelcontextprotocol/server/McpAsyncServer.java#McpAsyncServer.addTool contains configured with tool
    capabilities
- title: A tool with an outputSchema must return structuredContent
  body: Put the result in structuredContent. With text alone the server replaces it by the error `Response missing structured
    content which is expected when calling tool with non-empty outputSchema`.
  kind: gotcha
  anchors:
  - mcp/src/main/java/io/modelcontextprotocol/server/McpAsyncServer.java#McpAsyncServer.StructuredOutputCallToolHandler.apply
    contains missing structured content
- title: listTools() without a cursor fetches every page
  body: The client follows nextCursor by itself and returns one merged list. Use the overload that takes a cursor to get a
    single page.
  kind: reference
  anchors:
  - mcp/src/main/java/io/modelcontextprotocol/client/McpAsyncClient.java#McpAsyncClient.listTools contains expand( ... nextCursor
- title: The SSE client rejects an absolute message endpoint outside its base URL
  body: Have the server announce a relative endpoint, or use the same scheme, host and port as the client's base URI. Behind
    a proxy a mismatch shows as `Absolute endpoint URL does not match the base URL.`
  kind: gotcha
  anchors:
  - mcp/src/main/java/io/modelcontextprotocol/util/Utils.java#Utils.resolveUri contains does not match the base URL
- title: The Streamable HTTP client speaks protocol versions 2024-11-05 and 2025-03-26 only
  body: A server that insists on any other revision cannot be initialized through HttpClientStreamableHttpTransport. Add the
    version to the transport's list to support it.
  kind: reference
  anchors:
  - mcp/src/main/java/io/modelcontextprotocol/client/transport/HttpClientStreamableHttpTransport.java#HttpClientStreamableHttpTransport.protocolVersions
- title: Debug log notifications are dropped until the client lowers the level
  body: Have the client send logging/setLevel first. A server session starts with a minimum level of INFO and silently filters
    anything lower.
  kind: gotcha
  anchors:
  - mcp/src/main/java/io/modelcontextprotocol/spec/McpServerSession.java#McpServerSession.minLoggingLevel contains INFO
