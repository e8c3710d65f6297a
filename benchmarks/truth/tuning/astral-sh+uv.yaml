repository: astral-sh/uv
old: 11633549fd39a7493154705f108e91c51ef590e3
latest: 26a9dd4b2125bc271b47855e1fa0c49af3365db5
memories:
- title: The minimum supported Rust version is 1.86
  body: Do not use language or library features newer than 1.86, even if the local toolchain accepts them.
  kind: convention
  anchors:
  - Cargo.toml#workspace.package.rust-version contains 1.86
  still_true: false
  reason: rust-version is now 1.96.0.
- title: Use fs_err instead of std::fs
  body: Clippy disallows std::fs::File and the std::fs functions such as read_to_string, because their errors omit the path.
    Call the fs_err equivalents.
  kind: convention
  anchors:
  - clippy.toml#disallowed-types contains "std::fs::File"
  - clippy.toml#disallowed-methods contains "std::fs::read_to_string"
  still_true: true
  reason: Both are still disallowed.
- title: uv-trampoline is outside the Cargo workspace
  body: Build and check it from its own directory. Workspace-wide cargo commands skip it.
  kind: gotcha
  anchors:
  - Cargo.toml#workspace.exclude contains "crates/uv-trampoline"
  still_true: true
  reason: Still excluded.
- title: Integration tests only see packages uploaded before 2024-03-25
  body: Pick package versions older than that, or override the cutoff in the test. The test context fixes exclude-newer so
    that snapshots stay stable.
  kind: gotcha
  anchors:
  - crates/uv/tests/it/common/mod.rs#EXCLUDE_NEWER contains 2024-03-25T00:00:00Z
  still_true: true
  reason: Same cutoff; the private constant became TEST_TIMESTAMP in the uv-test crate.
- title: HTTP requests are retried 3 times by default
  body: Expect four attempts in all when a mock server keeps failing with a transient error.
  kind: reference
  anchors:
  - crates/uv-client/src/base_client.rs#DEFAULT_RETRIES contains 3
  still_true: true
  reason: Still 3.
- title: Raise UV_HTTP_TIMEOUT when downloads time out; the default is 30 seconds
  body: Set UV_HTTP_TIMEOUT to a whole number of seconds on slow networks or proxies.
  kind: how-to
  anchors:
  - crates/uv-client/src/base_client.rs#BaseClientBuilder.new contains from_secs(30)
  still_true: true
  reason: 'Close call: the variable still sets the read timeout, 30 seconds by default; connecting and uploading now have
    their own.'
- title: A package is taken from the first index that has it, unlike pip
  body: Pass `--index-strategy unsafe-best-match` for pip's behaviour. The default is first-index on purpose, to prevent dependency
    confusion.
  kind: decision
  anchors:
  - 'crates/uv-configuration/src/build_options.rs#IndexStrategy contains #[default] ... FirstIndex'
  still_true: true
  reason: FirstIndex is still the default.
- title: Installs hardlink from the cache on Linux and Windows, and clone on macOS
  body: Use `--link-mode copy` if you will edit files in site-packages or the cache is on another filesystem. With the default
    on Linux, an edit changes the cached copy too.
  kind: reference
  anchors:
  - crates/uv-install-wheel/src/linker.rs#LinkMode.default
  still_true: false
  reason: Linux now defaults to clone.
- title: uv.lock is written as version 1, revision 3
  body: Expect `version = 1` and `revision = 3` at the top of new lock snapshots. A backwards-compatible format change bumps
    only the revision.
  kind: reference
  anchors:
  - crates/uv-resolver/src/lock/mod.rs#VERSION contains 1
  - crates/uv-resolver/src/lock/mod.rs#REVISION contains 3
  still_true: true
  reason: Still 1 and 3; revision 4 is written only under a preview feature.
- title: uv runs its threads with a 4 MB stack
  body: Box large futures if a debug build overflows the stack. 4 MB was chosen because Windows gives the main thread only
    1 MB, and 2 MB was too little.
  kind: decision
  anchors:
  - crates/uv-configuration/src/threading.rs#UV_DEFAULT_STACK_SIZE contains 4 * 1024 * 1024
  still_true: true
  reason: Still 4 MB.
- title: Without a TTY, uv venv over an existing environment warns and carries on
  body: Pass `--clear` in scripts. With no terminal to prompt on, it does not fail but prints ``In the future, uv will require
    `--clear` to replace it``.
  kind: gotcha
  anchors:
  - crates/uv-virtualenv/src/virtualenv.rs#create contains In the future, uv will require
  still_true: false
  reason: Without a TTY it now fails, and the warning is gone.
- title: Tests that need PyPI are gated on the pypi cargo feature
  body: Put `#[cfg(feature = "pypi")]` on a test that reaches PyPI, so that packagers can run the suite offline.
  kind: how-to
  anchors:
  - crates/uv/Cargo.toml#features.pypi
  still_true: false
  reason: The feature was renamed to test-pypi, so that cfg would never be on.
- title: Source trees without a build-system table are built with legacy setuptools
  body: Declare a build-system to use anything else. The fallback backend is `setuptools.build_meta:__legacy__`.
  kind: reference
  anchors:
  - crates/uv-build-frontend/src/lib.rs#DEFAULT_BACKEND contains setuptools.build_meta:__legacy__
  still_true: true
  reason: The fallback backend is unchanged.
