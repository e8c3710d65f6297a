repository: jdx/mise
old: 611df82a07779c76e7cb60bbcd1f7d0993fabb0e
latest: 70e94a1f89fa27f3bbc2b933c6891a124f5ef04c
memories:
- title: mise is written in Rust edition 2024
  body: Write code and run rustfmt for that edition.
  kind: reference
  anchors:
  - Cargo.toml#package.edition
  still_true: true
  reason: The edition is still 2024.
- title: A default build of mise uses native TLS
  body: '`native-tls` is a default feature, so turn the default features off to build with another TLS stack.'
  kind: reference
  anchors:
  - Cargo.toml#features.default contains native-tls
  still_true: true
  reason: native-tls is still a default feature.
- title: Add a tool's short name in registry.toml and rebuild
  body: The build script compiles `registry.toml` into the binary, so an edit shows only after a rebuild.
  kind: how-to
  anchors:
  - build.rs#codegen_registry contains "registry.toml"
  still_true: false
  reason: registry.toml is gone; the build reads the registry/ folder.
- title: Slow e2e tests are skipped unless TEST_ALL=1
  body: Set `TEST_ALL=1` to have the full run include the tests whose names end in `_slow`.
  kind: gotcha
  anchors:
  - e2e/run_all_tests contains TEST_ALL ... *_slow
  still_true: true
  reason: The runner skips *_slow on the same condition.
- title: mise runs 8 jobs at once by default
  body: Set `MISE_JOBS=1` to install tools one at a time when debugging.
  kind: reference
  anchors:
  - settings.toml#jobs.default
  - settings.toml#jobs.env
  still_true: true
  reason: The default is still 8, set by MISE_JOBS.
- title: Fetching remote versions times out after 10 seconds
  body: On a slow network raise the `fetch_remote_versions_timeout` setting.
  kind: reference
  anchors:
  - settings.toml#fetch_remote_versions_timeout.default
  still_true: false
  reason: The default timeout is now 20s.
- title: Remote version lists are cached for an hour
  body: A release just published may not show at once. Clear the cache, or lower `fetch_remote_versions_cache`.
  kind: gotcha
  anchors:
  - settings.toml#fetch_remote_versions_cache.default
  still_true: true
  reason: The default is still 1h.
- title: Inline tasks run under sh with errexit, not bash
  body: Avoid bashisms in inline scripts, or set a shell. On Unix the default is `sh` with `errexit`, so the first failing
    command ends the script.
  kind: gotcha
  anchors:
  - settings.toml#unix_default_inline_shell_args.default contains sh ... errexit
  still_true: true
  reason: The default is still sh -c -o errexit.
- title: MISE_GITHUB_TOKEN wins over GITHUB_API_TOKEN, which wins over GITHUB_TOKEN
  body: If GitHub refuses a good `GITHUB_TOKEN`, look for an old value in the other two.
  kind: reference
  anchors:
  - src/env.rs#GITHUB_TOKEN contains "MISE_GITHUB_TOKEN" ... "GITHUB_API_TOKEN" ... "GITHUB_TOKEN"
  still_true: true
  reason: The three variables are read in the same order.
- title: Hooks need experimental mode
  body: Set `MISE_EXPERIMENTAL=1` or the `experimental` setting, or hooks will not run.
  kind: gotcha
  anchors:
  - src/hooks.rs contains ensure_experimental("hooks")
  still_true: false
  reason: Hooks no longer check the experimental setting.
- title: Unit tests bypass the config trust check
  body: 'Test trust behaviour in e2e tests: `trust_check` always passes under `cfg!(test)`.'
  kind: gotcha
  anchors:
  - src/config/config_file/mod.rs#trust_check contains cfg!(test)
  still_true: true
  reason: trust_check still returns Ok under cfg!(test).
- title: mise still reads the legacy .rtx.toml as project config
  body: When a tool version comes from nowhere obvious, look for an old `.rtx.toml` too.
  kind: reference
  anchors:
  - src/config/mod.rs#LOCAL_CONFIG_FILENAMES contains ".rtx.toml"
  still_true: true
  reason: .rtx.toml is still among the local config file names.
