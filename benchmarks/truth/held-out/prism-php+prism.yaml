repository: prism-php/prism
old: 644fbf0fe2bbbe8ff52e9b4c7d5f3aa0a1ce36ca
latest: 5d6cc65b80b19cf3f22744703ac0c727b68cdca8
memories:
- title: Requests are capped at 2048 output tokens by default
  body: Call `withMaxTokens()` when long answers come back cut off.
  kind: gotcha
  anchors:
  - src/Concerns/ConfiguresModels.php#ConfiguresModels contains maxTokens = 2048
  still_true: false
  reason: maxTokens now defaults to null.
- title: Tool calling needs withMaxSteps of at least 2
  body: Raise the steps with `withMaxSteps()`. The default is one step, so the model never gets to answer from the results
    of the tools.
  kind: gotcha
  anchors:
  - src/Concerns/ConfiguresGeneration.php#ConfiguresGeneration contains maxSteps = 1
  - src/Concerns/ConfiguresGeneration.php#ConfiguresGeneration contains withMaxSteps
  still_true: true
  reason: maxSteps still defaults to 1.
- title: A text request cannot have both a prompt and messages
  body: Put the prompt at the end of the messages as a user message. Giving both throws a PrismException.
  kind: gotcha
  anchors:
  - src/Text/PendingRequest.php#PendingRequest.toRequest contains promptOrMessages
  still_true: true
  reason: toRequest still throws promptOrMessages.
- title: Pass provider-specific options with withProviderMeta
  body: Call `withProviderMeta()` with the provider and an array, instead of adding a builder method for an option of one
    provider.
  kind: how-to
  anchors:
  - src/Concerns/HasProviderMeta.php#HasProviderMeta contains withProviderMeta
  still_true: false
  reason: withProviderMeta no longer exists in src.
- title: The Anthropic provider cannot stream
  body: Use a plain text request with Anthropic. Asking for a stream throws an exception for an unsupported action.
  kind: gotcha
  anchors:
  - src/Providers/Anthropic/Anthropic.php#Anthropic.stream contains unsupportedProviderAction
  still_true: false
  reason: Anthropic::stream now runs a Stream handler.
- title: Prism Server is enabled by default
  body: Set PRISM_SERVER_ENABLED=false in apps that should not expose its routes.
  kind: gotcha
  anchors:
  - config/prism.php contains 'PRISM_SERVER_ENABLED', true
  still_true: false
  reason: PRISM_SERVER_ENABLED now defaults to false.
- title: PHPStan runs at level 8
  body: Run `composer types` before pushing. At level 8, nullable values must be checked before use.
  kind: convention
  anchors:
  - 'phpstan.neon.dist contains level: 8'
  - composer.json#scripts.types contains phpstan
  still_true: true
  reason: The level is still 8, and composer types still runs PHPStan.
- title: composer format runs Rector as well as Pint
  body: Run `composer format` and review the diff, since Rector rewrites code and not only its layout.
  kind: convention
  anchors:
  - composer.json#scripts.format contains pint
  - composer.json#scripts.format contains rector
  still_true: true
  reason: The script still runs Pint and Rector.
- title: Prism supports Laravel 11 and 12
  body: Use only framework features that both versions have.
  kind: reference
  anchors:
  - composer.json#require.laravel/framework
  still_true: false
  reason: 'Close call: the supported versions are now 11, 12 and 13, so the two named are not the whole set.'
- title: A new OpenAI model falls back to JSON mode for structured output
  body: Add the model to the resolver's list of those that support structured mode. It is matched by exact name, and unknown
    models get JSON mode.
  kind: gotcha
  anchors:
  - src/Providers/OpenAI/Support/StructuredModeResolver.php#StructuredModeResolver.supportsStructuredMode contains in_array
  - src/Providers/OpenAI/Support/StructuredModeResolver.php#StructuredModeResolver.forModel contains StructuredMode::Json
  still_true: true
  reason: The list grew, but is still matched by exact name, with JSON mode as the fallback.
- title: Tool names must be unique within a request
  body: Rename one of them. When the model calls a name that two tools share, Prism throws instead of picking one.
  kind: gotcha
  anchors:
  - src/Concerns/CallsTools.php#CallsTools.resolveTool contains multipleToolsFound
  still_true: false
  reason: 'Close call: names must still be unique, but the exception is now caught and given to the model as a tool result,
    so the request does not throw.'
- title: Turn on Anthropic beta features with ANTHROPIC_BETA
  body: Set the variable to the names of the betas. It is sent as the anthropic-beta header.
  kind: how-to
  anchors:
  - config/prism.php contains 'ANTHROPIC_BETA'
  - src/Providers/Anthropic/Anthropic.php#Anthropic.client contains 'anthropic-beta'
  still_true: true
  reason: ANTHROPIC_BETA is still read and sent as anthropic-beta.
