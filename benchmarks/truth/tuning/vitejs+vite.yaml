repository: vitejs/vite
old: e899bc7c73a27cdf327875e5d696c50d396a7fc2
latest: a98c8d95d552c6fa98ab66fb810f5b39ad5abf49
memories:
- title: Install with pnpm only
  body: The preinstall script refuses npm and yarn.
  kind: convention
  anchors:
  - package.json#scripts.preinstall contains only-allow pnpm
  still_true: true
  reason: The script is the same.
- title: Run the playground tests against a build with test-build
  body: It is the same end-to-end suite as test-serve, with VITE_TEST_BUILD set. A fix usually needs both to pass.
  kind: how-to
  anchors:
  - package.json#scripts.test-build contains VITE_TEST_BUILD=1
  still_true: true
  reason: The script is the same.
- title: Code is formatted with Prettier
  body: Run `pnpm format` before committing.
  kind: convention
  anchors:
  - package.json#scripts.format contains prettier
  still_true: false
  reason: It is now formatted with oxfmt.
- title: Production builds are bundled by Rollup 4
  body: It is a runtime dependency of the vite package, so its plugin API is what build hooks get.
  kind: reference
  anchors:
  - packages/vite/package.json#rollup contains 4.*
  still_true: false
  reason: Rolldown bundles them, and Rollup is only a development dependency.
- title: The default build target is Chrome 107 and Safari 16
  body: baseline-widely-available stands for a fixed list of browsers, which also has Firefox 104.
  kind: reference
  anchors:
  - packages/vite/src/node/constants.ts#ESBUILD_BASELINE_WIDELY_AVAILABLE_TARGET
  still_true: false
  reason: It is now Chrome 111 and Safari 16.4.
- title: vite.config.js wins over vite.config.ts
  body: The names are tried in order, so a stray compiled .js file hides the TypeScript config.
  kind: gotcha
  anchors:
  - packages/vite/src/node/constants.ts#DEFAULT_CONFIG_FILES
  still_true: true
  reason: The order is the same.
- title: A mode cannot be called local
  body: loadEnv throws, because the name clashes with the .local ending of env files.
  kind: gotcha
  anchors:
  - packages/vite/src/node/env.ts#loadEnv contains mode === 'local'
  still_true: true
  reason: It still throws.
- title: Real environment variables beat .env files
  body: loadEnv copies prefixed variables from process.env after those from the files.
  kind: reference
  anchors:
  - packages/vite/src/node/env.ts#loadEnv
  still_true: true
  reason: process.env is still copied last.
- title: An outDir outside the root is not emptied
  body: The build only warns. Pass --emptyOutDir to clear it.
  kind: gotcha
  anchors:
  - packages/vite/src/node/watch.ts#resolveEmptyOutDir contains is not inside project root and will not be emptied
  still_true: true
  reason: It still only warns.
- title: The watcher ignores node_modules
  body: Editing a dependency there triggers no reload. A user's ignored list is added to the defaults and does not replace them.
  kind: gotcha
  anchors:
  - packages/vite/src/node/watch.ts#resolveChokidarOptions contains '**/node_modules/**'
  - packages/vite/src/node/watch.ts#resolveChokidarOptions contains ...arraify(ignoredList
  still_true: true
  reason: The list is built as before.
- title: Assets under 4096 bytes are inlined, and library builds ignore the limit
  body: With build.lib, an asset of any size is inlined unless it is imported with ?no-inline.
  kind: reference
  anchors:
  - packages/vite/src/node/plugins/asset.ts#shouldInline contains build.lib) return true
  - packages/vite/src/node/constants.ts#DEFAULT_ASSETS_INLINE_LIMIT
  still_true: true
  reason: The limit and the exception are the same.
- title: The dev server moves to the next port when its own is taken
  body: It logs "is in use, trying another one". Set strictPort to fail instead.
  kind: gotcha
  anchors:
  - packages/vite/src/node/http.ts#httpServerStart contains is in use, trying another one
  still_true: true
  reason: It was rewritten, and behaves the same.
- title: Changing a plugin's options does not invalidate the dependency cache
  body: The config hash has only the plugins' names. Start with --force.
  kind: gotcha
  anchors:
  - packages/vite/src/node/optimizer/index.ts#getConfigHash contains config.plugins.map((p) => p.name)
  still_true: true
  reason: The hash still has only the names.
- title: The dev server refuses to serve env files, certificates and .git
  body: That is the default of server.fs.deny, and it applies inside the root too.
  kind: reference
  anchors:
  - packages/vite/src/node/server/index.ts#serverConfigDefaults contains '.env', '.env.*'
  - packages/vite/src/node/server/index.ts#serverConfigDefaults contains '**/.git/**'
  still_true: true
  reason: The list still has these, and more.
- title: The config file is bundled before it is loaded
  body: That is the default configLoader. The runner and native loaders must be asked for.
  kind: reference
  anchors:
  - packages/vite/src/node/config.ts#loadConfigFromFile contains = 'bundle'
  still_true: true
  reason: The default is the same.
- title: jsonPlugin emits JSON.parse for files over 10 kB
  body: With stringify on auto, the threshold is a literal in plugins/json.ts and cannot be configured.
  kind: reference
  anchors:
  - packages/vite/src/node/plugins/json.ts#jsonPlugin contains > 10 * 1000
  still_true: false
  reason: The plugin is gone, replaced by Rolldown's.
