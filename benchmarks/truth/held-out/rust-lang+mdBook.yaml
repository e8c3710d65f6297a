repository: rust-lang/mdBook
old: 0722d812955c1219cc166ac5e8d705ac4288458c
latest: 641d06abe7d10d981ed61dd2711a30e4119666cd
memories:
- title: The minimum supported Rust version is 1.85
  body: Do not use language or library features that are newer than Rust 1.85.
  kind: reference
  anchors:
  - Cargo.toml#workspace.package.rust-version contains 1.85.*
  still_true: false
  reason: rust-version is now 1.88.0.
- title: pulldown-cmark stays on 0.13 because it is part of the public API
  body: Leave it out of routine dependency updates. It is re-exported, so a bump breaks plugins.
  kind: decision
  anchors:
  - Cargo.toml#workspace.dependencies.pulldown-cmark contains 0.13.*
  - crates/mdbook-markdown/src/lib.rs contains pub use pulldown_cmark
  still_true: true
  reason: It is at 0.13.4, still re-exported and marked as not to be updated.
- title: Unknown keys under output.html in book.toml are rejected
  body: Check the spelling, and add a field to the config struct before using a new key. Unknown keys are errors and are not
    ignored.
  kind: gotcha
  anchors:
  - crates/mdbook-core/src/config.rs#HtmlConfig contains deny_unknown_fields
  still_true: true
  reason: HtmlConfig still denies unknown fields.
- title: Override book.toml with MDBOOK_ environment variables
  body: Prefix the key with `MDBOOK_`, and write a double underscore for each dot.
  kind: how-to
  anchors:
  - crates/mdbook-core/src/config.rs#parse_env contains "MDBOOK_"
  - crates/mdbook-core/src/config.rs#parse_env contains "__", "."
  still_true: true
  reason: The prefix and the double underscore are unchanged.
- title: A build creates the chapter files that SUMMARY.md names but that are missing
  body: Set `create-missing = false` under `[build]` to catch mistyped paths. It is on by default.
  kind: gotcha
  anchors:
  - 'crates/mdbook-core/src/config.rs#BuildConfig.default contains create_missing: true'
  still_true: true
  reason: create_missing still defaults to true.
- title: Config::get reads only output and preprocessor keys
  body: Read book, build and rust settings from the fields of the struct. Other keys fail with "only `output` and `preprocessor`
    table entries are allowed".
  kind: gotcha
  anchors:
  - crates/mdbook-core/src/config.rs#Config.get contains table entries are allowed
  still_true: true
  reason: The restriction and its message are unchanged.
- title: mdbook serve overrides site-url
  body: Test site-url with a real build. Serving forces it to "/" so that the 404 page works locally.
  kind: gotcha
  anchors:
  - src/cmd/serve.rs#execute contains "output.html.site-url", "/"
  still_true: true
  reason: serve still sets site-url to "/".
- title: The file watcher polls by default
  body: Pass `--watcher native` to use notifications from the operating system instead.
  kind: reference
  anchors:
  - src/cmd/command_prelude.rs#CommandExt.arg_watcher contains default_value("poll")
  - src/cmd/command_prelude.rs#CommandExt.arg_watcher contains "native"
  still_true: true
  reason: The default is still poll, with native as the other choice.
- title: Includes nest at most 10 deep
  body: 'Look for a cyclic include when expansion stops: the links preprocessor gives up at a depth of 10.'
  kind: reference
  anchors:
  - crates/mdbook-driver/src/builtin_preprocessors/links.rs#MAX_LINK_NESTED_DEPTH contains 10
  still_true: true
  reason: MAX_LINK_NESTED_DEPTH is still 10.
- title: README.md chapters are renamed to index.md
  body: Do not keep both in one folder. The index preprocessor renames the README, so both end up as the same page.
  kind: gotcha
  anchors:
  - crates/mdbook-driver/src/builtin_preprocessors/index.rs#IndexPreprocessor.run contains set_file_name("index.md")
  still_true: true
  reason: The index preprocessor still renames them to index.md.
- title: cargo test does not run the GUI tests
  body: Run them with `cargo test --test gui`. The target is left out of the default run.
  kind: gotcha
  anchors:
  - Cargo.toml contains test = false name = "gui"
  still_true: true
  reason: The gui target still has test = false.
- title: Mark new public structs and enums non_exhaustive
  body: Add `#[non_exhaustive]` so that they can grow without a breaking release. Clippy warns otherwise.
  kind: convention
  anchors:
  - Cargo.toml#workspace.lints.clippy.exhaustive_structs
  - Cargo.toml#workspace.lints.clippy.exhaustive_enums
  still_true: true
  reason: Both Clippy lints still warn.
