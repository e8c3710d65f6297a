repository: pydantic/pydantic-ai
old: f5f7b8075a93f2a0e62f754f75d07562e60bf552
latest: 4fda38988f2939fa6ea9cdefcf120693e10ef491
memories:
- title: Tests that call a real model class need the allow_model_requests fixture
  body: Add the `allow_model_requests` fixture to the test. The conftest turns requests off for the whole suite, so without
    it you get `Model requests are not allowed, since ALLOW_MODEL_REQUESTS is False`.
  kind: gotcha
  anchors:
  - tests/conftest.py contains ALLOW_MODEL_REQUESTS = False
  - tests/conftest.py#allow_model_requests contains override_allow_model_requests(True)
  - pydantic_ai_slim/pydantic_ai/models/__init__.py#check_allow_model_requests contains Model requests are not allowed, since
    ALLOW_MODEL_REQUESTS is False
  still_true: true
  reason: The conftest still turns requests off, and the fixture and the message are the same.
- title: Coverage must be 100%, and that includes the test files
  body: 'Cover every new branch, in tests/ as well, or the coverage report fails. For lines that run only sometimes, use `#
    pragma: lax no cover`.'
  kind: convention
  anchors:
  - pyproject.toml#tool.coverage.report.fail_under
  - pyproject.toml#tool.coverage.run.include contains tests/**/*.py
  - pyproject.toml#tool.coverage.run.branch
  - 'pyproject.toml#tool.coverage.report.exclude_lines contains pragma: lax no cover'
  still_true: true
  reason: fail_under is still 100, tests are still included, and the lax pragma remains.
- title: Library code has to run on Python 3.9
  body: 'Do not use `match` statements or evaluate `X | Y` unions at run time in pydantic_ai_slim: it supports Python 3.9.'
  kind: convention
  anchors:
  - pydantic_ai_slim/pyproject.toml#project.requires-python
  still_true: false
  reason: requires-python is now >=3.10.
- title: A long agent run stops at 50 model requests
  body: 'Pass `UsageLimits(request_limit=None)` or a higher number. The default is 50, and the run then raises UsageLimitExceeded:
    `The next request would exceed the request_limit of 50`.'
  kind: gotcha
  anchors:
  - 'pydantic_ai_slim/pydantic_ai/usage.py#UsageLimits contains request_limit: ... = 50'
  - pydantic_ai_slim/pydantic_ai/usage.py#UsageLimits.check_before_request contains The next request would exceed the request_limit
    of
  still_true: true
  reason: The default is still 50, with the same message.
- title: Anthropic replies are cut off at 4096 tokens unless max_tokens is set
  body: Set `max_tokens` in the model settings for long outputs. Anthropic's API requires the field, so AnthropicModel sends
    4096 when none is given.
  kind: gotcha
  anchors:
  - pydantic_ai_slim/pydantic_ai/models/anthropic.py#AnthropicModel._messages_create contains get('max_tokens', 4096)
  still_true: true
  reason: max_tokens still defaults to 4096.
- title: 'The openai: model prefix uses Chat Completions, not the Responses API'
  body: Write `openai-responses:NAME` to get OpenAIResponsesModel. Plain `openai:NAME` resolves to OpenAIModel, the Chat Completions
    client.
  kind: reference
  anchors:
  - pydantic_ai_slim/pydantic_ai/models/__init__.py#infer_model contains provider in ('openai', ... return OpenAIModel(
  - pydantic_ai_slim/pydantic_ai/models/__init__.py#infer_model contains 'openai-responses' ... return OpenAIResponsesModel(
  still_true: false
  reason: 'openai: now resolves to OpenAIResponsesModel; Chat Completions is openai-chat:.'
- title: FallbackModel falls back only on ModelHTTPError by default
  body: Pass `fallback_on` with more exception types if connection failures should also move on to the next model. By default
    anything other than ModelHTTPError is raised at once.
  kind: gotcha
  anchors:
  - pydantic_ai_slim/pydantic_ai/models/fallback.py#FallbackModel.__init__ contains fallback_on ... = (ModelHTTPError,)
  still_true: false
  reason: The default is now ModelAPIError, the wider parent class of ModelHTTPError.
- title: Tool exceeded max retries count of 1
  body: 'Raise `retries` on the Agent or on the tool. The default is one retry, after which a ModelRetry or a validation error
    ends the run with UnexpectedModelBehavior: `Tool ''x'' exceeded max retries count of 1`.'
  kind: gotcha
  anchors:
  - 'pydantic_ai_slim/pydantic_ai/agent/__init__.py#Agent.__init__ contains retries: int = 1'
  - pydantic_ai_slim/pydantic_ai/_tool_manager.py#ToolManager._call_tool contains UnexpectedModelBehavior( ... exceeded max
    retries count of
  still_true: true
  reason: The default is still one retry; the check moved to tool_manager.py and its message only gained a hint.
- title: Tool calls sent together with the final result are skipped by default
  body: Build the Agent with `end_strategy='exhaustive'` if those tools have side effects that must happen. The default is
    `'early'`, which stops at the final result.
  kind: gotcha
  anchors:
  - pydantic_ai_slim/pydantic_ai/agent/__init__.py#Agent.__init__ contains end_strategy ... = 'early'
  - pydantic_ai_slim/pydantic_ai/_agent_graph.py#EndStrategy contains 'exhaustive'
  still_true: false
  reason: The default is now 'graceful', which runs function tools.
- title: A slow-starting MCP stdio server times out after 5 seconds
  body: Pass a larger `timeout` to MCPServerStdio when the command has to download something first, as npx and uvx do. Initialisation
    gets 5 seconds by default.
  kind: gotcha
  anchors:
  - 'pydantic_ai_slim/pydantic_ai/mcp.py#MCPServerStdio.__init__ contains timeout: float = 5,'
  - pydantic_ai_slim/pydantic_ai/mcp.py#MCPServer.__aenter__ contains fail_after(self.timeout)
  still_true: false
  reason: MCPServerStdio is gone; MCPToolset takes init_timeout instead.
- title: Model settings are merged shallowly, so extra_headers given to a run replace the agent's
  body: Repeat the agent's entries when you override a dict-valued setting such as `extra_headers` for one run. merge_model_settings
    merges only the top-level keys.
  kind: gotcha
  anchors:
  - pydantic_ai_slim/pydantic_ai/settings.py#merge_model_settings
  still_true: true
  reason: merge_model_settings is unchanged.
- title: Code blocks in the docs and docstrings are run as tests
  body: 'After editing an example in docs/ or in a pydantic_ai_slim docstring, run tests/test_examples.py: it collects those
    blocks and executes them.'
  kind: convention
  anchors:
  - tests/test_examples.py#find_filter_examples contains find_examples('docs' ... 'pydantic_ai_slim'
  still_true: true
  reason: The test still collects docs and pydantic_ai_slim, and now the README too.
