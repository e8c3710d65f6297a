repository: simonw/llm
old: ef3192b44dd5024e9dc15fae5ea167efd4f67af6
latest: f3f4f29c6e5e623c3776cbf6455dda2345638214
memories:
- title: The default model is gpt-4o-mini
  body: With no default_model.txt in the user directory, prompts go to gpt-4o-mini. `llm models default` writes that file.
  kind: reference
  anchors:
  - llm/__init__.py#DEFAULT_MODEL contains "gpt-4o-mini"
  - llm/__init__.py#get_default_model contains "default_model.txt"
  still_true: false
  reason: The default is now gpt-5.6-luna.
- title: Code must run on Python 3.9
  body: The package supports 3.9, so avoid match statements and `X | None` in annotations that are evaluated.
  kind: convention
  anchors:
  - pyproject.toml#project.requires-python
  still_true: false
  reason: It now requires 3.10.
- title: Install the test dependencies with the test extra
  body: Run `pip install -e '.[test]'` and then pytest. The extra brings the linters too.
  kind: how-to
  anchors:
  - pyproject.toml#project.optional-dependencies.test contains pytest
  still_true: false
  reason: The extra is gone, and the dependencies are in a dev group.
- title: A stored API key beats the environment variable
  body: get_key tries the explicit key, then keys.json, and only then the environment. Exporting OPENAI_API_KEY does nothing while a key is stored.
  kind: gotcha
  anchors:
  - llm/__init__.py#get_key
  still_true: true
  reason: The order is the same.
- title: Point LLM_USER_PATH at a scratch folder to isolate a run
  body: Keys, aliases and logs all live in user_dir(), which that variable overrides. The folder is created if it is missing.
  kind: how-to
  anchors:
  - llm/__init__.py#user_dir contains "LLM_USER_PATH"
  - llm/__init__.py#user_dir contains .mkdir(
  still_true: true
  reason: The variable still overrides the folder, which is created.
- title: Installed plugins are not loaded under pytest
  body: Entry points are skipped when `sys._called_from_test` is set, so a test must register any plugin that it needs.
  kind: gotcha
  anchors:
  - llm/plugins.py#load_plugins contains not hasattr(sys, "_called_from_test")
  still_true: true
  reason: The same check skips entry points.
- title: Never rename a migration function
  body: Applied migrations are recorded in _llm_migrations by function name, so a renamed one runs again on every user's database.
  kind: gotcha
  anchors:
  - llm/migrations.py#migrate contains .__name__
  - llm/migrations.py#migrate contains "_llm_migrations"
  still_true: true
  reason: They are still recorded by name.
- title: An unknown key in a template's YAML is an error
  body: Template forbids extra fields. Add the field to the class before using a new key.
  kind: gotcha
  anchors:
  - llm/templates.py#Template contains extra="forbid"
  still_true: true
  reason: Extra fields are still forbidden.
- title: Template variables in braces are not detected
  body: extract_vars reads only the `named` group, so `${name}` is left out of the check for missing variables. Write `$name`.
  kind: gotcha
  anchors:
  - llm/templates.py#Template.extract_vars
  still_true: true
  reason: Only the named group is read.
- title: Embeddings are stored as little-endian 32-bit floats
  body: Use llm.encode and llm.decode for the blobs. Each value takes four bytes.
  kind: reference
  anchors:
  - llm/__init__.py#encode contains "<" + "f"
  still_true: true
  reason: The format is the same.
- title: Attachment URLs are fetched without following redirects
  body: content_bytes calls httpx.get with its defaults, so a URL that redirects raises. Pass the final URL.
  kind: gotcha
  anchors:
  - llm/models.py#Attachment.content_bytes contains httpx.get(self.url)
  still_true: false
  reason: It now follows up to three redirects.
- title: Tools loaded from the log cannot be run
  body: from_row rebuilds each Tool with implementation=None. Look the tool up again by name before continuing a conversation.
  kind: gotcha
  anchors:
  - llm/models.py#_BaseResponse.from_row contains implementation=None
  still_true: true
  reason: from_row still gives no implementation.
- title: OpenAI chat history is rebuilt from the conversation's earlier responses
  body: build_messages walks conversation.responses on every call, and repeats the system prompt only when it has changed.
  kind: reference
  anchors:
  - llm/default_plugins/openai_models.py#_Shared.build_messages
  still_true: false
  reason: build_messages now reads prompt.messages.
- title: See the raw OpenAI traffic with LLM_OPENAI_SHOW_RESPONSES
  body: Set it to 1 and the client logs each request and response.
  kind: how-to
  anchors:
  - llm/default_plugins/openai_models.py#_Shared.get_client contains "LLM_OPENAI_SHOW_RESPONSES"
  still_true: true
  reason: The variable still selects the logging client.
- title: Streaming always sends stream_options
  body: Every streamed chat request asks for include_usage, which some OpenAI-compatible servers reject. Use --no-stream with those.
  kind: gotcha
  anchors:
  - 'llm/default_plugins/openai_models.py#_Shared.build_kwargs contains if stream: kwargs["stream_options"] = {"include_usage": True}'
  still_true: true
  reason: Streaming still asks for usage.
- title: click is held below 8.2 for tests
  body: The tests break on 8.2, so the test dependencies cap it. Users' installs are not capped.
  kind: decision
  anchors:
  - pyproject.toml#click contains <8.2.0
  still_true: false
  reason: The tests now require click 8.2 or later.
