repository: honojs/hono
old: 94ddd2c1792be9ed79a793ae42c8f95400635f22
latest: 28a9c128912de19f3fb28b00ae289c9b93f6f392
memories:
- title: A new entry point must be exported in both package.json and jsr.json
  body: Add the path to `exports` in both files. The build compares them in both directions and fails if one lacks an entry.
  kind: convention
  anchors:
  - build/build.ts contains validateExports(packageJsonExports, jsrJsonExports
  - build/build.ts contains validateExports(jsrJsonExports, packageJsonExports
  still_true: true
  reason: The build still validates both ways.
- title: bun run test type-checks before it runs vitest
  body: Use `bunx vitest --run FILE` for a quick loop. The `test` script runs `tsc --noEmit` first, so a type error anywhere
    stops it before any test runs.
  kind: how-to
  anchors:
  - package.json#scripts.test contains tsc --noEmit && vitest
  still_true: true
  reason: 'Close call: the script is now tsc -p tsconfig.spec.json, which sets noEmit, and still runs before vitest.'
- title: Format with the repository's Prettier 2, not a global Prettier 3
  body: Run `bun run format:fix`. The project is on Prettier 2, and version 3 rewrites trailing commas in files that you did
    not touch.
  kind: gotcha
  anchors:
  - package.json#devDependencies.prettier contains 2.*
  - package.json#scripts.format:fix contains prettier --write
  still_true: false
  reason: Prettier is now 3.7.4.
- title: Can not add a route since the matcher is already built
  body: Register every route before the first request, in tests too. SmartRouter settles on a router at the first match, and
    a later add throws `Can not add a route since the matcher is already built.`
  kind: gotcha
  anchors:
  - src/router/smart-router/router.ts#SmartRouter.add contains throw new Error(MESSAGE_MATCHER_IS_ALREADY_BUILT)
  - src/router/smart-router/router.ts#SmartRouter.match contains this.#routes = undefined
  - src/router.ts#MESSAGE_MATCHER_IS_ALREADY_BUILT
  still_true: true
  reason: SmartRouter and the message are unchanged.
- title: The default router tries RegExpRouter and falls back to TrieRouter
  body: Test a routing change against both. `new Hono()` tries RegExpRouter first, and a single path that it rejects with
    UnsupportedPathError moves the whole app to TrieRouter.
  kind: reference
  anchors:
  - src/hono.ts#Hono contains [new RegExpRouter(), new TrieRouter()]
  - src/router/smart-router/router.ts#SmartRouter.match contains instanceof UnsupportedPathError ... continue
  still_true: true
  reason: The same two routers in the same order, with the same fallback.
- title: HEAD handlers never run, because HEAD is dispatched as GET
  body: Put HEAD logic in the GET handler. The dispatcher routes a HEAD request as GET and drops the body of the response.
  kind: gotcha
  anchors:
  - src/hono-base.ts#Hono contains method === 'HEAD' ... new Response(null, await this.#dispatch( ... 'GET')
  still_true: true
  reason: HEAD is still dispatched as GET.
- title: validator('json') gets an empty object when Content-Type is missing
  body: 'Send `Content-Type: application/json` in tests. With no JSON content type the validator does not parse the body or
    fail: it hands `{}` to the callback.'
  kind: gotcha
  anchors:
  - src/validator/validator.ts#validator contains if (!contentType || !jsonRegex.test(contentType)) { break }
  - src/validator/validator.ts#validator contains let value = {}
  still_true: true
  reason: The json case still leaves the value as an empty object.
- title: Setting a cookie for more than 400 days throws
  body: 'Keep `maxAge` at or below 34560000 seconds. It is not clamped: serialising throws `Cookies Max-Age SHOULD NOT be
    greater than 400 days (34560000 seconds) in duration.`'
  kind: gotcha
  anchors:
  - src/utils/cookie.ts#_serialize contains maxAge > 34560000
  - src/utils/cookie.ts#_serialize contains throw new Error( ... Cookies Max-Age SHOULD NOT be greater than 400 days
  still_true: true
  reason: The same limit and message.
- title: JWT verify assumes HS256 when no algorithm is given
  body: Pass the algorithm for RS256 or ES256 tokens. `verify` does not take it from the token's header, and defaults to HS256.
  kind: gotcha
  anchors:
  - src/utils/jwt/jwt.ts#verify contains alg ?? 'HS256'
  still_true: false
  reason: 'The algorithm is now required: verify throws JwtAlgorithmRequired without one.'
- title: The csrf middleware checks only form-like content types
  body: Do not expect csrf() to reject a cross-origin JSON request. It checks only urlencoded, multipart and text/plain requests,
    and treats a missing Content-Type as text/plain.
  kind: reference
  anchors:
  - src/middleware/csrf/index.ts#isRequestedByFormElementRe
  - src/middleware/csrf/index.ts#csrf contains isRequestedByFormElementRe.test( ... || 'text/plain')
  still_true: true
  reason: The same three content types, and the same text/plain default.
- title: bodyLimit trusts Content-Length whenever the header is present
  body: To test the byte counting, send a stream with no Content-Length. If the header is there, bodyLimit compares only its
    value with maxSize and never measures the body.
  kind: reference
  anchors:
  - 'src/middleware/body-limit/index.ts#bodyLimit contains if (c.req.raw.headers.has(''content-length'')) { ... > maxSize
    ? onError(c) : next()'
  still_true: false
  reason: 'Close call: Content-Length is now ignored, and the body measured, when Transfer-Encoding is present too.'
- title: The etag middleware strips custom headers from 304 responses
  body: 'Pass `retainedHeaders: [...RETAINED_304_HEADERS, ''x-mine'']` to keep one. By default a 304 keeps only cache-control,
    content-location, date, etag, expires and vary.'
  kind: gotcha
  anchors:
  - src/middleware/etag/index.ts#RETAINED_304_HEADERS
  - src/middleware/etag/index.ts#etag contains retainedHeaders ?? RETAINED_304_HEADERS
  - src/middleware/etag/index.ts#etag contains headers.delete(key)
  still_true: true
  reason: The same six headers are kept and the rest deleted.
