repository: better-auth/better-auth
old: 577cfb4ab3b16d22f36892c0e843f36abcee80c3
latest: 451aa4b6e57c9d4989bebc61ebb0892510e8a14e
memories:
- title: The monorepo uses pnpm 9
  body: Install with pnpm 9 through corepack, not npm or yarn, so that the lockfile is not rewritten.
  kind: convention
  anchors:
  - package.json#packageManager contains pnpm@9.*
  still_true: false
  reason: packageManager is now pnpm@11.1.1.
- title: The delete operator is a lint error
  body: Destructure the key away or assign undefined. Biome's noDelete rule is set to error, so lint fails on it.
  kind: convention
  anchors:
  - biome.json#linter.rules.performance.noDelete contains error
  still_true: true
  reason: noDelete is still an error.
- title: Rate limiting is off outside production by default
  body: 'Set `rateLimit: { enabled: true }` to see 429s in development or tests. Unset, it is on only in production.'
  kind: gotcha
  anchors:
  - packages/better-auth/src/init.ts#init contains enabled ?? isProduction
  still_true: true
  reason: Same default; moved to context/create-context.ts.
- title: Sign-in and sign-up are limited to 3 requests in 10 seconds
  body: Override with a custom rule for the path. A built-in rule for these routes takes precedence over the global window
    and max.
  kind: reference
  anchors:
  - 'packages/better-auth/src/api/rate-limiter/index.ts#getDefaultSpecialRules contains "/sign-in" ... "/sign-up" ... window:
    10, max: 3'
  still_true: true
  reason: The rule is unchanged; a second one was added for other routes.
- title: 429 responses carry X-Retry-After, not the standard Retry-After
  body: Read the wait in seconds from `X-Retry-After` on the client. Generic retry libraries will not find it.
  kind: gotcha
  anchors:
  - packages/better-auth/src/api/rate-limiter/index.ts#rateLimitResponse contains "X-Retry-After"
  still_true: true
  reason: X-Retry-After is still the only header.
- title: The default secret in production only logs an error
  body: Always set BETTER_AUTH_SECRET when deploying. Without it the server still starts, signing with the public default,
    and only logs `You are using the default secret.`
  kind: gotcha
  anchors:
  - packages/better-auth/src/init.ts#init contains logger.error( ... using the default secret
  still_true: false
  reason: It now throws in production, with the same message.
- title: Sessions last 7 days by default
  body: Set session.expiresIn, in seconds, for another lifetime.
  kind: reference
  anchors:
  - packages/better-auth/src/init.ts#init contains expiresIn || 60 * 60 * 24 * 7
  still_true: true
  reason: Still 7 days; moved to context/create-context.ts.
- title: Passwords are hashed with scrypt, N=16384 and r=16
  body: Use these parameters to verify stored hashes from another system. They are not stored in the hash, so changing them
    locks out existing users.
  kind: reference
  anchors:
  - 'packages/better-auth/src/crypto/password.ts#config contains N: 16384, r: 16'
  still_true: true
  reason: 'Close call: hashing moved to the @better-auth/utils dependency, but a test shows that hashes with these parameters
    still verify.'
- title: Cookie names get a __Secure- prefix over https
  body: Look for both the plain and the `__Secure-` name when reading the session cookie by hand. Code that works on http://localhost
    otherwise misses it in production.
  kind: gotcha
  anchors:
  - packages/better-auth/src/cookies/index.ts#createCookieGetter contains "__Secure-"
  still_true: true
  reason: Same prefix; the literal moved to a constant.
- title: toNextJsHandler gives only GET and POST handlers
  body: Export the auth handler yourself for PUT, PATCH or DELETE endpoints of a plugin, or Next.js answers 405.
  kind: gotcha
  anchors:
  - packages/better-auth/src/integrations/next-js.ts#toNextJsHandler
  still_true: false
  reason: It now also returns PATCH, PUT and DELETE.
- title: API keys are limited to 10 requests a day by default
  body: Set rateLimit.maxRequests and timeWindow on the apiKey plugin. The defaults are 10 requests in 24 hours, which a first
    test uses up.
  kind: gotcha
  anchors:
  - packages/better-auth/src/plugins/api-key/index.ts#apiKey contains maxRequests ?? 10
  - packages/better-auth/src/plugins/api-key/index.ts#apiKey contains timeWindow ?? 1000 * 60 * 60 * 24
  still_true: true
  reason: Same defaults and options; the plugin moved to packages/api-key.
- title: getTestInstance turns the CSRF check off
  body: 'Pass `advanced: { disableCSRFCheck: false }` when testing origin validation, or requests from untrusted origins pass.'
  kind: gotcha
  anchors:
  - 'packages/better-auth/src/test-utils/test-instance.ts#getTestInstance contains disableCSRFCheck: true'
  still_true: false
  reason: 'Close call: origins still go unchecked in tests, but getTestInstance no longer sets the option, and the fix is
    now disableOriginCheck false.'
- title: Organization invitations expire after 48 hours by default
  body: Set invitationExpiresIn, in seconds, on the organization plugin for longer.
  kind: reference
  anchors:
  - packages/better-auth/src/plugins/organization/adapter.ts#getOrgAdapter contains 60 * 60 * 48
  still_true: true
  reason: Still 48 hours, with the same option.
