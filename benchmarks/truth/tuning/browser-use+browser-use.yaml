repository: browser-use/browser-use
old: 7502bc2ba1974b0b6d518212f6c6497fe256b2fe
latest: 85ddbfedf609166b2d2c76c3d80506649fee82a9
memories:
- title: browser-use needs Python 3.11 or later
  body: Create the virtual environment with 3.11 or newer, and use no syntax that 3.11 lacks.
  kind: reference
  anchors:
  - pyproject.toml#project.requires-python contains >=3.11
  still_true: true
  reason: requires-python is still >=3.11.
- title: Python code is indented with tabs and uses single quotes
  body: Write tabs and single quotes, or run `ruff format`. An edit made with spaces will not match the surrounding code.
  kind: convention
  anchors:
  - pyproject.toml#tool.ruff.format.indent-style contains tab
  - pyproject.toml#tool.ruff.format.quote-style contains single
  still_true: true
  reason: Both ruff format settings are unchanged.
- title: Async tests need no asyncio marker
  body: 'Write a plain `async def test_...`: pytest-asyncio runs in auto mode here.'
  kind: convention
  anchors:
  - pyproject.toml#tool.pytest.ini_options.asyncio_mode contains auto
  still_true: true
  reason: asyncio_mode is still auto.
- title: Telemetry is on by default; set ANONYMIZED_TELEMETRY=false to stop it
  body: Put ANONYMIZED_TELEMETRY=false in the environment for tests and private runs.
  kind: how-to
  anchors:
  - browser_use/config.py#OldConfig.ANONYMIZED_TELEMETRY contains 'ANONYMIZED_TELEMETRY', 'true'
  still_true: true
  reason: It still defaults to true.
- title: Importing browser_use configures logging unless BROWSER_USE_SETUP_LOGGING=false
  body: Set BROWSER_USE_SETUP_LOGGING=false before the import when the host application has its own logging setup.
  kind: gotcha
  anchors:
  - browser_use/__init__.py contains 'BROWSER_USE_SETUP_LOGGING', 'true'
  still_true: true
  reason: The same variable still guards the logging setup at import.
- title: Agent.run stops after 100 steps by default
  body: Pass a larger max_steps for a long task, or a smaller one to cap the cost of a test.
  kind: reference
  anchors:
  - browser_use/agent/service.py#Agent.run contains max_steps ... = 100
  still_true: false
  reason: max_steps now defaults to 500.
- title: The agent gives up after 3 consecutive failures by default
  body: Pass a higher max_failures to the Agent for a flaky site or a rate-limited model.
  kind: reference
  anchors:
  - browser_use/agent/service.py#Agent.__init__ contains max_failures ... = 3
  still_true: false
  reason: max_failures now defaults to 5.
- title: Vision is switched off for DeepSeek models even with use_vision=True
  body: Choose another model if the task needs screenshots. When the model's name contains deepseek, the agent logs a warning
    and runs without vision.
  kind: gotcha
  anchors:
  - browser_use/agent/service.py#Agent.__init__ contains DeepSeek models do not support
  still_true: true
  reason: The same check still sets use_vision to False.
- title: Elements in cross-origin iframes are not seen by default
  body: Set cross_origin_iframes=True on the BrowserProfile for embedded payment or login forms. It is off by default because
    those frames can hang the page analysis.
  kind: gotcha
  anchors:
  - browser_use/browser/profile.py#BrowserProfile.cross_origin_iframes contains default=False
  still_true: false
  reason: cross_origin_iframes now defaults to True.
- title: In allowed_domains, *.example.com also allows example.com itself
  body: List the subdomains one by one if the bare domain must stay blocked. A leading wildcard matches the main domain as
    well as its subdomains.
  kind: gotcha
  anchors:
  - browser_use/browser/security_watchdog.py#SecurityWatchdog._is_url_allowed contains host == domain_part
  still_true: true
  reason: The watchdog moved, and a leading wildcard still matches the bare domain.
- title: Secrets are put into action parameters through <secret>name</secret> placeholders
  body: Pass the real values in sensitive_data. The model writes `<secret>name</secret>`, and the value is substituted just
    before the action runs.
  kind: how-to
  anchors:
  - browser_use/controller/registry/service.py#Registry._replace_sensitive_data contains <secret>(.*?)</secret>
  still_true: true
  reason: Moved to tools/registry/service.py, with the same placeholder.
- title: The wait action is capped at 10 seconds
  body: Repeat the action for a longer pause. A larger number of seconds is cut to 10 without an error.
  kind: gotcha
  anchors:
  - browser_use/controller/service.py#Controller.__init__ contains def wait( ... min( ... 10)
  still_true: false
  reason: The cap is now 30 seconds.
- title: ChatOpenAI ignores temperature for reasoning models
  body: Tune reasoning_effort instead for the o-series and gpt-5 models. The temperature is removed from their requests, whatever
    you set.
  kind: gotcha
  anchors:
  - browser_use/llm/openai/chat.py#ChatOpenAI.ainvoke contains del ... 'temperature'
  still_true: true
  reason: The temperature is still removed for these models, with pop instead of del.
