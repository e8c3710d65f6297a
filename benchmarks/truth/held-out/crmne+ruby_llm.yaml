repository: crmne/ruby_llm
old: d2f0604998d4747f980a846db025e12675e02fc4
latest: fb5a49bf04da78d3e74496431ad1c99df5e7e5f0
memories:
- title: The gem supports Ruby 3.1
  body: 'Do not use syntax from Ruby 3.2 or later: the minimum is 3.1.3.'
  kind: convention
  anchors:
  - ruby_llm.gemspec contains >= 3.1.3
  still_true: true
  reason: The gemspec still requires >= 3.1.3.
- title: HTTP code must work with Faraday 1 as well as 2
  body: The gemspec allows Faraday from 1.10.0, so avoid APIs that only Faraday 2 has.
  kind: convention
  anchors:
  - ruby_llm.gemspec contains 'faraday' ... >= 1.10.0
  still_true: true
  reason: The gemspec still allows faraday >= 1.10.0.
- title: The default chat model is gpt-4.1-nano
  body: A chat made without a model uses gpt-4.1-nano. Set `default_model` to use another.
  kind: reference
  anchors:
  - lib/ruby_llm/configuration.rb#Configuration contains default_model ... gpt-4.1-nano
  still_true: false
  reason: The default is now gpt-5.4.
- title: Requests time out after 120 seconds by default
  body: Raise `request_timeout` for slow reasoning models; it is 120 seconds.
  kind: reference
  anchors:
  - lib/ruby_llm/configuration.rb#Configuration contains request_timeout ... 120
  still_true: false
  reason: request_timeout now defaults to 300.
- title: Set RUBYLLM_DEBUG to get debug logs
  body: With RUBYLLM_DEBUG set in the environment the log level becomes debug.
  kind: how-to
  anchors:
  - lib/ruby_llm/configuration.rb#Configuration contains RUBYLLM_DEBUG
  still_true: true
  reason: It still turns on debug logs, given a usual value such as true or 1 (close call).
- title: 'with_instructions adds a system message unless replace: true'
  body: 'Pass `replace: true` to swap the system prompt. A second plain call keeps the earlier system message too.'
  kind: gotcha
  anchors:
  - 'lib/ruby_llm/chat.rb#Chat.with_instructions contains replace: false'
  still_true: false
  reason: It now replaces by default, and the keyword is append.
- title: with_params replaces the params of earlier calls
  body: 'Pass all provider params in one `with_params` call: it overwrites and does not merge.'
  kind: gotcha
  anchors:
  - lib/ruby_llm/chat.rb#Chat.with_params
  still_true: false
  reason: with_params is gone, replaced by with_provider_options.
- title: assume_model_exists needs a provider
  body: Give `provider:` too when using a model that the registry lacks, or the chat raises ArgumentError "Provider must be
    specified".
  kind: gotcha
  anchors:
  - lib/ruby_llm/chat.rb#Chat.initialize contains Provider must be specified
  still_true: true
  reason: Chat.initialize raises the same ArgumentError.
- title: Return halt from a tool to stop the model from continuing
  body: Return `halt(message)` from the tool. The chat then returns that result instead of asking the model again.
  kind: how-to
  anchors:
  - lib/ruby_llm/tool.rb#Tool.halt
  - lib/ruby_llm/chat.rb#Chat.handle_tool_calls contains Tool::Halt
  still_true: false
  reason: halt and Tool::Halt were removed.
- title: Tool names drop a trailing _tool
  body: The name sent to the model is the class name in lower case with `_tool` removed from its end. Override `name` to choose
    another.
  kind: gotcha
  anchors:
  - lib/ruby_llm/tool.rb#Tool.name contains downcase ... '_tool'
  still_true: true
  reason: name delegates to tool_name, which still lower-cases and drops _tool; overriding name still works.
- title: HTTP 529 raises OverloadedError
  body: Rescue `RubyLLM::OverloadedError` for a provider that answers 529.
  kind: reference
  anchors:
  - lib/ruby_llm/error.rb#ErrorMiddleware.parse_error contains 529 ... OverloadedError
  still_true: true
  reason: The middleware moved to error_middleware.rb and still maps 529 to OverloadedError.
- title: CI never records VCR cassettes
  body: Record cassettes locally and commit them. With CI set the record mode is `:none`, so a new request fails.
  kind: gotcha
  anchors:
  - spec/spec_helper.rb contains ENV['CI'] ? :none
  still_true: true
  reason: The record mode is still :none under CI.
