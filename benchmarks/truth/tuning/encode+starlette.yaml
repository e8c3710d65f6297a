repository: encode/starlette
old: c78c9aac17a4d68e0647252310044502f1b7da71
latest: cb8f84f5284dc301ca7a31eb732b9e140769dd48
memories:
- title: Starlette still supports Python 3.8
  body: 'Keep `list[int]` and the like out of expressions that are evaluated at run time, such as type aliases: they fail
    on Python 3.8.'
  kind: convention
  anchors:
  - pyproject.toml#project.requires-python
  still_true: false
  reason: requires-python is now >=3.9.
- title: Any unfiltered warning fails the tests
  body: Wrap an expected warning in `pytest.warns`, or add an ignore to `filterwarnings`. pytest is set to turn warnings into
    errors.
  kind: convention
  anchors:
  - pyproject.toml#tool.pytest.ini_options.filterwarnings contains "error"
  still_true: true
  reason: filterwarnings still starts with error.
- title: Coverage has to be 100%, tests included
  body: 'Mark lines that cannot run with `# pragma: no cover`, also in test helpers. scripts/coverage fails below 100%, and
    the tests package is measured too.'
  kind: convention
  anchors:
  - scripts/coverage contains --fail-under=100
  - pyproject.toml#tool.coverage.run.source_pkgs contains "tests"
  still_true: true
  reason: Still --fail-under=100, with tests measured.
- title: The handler for 500 or Exception runs outside user middleware, so its response has no CORS headers
  body: Wrap the whole app in CORSMiddleware if error responses need the headers. That handler belongs to ServerErrorMiddleware,
    which sits outside all user middleware.
  kind: gotcha
  anchors:
  - starlette/applications.py#Starlette.build_middleware_stack contains Middleware(ServerErrorMiddleware, handler=error_handler
    ... self.user_middleware
  - starlette/applications.py#Starlette.build_middleware_stack contains in (500, Exception)
  still_true: true
  reason: ServerErrorMiddleware still holds that handler, outside user middleware.
- title: The middleware added last with add_middleware runs first
  body: Add the outermost middleware last, and do so before the app starts. Each call inserts at the front, and a late call
    raises `Cannot add middleware after an application has started`.
  kind: gotcha
  anchors:
  - starlette/applications.py#Starlette.add_middleware contains user_middleware.insert(0
  - starlette/applications.py#Starlette.add_middleware contains Cannot add middleware after an application has started
  still_true: true
  reason: It still inserts at the front and raises the same error.
- title: GZipMiddleware compresses streaming responses of every content type, which holds back server-sent events
  body: Set a Content-Encoding header on the event stream, or keep it outside the middleware. The responder does not look
    at the content type, and chunks wait in the compressor.
  kind: gotcha
  anchors:
  - starlette/middleware/gzip.py#GZipResponder.send_with_gzip
  still_true: false
  reason: text/event-stream is now excluded from compression.
- title: Session cookies are signed but not encrypted, and last 14 days
  body: 'Keep secrets out of `request.session`: the cookie is base64 JSON with a signature, which the client can read. It
    lasts 14 days by default, and is Secure only with `https_only=True`.'
  kind: reference
  anchors:
  - starlette/middleware/sessions.py#SessionMiddleware.__call__ contains b64encode(json.dumps( ... signer.sign(
  - starlette/middleware/sessions.py#SessionMiddleware.__init__ contains max_age ... = 14 * 24 * 60 * 60
  - 'starlette/middleware/sessions.py#SessionMiddleware.__init__ contains https_only: bool = False'
  still_true: true
  reason: Still signed base64 JSON, with the same defaults.
- title: Multipart forms are limited to 1000 files and 1000 fields
  body: Raise `max_files` or `max_fields` for larger forms. Each defaults to 1000.
  kind: reference
  anchors:
  - 'starlette/formparsers.py#MultiPartParser.__init__ contains max_files: int | float = 1000'
  - 'starlette/formparsers.py#MultiPartParser.__init__ contains max_fields: int | float = 1000'
  still_true: true
  reason: Both still default to 1000.
- title: 'RuntimeError: Stream consumed when reading a request body twice'
  body: Call `await request.body()` first, which caches the bytes for later reads. After iterating `request.stream()` directly,
    another read raises `Stream consumed`.
  kind: gotcha
  anchors:
  - starlette/requests.py#Request.stream contains RuntimeError("Stream consumed")
  - starlette/requests.py#Request.stream contains hasattr(self, "_body")
  - starlette/requests.py#Request.body contains self._body =
  still_true: true
  reason: body still caches, and stream raises the same error.
- title: TestClient runs the lifespan only as a context manager
  body: Write `with TestClient(app) as client:` if the test needs startup state. The lifespan task is started on entering
    the block.
  kind: gotcha
  anchors:
  - starlette/testclient.py#TestClient.__enter__ contains start_task_soon(self.lifespan)
  still_true: true
  reason: The lifespan still starts in __enter__.
- title: One failing background task stops the ones after it
  body: Catch exceptions inside each task. BackgroundTasks awaits them one after another with no error handling.
  kind: gotcha
  anchors:
  - starlette/background.py#BackgroundTasks.__call__
  still_true: true
  reason: The tasks are still awaited in a bare loop.
- title: JSONResponse raises ValueError on NaN or infinity
  body: Replace such floats with None first, or override `render`. It serialises with `allow_nan=False`.
  kind: gotcha
  anchors:
  - starlette/responses.py#JSONResponse.render contains allow_nan=False
  still_true: true
  reason: allow_nan is still False.
