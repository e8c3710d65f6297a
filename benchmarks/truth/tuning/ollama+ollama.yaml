repository: ollama/ollama
old: 4ae4f47b16fd75e10aa12e0f6c22001df5410d78
latest: fb30760996871fa9460115c753afd2c60d4ab0f7
memories:
- title: The default context length is 4096 tokens
  body: It is the same for every model and machine. Raise it with OLLAMA_CONTEXT_LENGTH, or num_ctx on a request.
  kind: reference
  anchors:
  - envconfig/config.go#ContextLength contains "OLLAMA_CONTEXT_LENGTH", 4096
  still_true: false
  reason: The default is now 0, and the server chooses a length.
- title: A scheme in OLLAMA_HOST changes the default port
  body: A bare host gets 11434, but http:// gets 80 and https:// gets 443. Always give the port.
  kind: gotcha
  anchors:
  - envconfig/config.go#Host contains "11434"
  - envconfig/config.go#Host contains defaultPort = "80"
  - envconfig/config.go#Host contains defaultPort = "443"
  still_true: true
  reason: The three ports are the same.
- title: Models unload after five idle minutes
  body: OLLAMA_KEEP_ALIVE changes that, and a negative value keeps them loaded for ever.
  kind: reference
  anchors:
  - envconfig/config.go#KeepAlive contains 5 * time.Minute
  - envconfig/config.go#KeepAlive contains math.MaxInt64
  still_true: true
  reason: The default and the negative case are the same.
- title: A boolean variable that does not parse counts as true
  body: OLLAMA_NOPRUNE=no turns the option on. Write 0 or false.
  kind: gotcha
  anchors:
  - envconfig/config.go#Bool contains if err != nil { return true }
  still_true: true
  reason: Bool now calls BoolWithDefault, which does the same.
- title: Flash attention is off unless OLLAMA_FLASH_ATTENTION is set
  body: Set it to 1 before measuring memory use with long contexts.
  kind: gotcha
  anchors:
  - envconfig/config.go#FlashAttention contains Bool("OLLAMA_FLASH_ATTENTION")
  still_true: false
  reason: When it is unset, it is now chosen automatically.
- title: The new memory estimates are opt-in
  body: Start the server with OLLAMA_NEW_ESTIMATES=1 to try them.
  kind: how-to
  anchors:
  - envconfig/config.go#NewMemoryEstimates contains "OLLAMA_NEW_ESTIMATES"
  still_true: false
  reason: The variable is gone.
- title: A model serves one request at a time by default
  body: OLLAMA_NUM_PARALLEL is 1. Up to 512 more wait in the queue, after which callers get "server busy".
  kind: reference
  anchors:
  - envconfig/config.go#NumParallel contains "OLLAMA_NUM_PARALLEL", 1
  - envconfig/config.go#MaxQueue contains "OLLAMA_MAX_QUEUE", 512
  still_true: true
  reason: Both defaults are the same.
- title: The scheduler writes OLLAMA_MAX_LOADED_MODELS into its own environment
  body: If it is unset, the first load calls os.Setenv with the automatic limit. That leaks between tests, so reset it with t.Setenv.
  kind: gotcha
  anchors:
  - server/sched.go#Scheduler.processPending contains os.Setenv("OLLAMA_MAX_LOADED_MODELS"
  still_true: false
  reason: The limit is now a local variable.
- title: Vision models get a context of at least 2048
  body: The scheduler silently raises a smaller num_ctx, so that an image fits.
  kind: gotcha
  anchors:
  - server/sched.go#Scheduler.GetRunner contains max(opts.NumCtx, 2048)
  still_true: true
  reason: The minimum is still applied, in a renamed method.
- title: Long chats are truncated from the oldest message
  body: chatPrompt drops old messages until the prompt fits, but always keeps the system messages and the latest message.
  kind: reference
  anchors:
  - server/prompt.go#chatPrompt
  still_true: true
  reason: It was rewritten, and keeps the same messages.
- title: Each image counts as 768 tokens when a chat is truncated
  body: It is a fixed guess for models with a projector, whatever the image's size.
  kind: reference
  anchors:
  - server/prompt.go#chatPrompt contains imageNumTokens := 768
  still_true: true
  reason: The guess is the same.
- title: Default sampling is temperature 0.8 with a repeat penalty of 1.1
  body: These apply unless the Modelfile or the request sets them. For repeatable output, set the temperature to 0.
  kind: reference
  anchors:
  - 'api/types.go#DefaultOptions contains Temperature: 0.8'
  - 'api/types.go#DefaultOptions contains RepeatPenalty: 1.1'
  still_true: false
  reason: The repeat penalty is now 1.0.
- title: Blobs download in 16 parts, each tried six times
  body: '"max retries exceeded" means that one part used up its attempts.'
  kind: reference
  anchors:
  - server/download.go#numDownloadParts
  - server/download.go#maxRetries
  still_true: true
  reason: Both numbers are the same.
- title: OpenAI-compatible routes are middleware in the openai package
  body: /v1/chat/completions is openai.ChatMiddleware in front of the ordinary ChatHandler. Add translation there, not in a handler.
  kind: convention
  anchors:
  - server/routes.go#Server.GenerateRoutes contains openai.ChatMiddleware(), s.ChatHandler
  still_true: false
  reason: The middleware moved to a package of its own.
- title: Update the vendored llama.cpp through Makefile.sync
  body: Change FETCH_HEAD there to the upstream commit and sync. Do not edit the copied sources by hand.
  kind: how-to
  anchors:
  - Makefile.sync contains FETCH_HEAD=
  still_true: false
  reason: Makefile.sync is gone.
- title: The module needs Go 1.24
  body: That is the language version in go.mod, so do not use newer standard library calls.
  kind: convention
  anchors:
  - go.mod#go contains 1.24.*
  still_true: false
  reason: It now needs Go 1.26.
