repository: Textualize/textual
old: 03979fc629579919d29c10a8ed6e10974fc05c4c
latest: 1d99508b928a771b51e1a527319c6b87dcff9e05
memories:
- title: Library code must still run on Python 3.8
  body: 'Avoid syntax and standard library features newer than 3.8: it is the oldest supported version.'
  kind: convention
  anchors:
  - pyproject.toml#tool.poetry.dependencies.python contains 3.8.*
  still_true: false
  reason: The minimum is now Python 3.9.
- title: Update snapshots with make test-snapshot-update
  body: After an intended visual change run `make test-snapshot-update`, which passes `--snapshot-update` to pytest, and commit
    the result.
  kind: how-to
  anchors:
  - Makefile#test-snapshot-update contains --snapshot-update
  still_true: true
  reason: The target still passes --snapshot-update.
- title: Async tests need no asyncio marker
  body: 'Just write an async test function: pytest-asyncio runs in auto mode.'
  kind: convention
  anchors:
  - pyproject.toml#tool.pytest.ini_options.asyncio_mode
  still_true: true
  reason: asyncio_mode is still auto.
- title: Notifications and tooltips are off under run_test
  body: Pass `notifications=True` or `tooltips=True` to `run_test` when a test looks for a toast or a tooltip. Both default
    to False.
  kind: gotcha
  anchors:
  - src/textual/app.py#App.run_test contains tooltips ... = False
  - src/textual/app.py#App.run_test contains notifications ... = False
  still_true: true
  reason: Both still default to False.
- title: Pilot tests get an 80x24 terminal by default
  body: Pass a larger `size` to `run_test` if the widget under test does not fit in 80 by 24 cells.
  kind: reference
  anchors:
  - src/textual/app.py#App.run_test contains (80, 24)
  still_true: true
  reason: size still defaults to (80, 24).
- title: Waiting for a screen to be dismissed only works in a worker
  body: Move the code into a worker. Otherwise it fails with "push_screen must be run from a worker when `wait_for_dismiss`
    is True".
  kind: gotcha
  anchors:
  - src/textual/app.py#App.push_screen contains run from a worker
  still_true: true
  reason: push_screen has the same check and message.
- title: call_from_thread raises on the app thread
  body: Call the function directly when already on the app thread. There it raises "must run in a different thread from the
    app".
  kind: gotcha
  anchors:
  - src/textual/app.py#App.call_from_thread contains different thread
  still_true: true
  reason: The same thread check raises the same message.
- title: '@work on a plain def needs thread=True'
  body: 'Add `thread=True` or make the method async. Otherwise: "Can not create a worker from a non-async function".'
  kind: gotcha
  anchors:
  - src/textual/_work_decorator.py#work contains non-async function
  still_true: true
  reason: The decorator has the same check and message.
- title: The default quit key is ctrl+q, not ctrl+c
  body: Press ctrl+q to leave an app. ctrl+c is bound to `help_quit`, which does not exit.
  kind: reference
  anchors:
  - src/textual/app.py#App.BINDINGS contains "ctrl+q", "quit"
  - src/textual/app.py#App.BINDINGS contains "ctrl+c", "help_quit"
  still_true: true
  reason: The bindings are the same, and help_quit only notifies.
- title: Read the text of a Static through its renderable property
  body: To assert on what a Static shows, read `widget.renderable`, which gives back the content that it was given.
  kind: how-to
  anchors:
  - src/textual/widgets/_static.py#Static.renderable
  still_true: false
  reason: Static.renderable is gone; the property is now content.
- title: An empty Select has the value Select.BLANK, not None
  body: Compare with `Select.BLANK` to detect that nothing is chosen; a None check never matches.
  kind: gotcha
  anchors:
  - src/textual/widgets/_select.py#Select.BLANK
  - src/textual/widgets/_select.py#Select.value contains BLANK
  still_true: false
  reason: The sentinel is now Select.NULL; BLANK is an unrelated Widget flag.
- title: Set reactives only after super().__init__()
  body: Call the base constructor first. Assigning a reactive before it raises "Node is missing data".
  kind: gotcha
  anchors:
  - src/textual/reactive.py#Reactive._set contains Node is missing data
  still_true: true
  reason: Setting one early still raises Node is missing data.
- title: Screen updates are capped at 60 fps; TEXTUAL_FPS overrides it
  body: Set the TEXTUAL_FPS environment variable to change the cap from 60.
  kind: reference
  anchors:
  - src/textual/constants.py#MAX_FPS contains "TEXTUAL_FPS", 60
  still_true: true
  reason: MAX_FPS still reads TEXTUAL_FPS with a default of 60.
