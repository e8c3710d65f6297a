repository: laravel/framework
old: f4f915632146ee356f240e34afd524e0568e348b
latest: bd71b45fbb7e672957bf6ff61baddefe15fbca6a
memories:
- title: This branch supports PHP 8.3 and up
  body: Do not use 8.4-only syntax such as property hooks in framework code.
  kind: convention
  anchors:
  - composer.json#require.php
  still_true: true
  reason: Still ^8.3.
- title: queue:work tries a job once and kills it after 60 seconds by default
  body: Pass --tries and --timeout, or set them on the job, for slow or flaky work.
  kind: gotcha
  anchors:
  - src/Illuminate/Queue/Console/WorkCommand.php#WorkCommand contains --tries=1
  - src/Illuminate/Queue/Console/WorkCommand.php#WorkCommand contains --timeout=60
  still_true: true
  reason: Both defaults are unchanged.
- title: VerifyCsrfToken skips its check in unit tests
  body: Do not expect a 419 from a feature test with no token. The middleware lets everything through while tests run, so
    CSRF needs a browser test.
  kind: gotcha
  anchors:
  - src/Illuminate/Foundation/Http/Middleware/VerifyCsrfToken.php#VerifyCsrfToken.handle contains runningUnitTests()
  still_true: true
  reason: 'Close call: VerifyCsrfToken is now a deprecated subclass of PreventRequestForgery, but exists and still skips the
    check in tests.'
- title: The .env file is not loaded once the config is cached
  body: Read settings through config(), and call env() only in config files. After `config:cache`, values from .env come back
    null.
  kind: gotcha
  anchors:
  - src/Illuminate/Foundation/Bootstrap/LoadEnvironmentVariables.php#LoadEnvironmentVariables.bootstrap contains configurationIsCached()
  still_true: true
  reason: Still returns early when the config is cached.
- title: Instantiating a model inside its own boot method throws a LogicException
  body: Move the work to after booting. The error ends `while it is being booted.`
  kind: gotcha
  anchors:
  - src/Illuminate/Database/Eloquent/Model.php#Model.bootIfNotBooted contains while it is being booted
  still_true: true
  reason: The same exception is still thrown.
- title: firstOrCreate is race-safe only with a unique index
  body: Add a unique index on the lookup columns. The insert relies on catching the unique violation and then reads the row
    that won; without an index, concurrent calls make duplicates.
  kind: reference
  anchors:
  - src/Illuminate/Database/Eloquent/Builder.php#Builder.createOrFirst contains UniqueConstraintViolationException
  still_true: true
  reason: Still catches the unique violation and reads the row.
- title: A killed scheduled task with withoutOverlapping stays locked for 24 hours
  body: Pass a shorter expiry in minutes. The lock lasts 1440 minutes by default, and a hard kill does not release it.
  kind: gotcha
  anchors:
  - src/Illuminate/Console/Scheduling/ManagesAttributes.php#ManagesAttributes.withoutOverlapping contains 1440
  still_true: true
  reason: 'Close call: SIGTERM, SIGINT and SIGQUIT now release the lock, but a hard kill still leaves it for 1440 minutes.'
- title: The HTTP client does not throw on 4xx or 5xx responses
  body: Call throw() on the response or check its status. Guzzle's http_errors is turned off.
  kind: gotcha
  anchors:
  - src/Illuminate/Http/Client/PendingRequest.php#PendingRequest.__construct contains 'http_errors' => false
  still_true: true
  reason: http_errors is still false.
- title: Http::pool has no concurrency limit
  body: Chunk the requests yourself for large batches. All the requests in a pool are sent at once.
  kind: gotcha
  anchors:
  - src/Illuminate/Http/Client/PendingRequest.php#PendingRequest.pool
  still_true: false
  reason: 'Close call: unlimited is still the default, but pool now takes a concurrency argument, so chunking by hand is the
    wrong advice.'
- title: HTTP client exceptions cut the response body at 120 characters
  body: Read the body from the exception's response to see the whole error. The message holds only the first 120 characters
    by default.
  kind: gotcha
  anchors:
  - src/Illuminate/Http/Client/RequestException.php#RequestException contains $truncateAt = 120
  still_true: true
  reason: Still 120 by default.
- title: The image validation rule rejects SVG unless given allow_svg
  body: Use `image:allow_svg` to accept SVG uploads. It is opt-in because SVG can carry scripts.
  kind: gotcha
  anchors:
  - src/Illuminate/Validation/Concerns/ValidatesAttributes.php#ValidatesAttributes.validateImage contains 'allow_svg'
  still_true: true
  reason: SVG still needs allow_svg; other formats were added.
- title: The boolean validation rule rejects the strings "true" and "false"
  body: Send 1 or 0 in query strings and form data, or convert before validating.
  kind: gotcha
  anchors:
  - src/Illuminate/Validation/Concerns/ValidatesAttributes.php#ValidatesAttributes.validateBoolean contains [true, false,
    0, 1, '0', '1']
  still_true: true
  reason: The strings are still rejected; an opt-in strict mode was added.
- title: HasUuids generates version 7 UUIDs
  body: Keys sort by creation time and reveal it. Generate your own if they must be fully random.
  kind: reference
  anchors:
  - src/Illuminate/Database/Eloquent/Concerns/HasUuids.php#HasUuids.newUniqueId contains uuid7
  still_true: true
  reason: Still uuid7.
