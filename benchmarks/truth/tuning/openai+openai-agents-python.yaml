repository: openai/openai-agents-python
old: 36fa8f3e6324df11280f7156b1d105a25dfc718a
latest: 7f7a44f8dc0650296bd5ab6c745c9bcbaa6ac3b7
memories:
- title: The SDK must run on Python 3.9
  body: 'Avoid match statements and other 3.10-only syntax in library code: the package declares support from 3.9.'
  kind: convention
  anchors:
  - pyproject.toml#project.requires-python
  still_true: false
  reason: requires-python is now >=3.10.
- title: A run stops after 10 turns by default
  body: Pass a higher max_turns for agents with long tool loops. Each model call counts as a turn, and the default limit is
    10.
  kind: gotcha
  anchors:
  - src/agents/run.py#DEFAULT_MAX_TURNS contains 10
  still_true: true
  reason: Still 10; the constant moved to run_config.py.
- title: An agent with no model uses gpt-4.1, not gpt-4o
  body: Set the model on the agent if you need another. The gpt-4o constant in the provider module is a leftover; the real
    fallback is gpt-4.1.
  kind: gotcha
  anchors:
  - src/agents/models/default_models.py#get_default_model contains "gpt-4.1"
  still_true: false
  reason: The fallback is now gpt-5.6-luna.
- title: A session cannot be combined with a list as the run's input
  body: 'Pass a plain string when you use a session, or drop the session and manage history yourself. Otherwise: `UserError:
    Cannot provide both a session and a list of input items.`'
  kind: gotcha
  anchors:
  - src/agents/run.py#AgentRunner contains both a session and a list
  still_true: false
  reason: 'The error is gone: a list is appended to the session''s history.'
- title: Dict parameters in a function tool fail the strict schema check
  body: Use a model with fixed fields, or turn strict mode off for the tool. Open-ended objects raise `additionalProperties
    should not be set for object types.`
  kind: gotcha
  anchors:
  - src/agents/strict_schema.py#_ensure_strict_json_schema contains additionalProperties should not be set
  still_true: true
  reason: The same error is still raised; its text moved to a module constant.
- title: Stdio MCP servers time out after 5 seconds by default
  body: Raise client_session_timeout_seconds for slow tools or servers that start through npx. The default is only 5 seconds.
  kind: gotcha
  anchors:
  - src/agents/mcp/server.py#MCPServerStdio.__init__ contains client_session_timeout_seconds ... = 5
  still_true: true
  reason: The default is still 5.
- title: SQLiteSession forgets everything at exit unless given a db_path
  body: Pass a file path to keep the conversation. The default database is in memory.
  kind: gotcha
  anchors:
  - src/agents/memory/session.py#SQLiteSession.__init__ contains db_path ... = ":memory:"
  still_true: true
  reason: Still ":memory:"; the class moved to sqlite_session.py.
- title: Hosted tools do not work with Chat Completions models
  body: Use a Responses model for web search, file search and the like. With Chat Completions you get `Hosted tools are not
    supported with the ChatCompletions API.`
  kind: gotcha
  anchors:
  - src/agents/models/chatcmpl_converter.py#Converter.tool_to_openai contains Hosted tools are not supported
  still_true: true
  reason: The same error is still raised.
- title: Tests that call a real model class need the allow_call_model_methods marker
  body: Add `@pytest.mark.allow_call_model_methods`, even when the client is mocked. Without it an autouse fixture fails the
    test with `Real models should not be used in tests!`
  kind: how-to
  anchors:
  - tests/conftest.py#disable_real_model_clients contains "allow_call_model_methods"
  still_true: true
  reason: The fixture and the marker are unchanged.
- title: make coverage fails below 95%
  body: Add tests with new code and run `make coverage` before a PR. The threshold is 95 percent.
  kind: convention
  anchors:
  - Makefile#coverage contains --fail-under=95
  still_true: false
  reason: The threshold is now 85.
- title: Model inputs and outputs appear in debug logs unless you opt out
  body: Set OPENAI_AGENTS_DONT_LOG_MODEL_DATA=1 to keep them out. The docstring says that they are not logged by default,
    but the flag is off when the variable is unset.
  kind: gotcha
  anchors:
  - src/agents/_debug.py#DONT_LOG_MODEL_DATA
  - src/agents/_debug.py#_debug_flag_enabled
  still_true: false
  reason: The flag now defaults to true, so model data is not logged unless you opt in.
- title: Agent.as_tool gives no way to set max_turns for the nested run
  body: Write your own function tool that runs the agent if the sub-agent needs more turns. The built-in wrapper always uses
    the default limit.
  kind: gotcha
  anchors:
  - src/agents/agent.py#Agent.as_tool lacks max_turns
  still_true: false
  reason: as_tool now takes max_turns.
- title: When the model asks for several handoffs at once, only the first is taken
  body: The others are answered with the tool output `Multiple handoffs detected, ignoring this one.` To consult several agents
    in one turn, expose them as tools.
  kind: reference
  anchors:
  - src/agents/_run_impl.py#RunImpl.execute_handoffs contains Multiple handoffs detected
  still_true: true
  reason: Same behaviour and message; the code moved out of RunImpl.
