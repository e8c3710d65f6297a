repository: casey/just
old: c594c8e73d52b56f930d768feaf4c2948f61dd20
latest: 4f41f609278edb6f1024e3dd7a9912946e1e7bc3
memories:
- title: The minimum supported Rust version is 1.77
  body: Avoid standard library APIs newer than Rust 1.77, even if your toolchain accepts them.
  kind: convention
  anchors:
  - Cargo.toml#package.rust-version
  still_true: false
  reason: rust-version is now 1.89.0.
- title: A new file in tests/ does not run until it is listed in tests/lib.rs
  body: Add `mod NAME;` to tests/lib.rs. Cargo's test discovery is off, and the integration tests are built from that file.
  kind: gotcha
  anchors:
  - Cargo.toml#package.autotests
  - Cargo.toml contains path = "tests/lib.rs"
  still_true: true
  reason: autotests is still false and tests/lib.rs is still the root.
- title: TODO, FIXME and dbg! fail the forbid check
  body: Remove them before pushing. `just ci` runs bin/forbid, which rejects `dbg!`, `fixme`, `todo` and `xxx` in any letter
    case.
  kind: gotcha
  anchors:
  - bin/forbid contains --ignore-case ... dbg!|fixme|todo|xxx
  - 'justfile contains ci: ... forbid'
  still_true: true
  reason: bin/forbid is unchanged and ci still depends on it.
- title: Clippy's pedantic group is denied
  body: 'Run clippy before pushing: pedantic lints are errors here. Lints that the project does not want are allowed under
    `[lints.clippy]` in Cargo.toml.'
  kind: convention
  anchors:
  - Cargo.toml#lints.clippy.pedantic contains "deny"
  still_true: true
  reason: pedantic is still denied.
- title: Integration tests run recipes with bash unless shell is turned off
  body: Call `.shell(false)` on the Test when testing `set shell` or the default shell. The harness otherwise passes `--shell
    bash`, which overrides the justfile.
  kind: gotcha
  anchors:
  - tests/test.rs contains if self.shell { command.args(["--shell", "bash"])
  - 'tests/test.rs contains shell: true'
  still_true: true
  reason: The harness still passes --shell bash by default.
- title: New syntax fails unrelated tests with reparse mismatch if it does not dump correctly
  body: Make the Display output of new syntax parse back to the same thing. After each successful integration test the harness
    runs `--dump`, parses the dump again and compares, failing with `reparse mismatch`.
  kind: gotcha
  anchors:
  - tests/test.rs#Test.run contains self.round_trip()
  - 'tests/test.rs contains test_round_trip: true'
  - tests/test.rs#Test.round_trip contains reparse mismatch
  still_true: false
  reason: The integration harness no longer dumps and reparses.
- title: just --fmt needs --unstable
  body: Run `just --fmt --unstable`, or put `set unstable` in the justfile. Otherwise it fails with "The `--fmt` command is
    currently unstable."
  kind: gotcha
  anchors:
  - src/subcommand.rs#Subcommand.format contains require_unstable( ... UnstableFeature::FormatSubcommand)
  - src/unstable_feature.rs contains The `--fmt` command is currently unstable.
  still_true: false
  reason: --fmt is stable now.
- title: Values in .env do not override variables that are already set
  body: Use `set dotenv-override` if the file should win. By default a key that is already in the environment is skipped.
  kind: gotcha
  anchors:
  - src/load_dotenv.rs#load_from_file contains dotenv_override || env::var_os(&key).is_none()
  still_true: true
  reason: Keys already in the environment are still skipped without dotenv-override.
- title: Recipes run with sh -cu by default, so an unset variable is an error
  body: Write `${VAR:-}` for optional variables, and do not use bash syntax without `set shell`. The default shell is `sh`
    with `-cu`.
  kind: reference
  anchors:
  - src/settings.rs#DEFAULT_SHELL
  - src/settings.rs#DEFAULT_SHELL_ARGS
  still_true: true
  reason: The default is still sh -cu.
- title: The justfile search ignores case and fails on two candidates in a directory
  body: Keep just one of `justfile` and `.justfile` in a directory. The search walks up through the parents, matches those
    names in any case, and reports an error if it finds several in one place.
  kind: reference
  anchors:
  - src/search.rs#JUSTFILE_NAMES
  - src/search.rs#Search.justfile contains eq_ignore_ascii_case(
  - src/search.rs#Search.justfile contains .ancestors()
  - src/search.rs#Search.justfile contains SearchError::MultipleCandidates
  still_true: true
  reason: The default names, the case-blind match and the error remain; options to change the search were added.
- title: Expression nesting is limited to 256 levels, and 48 on Windows
  body: A test of deep nesting needs a separate expectation for Windows. Past the limit the parser reports `Parsing recursion
    depth exceeded`.
  kind: reference
  anchors:
  - src/parser.rs#Parser.parse_expression contains if cfg!(windows) { 48 } else { 256 }
  - src/compile_error.rs contains Parsing recursion depth exceeded
  still_true: true
  reason: 'Close call: the limits are the same, now in RECURSION_LIMIT; the message only lost its capital letter.'
- title: just --choose leaves out recipes that need arguments
  body: Give the parameters defaults if a recipe should appear in the chooser. It lists public recipes whose minimum argument
    count is zero.
  kind: reference
  anchors:
  - src/subcommand.rs#Subcommand.choose contains min_arguments() == 0
  - src/subcommand.rs#Subcommand.choose contains public_recipes(
  still_true: true
  reason: The chooser still keeps public recipes with no required arguments.
