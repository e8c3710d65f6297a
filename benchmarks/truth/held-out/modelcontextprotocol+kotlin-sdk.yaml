repository: modelcontextprotocol/kotlin-sdk
old: b19d9f174691ae14d0369c7ced6c2e2723ccc0b2
latest: a06d699d6c9dfdf8321e5cbb3f5aebcb0016b6f6
memories:
- title: Every public declaration needs an explicit visibility and type
  body: 'Write `public` and the return type: the build uses strict explicit API mode and fails otherwise.'
  kind: convention
  anchors:
  - build.gradle.kts contains ExplicitApiMode.Strict
  still_true: true
  reason: Strict explicit API mode moved to the buildSrc convention plugin.
- title: The build needs a JDK 21 toolchain
  body: Have JDK 21 installed before running Gradle.
  kind: reference
  anchors:
  - build.gradle.kts contains jvmToolchain(21)
  still_true: true
  reason: jvmToolchain(21) moved to the buildSrc convention plugin.
- title: The JVM artifact targets Java 8
  body: 'Do not call JDK APIs newer than 8 in JVM sources: the bytecode target is 1.8.'
  kind: convention
  anchors:
  - build.gradle.kts contains JVM_1_8
  still_true: false
  reason: The target is now JVM_11.
- title: Transports are written against Ktor 3
  body: Use the Ktor 3 docs and APIs for the HTTP and WebSocket transports.
  kind: reference
  anchors:
  - gradle/libs.versions.toml#versions.ktor contains 3.*
  still_true: true
  reason: Ktor is 3.5.1.
- title: The newest protocol version that the SDK speaks is 2024-11-05
  body: 'Do not expect a later MCP revision to be negotiated: the latest is 2024-11-05.'
  kind: reference
  anchors:
  - src/commonMain/kotlin/io/modelcontextprotocol/kotlin/sdk/types.kt#LATEST_PROTOCOL_VERSION contains 2024-11-05
  still_true: false
  reason: The latest is now 2025-11-25.
- title: Serialize protocol messages with McpJson
  body: 'Use `McpJson`, not a default Json: it ignores unknown keys, leaves out nulls and writes no class discriminator.'
  kind: convention
  anchors:
  - src/commonMain/kotlin/io/modelcontextprotocol/kotlin/sdk/shared/Protocol.kt#McpJson contains ignoreUnknownKeys = true
  - src/commonMain/kotlin/io/modelcontextprotocol/kotlin/sdk/shared/Protocol.kt#McpJson contains explicitNulls = false
  - src/commonMain/kotlin/io/modelcontextprotocol/kotlin/sdk/shared/Protocol.kt#McpJson contains ClassDiscriminatorMode.NONE
  still_true: true
  reason: McpJson moved and keeps the same settings.
- title: The default request timeout is 60 seconds
  body: Give a longer timeout in the request options for slow tools; the default is 60 seconds.
  kind: reference
  anchors:
  - src/commonMain/kotlin/io/modelcontextprotocol/kotlin/sdk/shared/Protocol.kt#DEFAULT_REQUEST_TIMEOUT contains 60000
  still_true: true
  reason: It is still 60 seconds, now written 60.seconds.
- title: addTool throws unless the tools capability is declared
  body: 'Declare tools in the server capabilities first. Otherwise: "Server does not support tools capability".'
  kind: gotcha
  anchors:
  - src/commonMain/kotlin/io/modelcontextprotocol/kotlin/sdk/server/Server.kt#Server.addTool contains support tools capability
  still_true: true
  reason: addTool still fails with that message, through checkNotNull.
- title: Calling an unknown tool throws instead of returning an error result
  body: 'Expect a protocol error on the client, not a tool result: the server throws IllegalArgumentException "Tool not found".'
  kind: gotcha
  anchors:
  - src/commonMain/kotlin/io/modelcontextprotocol/kotlin/sdk/server/Server.kt#Server.handleCallTool contains IllegalArgumentException("Tool
    not found
  still_true: false
  reason: It now returns a CallToolResult with isError.
- title: SSE posts need the sessionId query parameter
  body: Post to the endpoint that the SSE stream announces. Without the parameter the server answers "sessionId query parameter
    is not provided".
  kind: gotcha
  anchors:
  - src/commonMain/kotlin/io/modelcontextprotocol/kotlin/sdk/server/KtorServer.kt#mcpPostEndpoint contains parameter is not
    provided
  still_true: true
  reason: The endpoint still answers with the same message.
- title: Client.connect wraps handshake failures as "Error connecting to transport"
  body: 'Read the rest of the message for the real cause: a failed handshake is rethrown as IllegalStateException "Error connecting
    to transport".'
  kind: gotcha
  anchors:
  - src/commonMain/kotlin/io/modelcontextprotocol/kotlin/sdk/client/Client.kt#Client.connect contains IllegalStateException("Error
    connecting to transport
  still_true: false
  reason: Protocol, HTTP and serialization failures are now rethrown unwrapped; only the rest are wrapped (close call).
- title: Stdio messages are newline-delimited JSON
  body: Write each message as one line ending in a newline; the reader yields nothing until it sees one.
  kind: reference
  anchors:
  - src/commonMain/kotlin/io/modelcontextprotocol/kotlin/sdk/shared/ReadBuffer.kt#ReadBuffer.readMessage contains '\n'
  - src/commonMain/kotlin/io/modelcontextprotocol/kotlin/sdk/shared/ReadBuffer.kt#serializeMessage contains "\n"
  still_true: true
  reason: Messages are still written and read one to a line.
