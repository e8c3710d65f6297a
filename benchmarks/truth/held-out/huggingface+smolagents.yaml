repository: huggingface/smolagents
old: 7329ef7ec8c2284a275e9b4b947af8db9579af66
latest: e3a5b8994b301983b91c0325546e9dc82eab8cf0
memories:
- title: smolagents supports Python 3.10 and up
  body: Do not use syntax or standard library features newer than 3.10.
  kind: reference
  anchors:
  - pyproject.toml#project.requires-python
  still_true: true
  reason: requires-python is still >=3.10.
- title: Run make quality to check lint and formatting
  body: It runs `ruff check` and `ruff format --check`, and changes no files.
  kind: how-to
  anchors:
  - Makefile#quality contains ruff check ... ruff format --check
  still_true: true
  reason: The target runs the same two ruff commands.
- title: Web search needs the toolkit extra, which installs duckduckgo-search
  body: 'Install `smolagents[toolkit]`: the `duckduckgo-search` package comes from that extra.'
  kind: gotcha
  anchors:
  - pyproject.toml#project.optional-dependencies.toolkit contains duckduckgo-search
  still_true: false
  reason: The extra now installs ddgs in place of duckduckgo-search.
- title: An agent's system_prompt cannot be assigned
  body: Set `agent.prompt_templates["system_prompt"]` instead. Assigning raises "The 'system_prompt' property is read-only".
  kind: gotcha
  anchors:
  - src/smolagents/agents.py#MultiStepAgent contains property is read-only
  still_true: true
  reason: The setter raises the same error.
- title: Managed agents do not work with a remote executor
  body: Use the local executor for a manager agent. Otherwise it fails with "Managed agents are not yet supported with remote
    code execution."
  kind: gotcha
  anchors:
  - src/smolagents/agents.py#CodeAgent.create_python_executor contains not yet supported with remote
  still_true: true
  reason: A remote executor with managed agents raises the same error.
- title: CodeAgent expects code between <code> tags by default, not Markdown fences
  body: Pass `code_block_tags="markdown"` for a model or prompt that uses fences.
  kind: reference
  anchors:
  - src/smolagents/agents.py#CodeAgent.__init__ contains "markdown" ... "<code>"
  still_true: true
  reason: The default tags and the markdown option are unchanged.
- title: Modules that agent code may import without authorisation
  body: collections, datetime, itertools, math, queue, random, re, stat, statistics, time and unicodedata. Anything else,
    even json, has to be authorised.
  kind: reference
  anchors:
  - src/smolagents/utils.py#BASE_BUILTIN_MODULES
  still_true: true
  reason: The list holds the same eleven modules.
- title: The local interpreter stops a while loop after a million iterations
  body: Long loops in agent code hit this cap; move heavy work into a tool.
  kind: reference
  anchors:
  - src/smolagents/local_python_executor.py#MAX_WHILE_ITERATIONS contains 1000000
  still_true: true
  reason: The cap is still 1000000 and is enforced; a time limit was added beside it.
- title: Only o3 and o4-mini are treated as not supporting the stop parameter
  body: If another model rejects `stop`, extend the pattern in `supports_stop_parameter`. It matches only those two and their
    dated variants.
  kind: gotcha
  anchors:
  - src/smolagents/models.py#supports_stop_parameter
  still_true: false
  reason: The pattern now also matches the gpt-5 and grok families.
- title: MCPClient falls back to SSE when a dict has no transport key
  body: 'Give `"transport": "streamable-http"` explicitly for a streamable HTTP server, since a dict without it is taken as
    legacy SSE.'
  kind: gotcha
  anchors:
  - src/smolagents/mcp_client.py#MCPClient.__init__ contains transport = "sse"
  still_true: false
  reason: The default transport is now streamable-http.
- title: InferenceClientModel defaults to Qwen2.5-Coder-32B-Instruct
  body: With no `model_id` it calls `Qwen/Qwen2.5-Coder-32B-Instruct`.
  kind: reference
  anchors:
  - src/smolagents/models.py#InferenceClientModel.__init__ contains Qwen/Qwen2.5-Coder-32B-Instruct
  still_true: false
  reason: The default is now Qwen/Qwen3-Next-80B-A3B-Thinking.
- title: DockerExecutor rebuilds its image at every start by default
  body: Pass `build_new_image=False` to reuse the existing image and start faster.
  kind: gotcha
  anchors:
  - src/smolagents/remote_executors.py#DockerExecutor.__init__ contains build_new_image ... = True,
  still_true: true
  reason: build_new_image still defaults to True.
- title: A Tool's forward parameters must match the keys of its inputs
  body: Name them the same. Otherwise validation fails with "its next arguments should match the keys of tool attribute 'inputs'".
  kind: convention
  anchors:
  - src/smolagents/tools.py#Tool.validate_arguments contains should match the keys
  still_true: true
  reason: The same check raises the same message.
