repository: better-auth/better-auth
old: 577cfb4ab3b16d22f36892c0e843f36abcee80c3
latest: 451aa4b6e57c9d4989bebc61ebb0892510e8a14e
memories:
- title: The monorepo uses pnpm 9
  body: Install with pnpm 9 through corepack, not npm or yarn, so that the lockfile is not rewritten.
  kind: convention
  anchors:
  - package.json#packageManager contains pnpm@9.*
- title: The delete operator is a lint error
  body: Destructure the key away or assign undefined. Biome's noDelete rule is set to error, so lint fails on it.
  kind: convention
  anchors:
  - biome.json#linter.rules.performance.noDelete contains error
- title: Rate limiting is off outside production by default
  body: 'Set `rateLimit: { enabled: true }` to see 429s in development or tests. Unset, it is on only in production.'
  kind: gotcha
  anchors:
  - packages/better-auth/src/init.ts#init contains enabled ?? isProduction
- title: Sign-in and sign-up are limited to 3 requests in 10 seconds
  body: Override with a custom rule for the path. A built-in rule for these routes takes precedence over the global window
    and max.
  kind: reference
  anchors:
  - 'packages/better-auth/src/api/rate-limiter/index.ts#getDefaultSpecialRules contains "/sign-in" ... "/sign-up" ... window:
    10, max: 3'
- title: 429 responses carry X-Retry-After, not the standard Retry-After
  body: Read the wait in seconds from `X-Retry-After` on the client. Generic retry libraries will not find it.
  kind: gotcha
  anchors:
  - packages/better-auth/src/api/rate-limiter/index.ts#rateLimitResponse contains "X-Retry-After"
- title: The default secret in production only logs an error
  body: Always set BETTER_AUTH_SECRET when deploying. Without it the server still starts, signing with the public default,
    and only logs `You are using the default secret.`
  kind: gotcha
  anchors:
  - packages/better-auth/src/init.ts#init contains logger.error( ... using the default secret
- title: Sessions last 7 days by default
  body: Set session.expiresIn, in seconds, for another lifetime.
  kind: reference
  anchors:
  - packages/better-auth/src/init.ts#init contains expiresIn || 60 * 60 * 24 * 7
- title: Passwords are hashed with scrypt, N=16384 and r=16
  body: Use these parameters to verify stored hashes from another system. They are not stored in the hash, so changing them
    locks out existing users.
  kind: reference
  anchors:
  - 'packages/better-auth/src/crypto/password.ts#config contains N: 16384, r: 16'
- title: Cookie names get a __Secure- prefix over https
  body: Look for both the plain and the `__Secure-` name when reading the session cookie by hand. Code that works on http://localhost
    otherwise misses it in production.
  kind: gotcha
  anchors:
  - packages/better-auth/src/cookies/index.ts#createCookieGetter contains "__Secure-"
- title: toNextJsHandler gives only GET and POST handlers
  body: Export the auth handler yourself for PUT, PATCH or DELETE endpoints of a plugin, or Next.js answers 405.
  kind: gotcha
  anchors:
  - packages/better-auth/src/integrations/next-js.ts#toNextJsHandler
- title: API keys are limited to 10 requests a day by default
  body: Set rateLimit.maxRequests and timeWindow on the apiKey plugin. The defaults are 10 requests in 24 hours, which a first
    test uses up.
  kind: gotcha
  anchors:
  - packages/better-auth/src/plugins/api-key/index.ts#apiKey contains maxRequests ?? 10
  - packages/better-auth/src/plugins/api-key/index.ts#apiKey contains timeWindow ?? 1000 * 60 * 60 * 24
- title: getTestInstance turns the CSRF check off
  body: 'Pass `advanced: { disableCSRFCheck: false }` when testing origin validation, or requests from untrusted origins pass.'
  kind: gotcha
  anchors:
  - 'packages/better-auth/src/test-utils/test-instance.ts#getTestInstance contains disableCSRFCheck: true'
- title: Organization invitations expire after 48 hours by default
  body: Set invitationExpiresIn, in seconds, on the organization plugin for longer.
  kind: reference
  anchors:
  - packages/better-auth/src/plugins/organization/adapter.ts#getOrgAdapter contains 60 * 60 * 48
