repository: sxyazi/yazi
old: 0054cf0b878bae84d1bf0c063801dc9c42aa6978
latest: e8b53ece2700ae1600164b6dab71cbf8020205b2
memories:
- title: Plugins run on Lua 5.4
  body: mlua is built with the lua54 feature, so LuaJIT's extensions are not there.
  kind: reference
  anchors:
  - Cargo.toml#mlua contains "lua54"
  still_true: false
  reason: It now uses Lua 5.5.
- title: Release builds abort on panic
  body: catch_unwind does nothing in the release profile. Only release-windows unwinds.
  kind: gotcha
  anchors:
  - Cargo.toml#profile.release.panic
  - Cargo.toml#profile.release-windows.panic
  still_true: true
  reason: Both profiles are the same.
- title: trace! calls are compiled out
  body: tracing is capped at the debug level in every build. Use debug! instead.
  kind: gotcha
  anchors:
  - Cargo.toml#tracing contains "max_level_debug"
  still_true: true
  reason: trace! is still compiled out of every build.
- title: Format with nightly rustfmt
  body: Run `cargo +nightly fmt`. The configuration uses unstable options, and stable rustfmt rewrites the alignment everywhere.
  kind: how-to
  anchors:
  - rustfmt.toml#unstable_features
  still_true: true
  reason: Unstable options are still on.
- title: A plain cargo build makes only yazi-fm and yazi-cli
  body: They are the default members. Pass --workspace to test the other crates.
  kind: reference
  anchors:
  - Cargo.toml#workspace.default-members
  still_true: true
  reason: The default members are the same.
- title: Openers take files as shell arguments
  body: On Unix write "$@" or "$1" in an opener's run, and on Windows %* or %1.
  kind: convention
  anchors:
  - yazi-config/preset/yazi-default.toml#opener.edit contains "$@"
  still_true: false
  reason: Openers now take %s on every platform.
- title: Task concurrency is set by micro_workers and macro_workers
  body: Both are under [tasks] and default to 10.
  kind: reference
  anchors:
  - yazi-config/preset/yazi-default.toml#tasks.micro_workers
  - yazi-config/preset/yazi-default.toml#tasks.macro_workers
  still_true: false
  reason: They were replaced by five other settings.
- title: Image previews are capped at 600 by 900 pixels
  body: They look small on a large screen until preview.max_width and max_height are raised.
  kind: gotcha
  anchors:
  - yazi-config/preset/yazi-default.toml#preview.max_width
  - yazi-config/preset/yazi-default.toml#preview.max_height
  still_true: true
  reason: Both limits are the same.
- title: A relative YAZI_CONFIG_HOME is ignored
  body: It must be an absolute path, or the usual config folder is used with no warning.
  kind: gotcha
  anchors:
  - yazi-fs/src/xdg.rs#Xdg.config_dir contains "YAZI_CONFIG_HOME"
  - yazi-fs/src/xdg.rs#Xdg.config_dir contains .is_absolute()
  still_true: true
  reason: The check moved to load_config_dir.
- title: The preview cache is in the system's temp folder
  body: On Unix it is yazi-UID there, and not under XDG_CACHE_HOME.
  kind: reference
  anchors:
  - yazi-fs/src/xdg.rs#Xdg.cache_dir contains env::temp_dir()
  still_true: true
  reason: Previews now use Xdg::temp_dir, which is the same folder.
- title: yazi.log is truncated at each start
  body: It is in the state folder, and is written only when a log level is set. Copy it before running again.
  kind: gotcha
  anchors:
  - yazi-fm/src/logs.rs#Logs.start contains File::create(
  - yazi-fm/src/logs.rs#Logs.start contains "yazi.log"
  still_true: true
  reason: The file is still created afresh.
- title: A broken config falls back to the presets
  body: init shows the error, waits for Enter and loads again without the user's files. It does not exit.
  kind: reference
  anchors:
  - yazi-config/src/lib.rs#init
  still_true: true
  reason: It still falls back, though the function is now called setup.
- title: Inside Zellij only Sixel is used for images
  body: The other terminal protocols are filtered out when ZELLIJ_SESSION_NAME is set.
  kind: gotcha
  anchors:
  - yazi-adapter/src/adapter.rs#Adapter.matches contains "ZELLIJ_SESSION_NAME"
  - yazi-adapter/src/adapter.rs#Adapter.matches contains == Self::Sixel
  still_true: false
  reason: Zellij can now use the Kitty protocol too.
- title: DDS uses TCP port 33581 on Windows
  body: Instances talk over a Unix socket elsewhere, but Windows binds a fixed loopback port.
  kind: reference
  anchors:
  - yazi-dds/src/stream.rs#Stream.bind contains "127.0.0.1:33581"
  still_true: false
  reason: Windows now uses a Unix socket as well.
- title: Rendering is throttled to one frame in 10 ms
  body: The event loop puts off a render that comes sooner, so asking for one often is cheap.
  kind: reference
  anchors:
  - yazi-fm/src/app/app.rs#App.serve contains from_millis(10)
  still_true: true
  reason: The same interval is in another method.
- title: Natural sorting skips spaces and compares leading zeros digit by digit
  body: So pic05 comes before pic2. This is meant, and the test pins it.
  kind: gotcha
  anchors:
  - yazi-shared/src/natsort.rs#natsort
  still_true: true
  reason: The comparison is the same.
