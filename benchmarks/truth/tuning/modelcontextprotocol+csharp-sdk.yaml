repository: modelcontextprotocol/csharp-sdk
old: 15f8e89ac3aedb2bb4fa9232f6093f092b2ce956
latest: 609499b2988e3f4a4c732552290bc9241fb90db9
memories:
- title: Building the repository needs a .NET 9 SDK
  body: global.json pins the SDK to 9.0 and does not roll forward to another major version. Install a 9.0 SDK before running
    dotnet build.
  kind: reference
  anchors:
  - global.json#sdk.version contains 9.0.*
  still_true: false
  reason: global.json now pins 10.0.101.
- title: Warnings are errors in every project
  body: 'Fix each compiler or analyzer warning before you push, or suppress it locally with a reason: the root build properties
    turn warnings into errors, tests and samples included.'
  kind: convention
  anchors:
  - Directory.Build.props#TreatWarningsAsErrors contains true
  still_true: true
  reason: TreatWarningsAsErrors is still true and no project overrides it.
- title: The core library must still compile for netstandard2.0
  body: Guard newer BCL APIs with `#if NET` or add a polyfill. Code that builds for modern .NET alone breaks the netstandard2.0
    target of ModelContextProtocol.Core.
  kind: convention
  anchors:
  - src/ModelContextProtocol.Core/ModelContextProtocol.Core.csproj#TargetFrameworks contains netstandard2.0
  still_true: true
  reason: netstandard2.0 is still a target.
- title: make test skips tests with the trait Execution=Manual
  body: Give that trait to a test which needs a person or outside services. Pass the same filter when you call dotnet test
    yourself.
  kind: convention
  anchors:
  - Makefile#test contains Execution!=Manual
  still_true: true
  reason: The filter is unchanged.
- title: MapMcp throws unless WithHttpTransport was called
  body: Register with `builder.Services.AddMcpServer().WithHttpTransport()`. Otherwise startup fails with `You must call WithHttpTransport().
    Unable to find required services.`
  kind: gotcha
  anchors:
  - src/ModelContextProtocol.AspNetCore/McpEndpointRouteBuilderExtensions.cs#McpEndpointRouteBuilderExtensions.MapMcp contains
    must call WithHttpTransport
  still_true: true
  reason: MapMcp throws the same message.
- title: MapMcp also serves the legacy /sse endpoint unless the server is stateless
  body: Old HTTP+SSE clients can connect to /sse under the same route prefix with no more setup. In stateless mode it is not
    mapped, because later messages might reach another process.
  kind: reference
  anchors:
  - src/ModelContextProtocol.AspNetCore/McpEndpointRouteBuilderExtensions.cs#McpEndpointRouteBuilderExtensions.MapMcp contains
    if (!streamableHttpHandler.HttpServerTransportOptions.Stateless) ... "/sse"
  still_true: false
  reason: /sse is now mapped only if EnableLegacySse is set, which is off by default.
- title: Idle HTTP sessions are dropped after 2 hours by default
  body: Raise HttpServerTransportOptions.IdleTimeout if clients stay quiet for longer, or else they must start a new session.
  kind: reference
  anchors:
  - src/ModelContextProtocol.AspNetCore/HttpServerTransportOptions.cs#HttpServerTransportOptions.IdleTimeout contains FromHours(2)
  still_true: true
  reason: 'Close call: sessions still expire after 2 hours, though the option is marked obsolete and stateless is now the
    default.'
- title: A Streamable HTTP POST gets 406 unless it accepts both JSON and event streams
  body: 'Send `Accept: application/json, text/event-stream`, also from curl. Otherwise the reply is `Not Acceptable: Client
    must accept both application/json and text/event-stream`.'
  kind: gotcha
  anchors:
  - src/ModelContextProtocol.AspNetCore/StreamableHttpHandler.cs#StreamableHttpHandler.HandlePostRequestAsync contains must
    accept both
  still_true: true
  reason: The same check and message.
- title: A tool's exception message reaches the client only if it is an McpException
  body: Throw McpException when the model should see why a tool failed. Any other exception becomes an error result that says
    only `An error occurred invoking 'NAME'.`
  kind: gotcha
  anchors:
  - src/ModelContextProtocol.Core/Server/AIFunctionMcpServerTool.cs#AIFunctionMcpServerTool.InvokeAsync contains is McpException
  still_true: true
  reason: The handling moved out of the tool class, with the same rule and messages.
- title: Tool names default to the method name in snake_case
  body: A method GetWeather is listed as get_weather. Set Name on the attribute if clients expect another spelling.
  kind: reference
  anchors:
  - src/ModelContextProtocol.Core/Server/AIFunctionMcpServerTool.cs#AIFunctionMcpServerTool.DeriveName contains SnakeCaseLower
  still_true: true
  reason: DeriveName still defaults to SnakeCaseLower.
- title: On Windows the stdio client starts the server through cmd.exe /c
  body: 'Do not wrap npx or similar commands in a shell yourself: the transport does it. Expect cmd.exe as the direct child
    process.'
  kind: gotcha
  anchors:
  - src/ModelContextProtocol.Core/Client/StdioClientTransport.cs#StdioClientTransport.ConnectAsync contains "/c"
  still_true: true
  reason: It still wraps the command in cmd.exe /c.
- title: SseClientTransport auto-detects Streamable HTTP or SSE by default
  body: Despite its name, use it for Streamable HTTP servers too. SseClientTransportOptions.TransportMode defaults to AutoDetect;
    set it to force one protocol.
  kind: reference
  anchors:
  - src/ModelContextProtocol.Core/Client/SseClientTransportOptions.cs#SseClientTransportOptions.TransportMode contains AutoDetect
  still_true: false
  reason: The public SseClientTransport and its options are gone, renamed to HttpClientTransport.
- title: The client waits 60 seconds for initialization by default
  body: Raise McpClientOptions.InitializationTimeout for a server that is slow to start, such as one which npx must download
    first.
  kind: reference
  anchors:
  - src/ModelContextProtocol.Core/Client/McpClientOptions.cs#McpClientOptions.InitializationTimeout contains FromSeconds(60)
  still_true: true
  reason: InitializationTimeout is still 60 seconds.
