repository: nuxt/nuxt
old: 27a80da5bbfeb8531cd373fb37d0e003d6eb9f9e
latest: 4e0099839c3ea0483e6dc639e4be6d9bdffc3e56
memories:
- title: The monorepo uses pnpm 10
  body: Install with pnpm 10, through corepack, and not with npm or yarn.
  kind: reference
  anchors:
  - package.json#packageManager contains pnpm@10.*
  still_true: false
  reason: packageManager is now pnpm 11.
- title: Nuxt needs Node 20.19 or 22.12 and later
  body: The supported range is `^20.19.0 || >=22.12.0`, so code must still run on Node 20.
  kind: reference
  anchors:
  - packages/nuxt/package.json#engines.node
  still_true: false
  reason: Node 20 is dropped; the range starts at 22.19.
- title: Run pnpm dev:prepare after a fresh clone
  body: '`pnpm dev:prepare` stubs the workspace packages and runs `nuxt prepare`. Do it before tests or type checks.'
  kind: how-to
  anchors:
  - package.json#scripts.dev:prepare contains --stub
  - package.json#scripts.dev:prepare contains nuxt prepare
  still_true: false
  reason: The script is now only nuxt prepare and stubs nothing, though it is still the setup step (close call).
- title: Run the fixture tests against webpack with test:fixtures:webpack
  body: Use `pnpm test:fixtures:webpack` to check that a change also works with the webpack builder.
  kind: how-to
  anchors:
  - package.json#scripts.test:fixtures:webpack contains webpack
  still_true: true
  reason: The script still runs the webpack fixtures, now as vitest projects.
- title: Composable tests run with pnpm test:runtime
  body: '`pnpm test:runtime` runs the vitest project `nuxt`, which has the tests that need a Nuxt app. `pnpm test:unit` runs
    the `unit` project.'
  kind: how-to
  anchors:
  - package.json#scripts.test:runtime contains --project nuxt
  - package.json#scripts.test:unit contains --project unit
  still_true: true
  reason: test:runtime still runs the nuxt project, and test:unit the unit project.
- title: Pages are built on vue-router 4
  body: Check router behaviour against the vue-router 4 docs, which is the major that the nuxt package depends on.
  kind: reference
  anchors:
  - packages/nuxt/package.json#dependencies.vue-router contains 4.*
  still_true: false
  reason: The catalog now gives vue-router ^5.2.0.
- title: '"[nuxt] instance unavailable" means a composable ran outside the Nuxt context'
  body: Call the composable in setup, a plugin or middleware, before any await. Production builds only say "[nuxt] instance
    unavailable".
  kind: gotcha
  anchors:
  - packages/nuxt/src/app/nuxt.ts#useNuxtApp contains instance unavailable
  still_true: false
  reason: That message is gone; useNuxtApp throws diagnostic NUXT_E1001.
- title: 'navigateTo needs external: true for another origin'
  body: 'Pass `{ external: true }`. Otherwise it throws "Navigating to an external URL is not allowed by default".'
  kind: gotcha
  anchors:
  - packages/nuxt/src/app/composables/router.ts#navigateTo contains not allowed by default
  still_true: false
  reason: The option is still needed, but the quoted error is now NUXT_E2001, reworded in dev and without that text in production
    (close call).
- title: Server-side navigateTo redirects with 302 by default
  body: Pass `redirectCode` for a permanent redirect; without it the status is 302.
  kind: reference
  anchors:
  - packages/nuxt/src/app/composables/router.ts#navigateTo contains redirectCode || 302
  still_true: true
  reason: The status is still redirectCode or 302.
- title: useState keys are prefixed with $s in the payload
  body: When inspecting the payload state, look for `$s` followed by the key, not the bare key.
  kind: gotcha
  anchors:
  - packages/nuxt/src/app/composables/state.ts#useStateKeyPrefix contains $s
  still_true: true
  reason: The prefix is still $s.
- title: useCookie parses values with destr, so numeric strings come back as numbers
  body: Give your own `decode` option if the value must stay a string. The default decoder passes it through destr.
  kind: gotcha
  anchors:
  - packages/nuxt/src/app/composables/cookie.ts#CookieDefaults contains destr(
  still_true: false
  reason: destr is no longer used, and the encoder quotes numeric strings so that they come back as strings (close call).
- title: serverDir resolves from rootDir, not srcDir
  body: 'Keep `server/` at the project root, even when the app code is in a source folder: the default is `server` under rootDir.'
  kind: gotcha
  anchors:
  - packages/schema/src/config/common.ts#default contains resolve(rootDir ... 'server'
  still_true: true
  reason: It still resolves server against rootDir.
